package cases

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/rewrite"
)

// maxLinked is how many derived records, and how many edges, an Effect lists.
const maxLinked = 20

// Preview says what redact, anonymize and delete would each do to a waiting item. It is personal
// data. It is based on the record as it was found; the workflow reads the record again before it
// acts.
type Preview struct {
	Redact    Effect `json:"redact"`
	Anonymize Effect `json:"anonymize"`
	Delete    Effect `json:"delete"`
}

// Effect is what one decision would do.
type Effect struct {
	// Text is the record's new text. It is empty if the record is deleted or too large to preview.
	Text string `json:"text,omitempty"`
	// Changes are the fields that the decision changes.
	Changes []Change `json:"changes,omitempty"`
	// Shell is true if the record stays even when it is left empty, because other records depend on
	// it.
	Shell bool `json:"shell,omitempty"`
	// Retained is true if the record is emptied, except for the fields that the law requires.
	Retained bool `json:"retained,omitempty"`
	// Deleted is true if the record is deleted. Redact and anonymize delete it when no text is
	// left.
	Deleted bool `json:"deleted,omitempty"`
	// Refusal says why the decision would not be taken.
	Refusal string `json:"refusal,omitempty"`
	// Derived are the records that derive from the item, and Edges the graph edges that depend on
	// it.
	Derived []Linked `json:"derived,omitempty"`
	Edges   []Linked `json:"edges,omitempty"`
	// Unlisted counts, by fate, the derived records and edges past the first 20 of each.
	Unlisted map[Fate]int `json:"unlisted,omitempty"`
}

// Linked is a record that is affected by the decision on another record.
type Linked struct {
	Destination string `json:"destination"`
	Collection  string `json:"collection"`
	// Text is the record's current text, or its key if it has no text.
	Text string `json:"text"`
	Fate Fate   `json:"fate"`
	// OfSubject is true for a graph edge that touches the subject's own node.
	OfSubject bool `json:"of_subject,omitempty"`
}

// Fate is what becomes of a linked record.
type Fate string

// The fates.
const (
	Goes     Fate = "goes"
	Rebuilt  Fate = "rebuilt"
	Stays    Fate = "stays"
	Reviewed Fate = "reviewed" // the record waits for a decision of its own
)

// filed is an item together with the copy of its record that the casefile holds.
type filed struct {
	*plan.Item
	body      casefile.Body
	ofSubject bool
}

// scene is everything needed to preview a decision on one waiting item, the head. around has the
// items that the decision affects. related has, by number, the items that the head derives from or
// points to.
type scene struct {
	head    filed
	around  []filed
	related map[int]*plan.Item
	// edits are what the app has changed in the record since it was last in the queue.
	edits []Change
}

// Previews says what redact, anonymize and delete would do to each of these items, by item id. An
// item that no longer waits for review is left out.
func (s *Service) Previews(ctx context.Context, id string, items []string) (map[string]Preview, error) {
	v, err := s.view(ctx, id)
	if err != nil {
		return nil, err
	}
	heads, err := v.load(ctx, erasure.ItemNumbers(items), plan.Waiting)
	if err != nil {
		return nil, err
	}
	scenes, err := v.scenes(ctx, heads)
	previews := map[string]Preview{}
	for _, s := range scenes {
		previews[erasure.ItemID(s.head.N)] = v.preview(s)
	}
	return previews, err
}

// load reads the items with these numbers, and their records. If states are given, it skips items
// in any other state.
func (v *view) load(ctx context.Context, numbers []int, states ...plan.State) (items []filed, err error) {
	if len(numbers) == 0 {
		return nil, nil
	}
	err = v.EachBody(ctx, casefile.Filter{Numbers: numbers, States: states}, func(it *plan.Item, body casefile.Body) error {
		items = append(items, filed{Item: it, body: body})
		return nil
	})
	return items, casefileError(err)
}

func (v *view) preview(s scene) Preview {
	return Preview{Redact: v.effect(s, erasure.Redact), Anonymize: v.effect(s, erasure.Anonymize), Delete: v.effect(s, erasure.Delete)}
}

func (v *view) scenes(ctx context.Context, heads []filed) (scenes []scene, err error) {
	around, err := v.around(ctx, heads)
	if err != nil {
		return nil, casefileError(err)
	}
	var own, numbers []int
	for _, head := range heads {
		own, numbers = append(own, head.N), append(append(numbers, head.Parents...), head.Targets...)
	}
	earlier, err := v.Predecessors(ctx, own)
	if err != nil {
		return nil, casefileError(err)
	}
	loaded, err := v.load(ctx, slices.AppendSeq(numbers, maps.Values(earlier)))
	if err != nil {
		return nil, err
	}
	related := map[int]filed{}
	for _, it := range loaded {
		related[it.N] = it
	}
	for _, head := range heads {
		s := scene{head: head, around: around[head.N], related: map[int]*plan.Item{}}
		for _, n := range slices.Concat(head.Parents, head.Targets) {
			s.related[n] = related[n].Item
		}
		if was, c := related[earlier[head.N]].body.Record, v.collection(head.Item); len(was.Fields) > 0 {
			s.edits = changes(fields(&was, c), fields(&head.body.Record, c))
		}
		scenes = append(scenes, s)
	}
	return scenes, nil
}

// effect works out what a decision would do. It runs the real planner on copies of the items, so
// the preview follows the same rules as the workflow and changes nothing.
func (v *view) effect(s scene, decision erasure.Decision) (effect Effect) {
	head, around := s.head, s.around
	decided := *head.Item
	if refusal := decided.Suppose(decision); refusal != "" {
		return Effect{Refusal: refusal}
	}
	s.related[head.N] = &decided
	if effect.Deleted = decided.Action == plan.Delete; !effect.Deleted {
		effect = v.rewritten(&decided, head.body, s.related)
	}
	if effect.Refusal != "" {
		return effect
	}
	if effect.Deleted {
		decided.Action = plan.Delete
	}
	if effect.Shell, effect.Retained = decided.Action == plan.Shell, decided.Action == plan.Retain; len(around) == 0 {
		return effect
	}
	copies := make([]*plan.Item, len(around))
	for i, it := range around {
		copies[i] = new(*it.Item)
		// Mark a ready item as Intended, which makes the planner leave it alone. Its plan came from items that are not loaded here.
		copies[i].Intended = it.State == plan.Ready
	}
	plan.Settle(append([]*plan.Item{&decided}, copies...), plan.Rules{Pass: v.Pass, Round: v.Round})
	for i, it := range around {
		fate := fateOf(copies[i])
		if fate == Rebuilt && it.State == plan.Following {
			switch copied := v.rewritten(copies[i], it.body, s.related); {
			case copied.Refusal != "" && decided.Action.Rewrites():
				return Effect{Refusal: "its copy in " + it.Destination + "/" + it.Collection + ": " + copied.Refusal}
			case copied.Deleted:
				fate = Goes
			}
		}
		list := &effect.Derived
		if it.Layer == config.Edge {
			list = &effect.Edges
		}
		if len(*list) < maxLinked {
			*list = append(*list, Linked{it.Destination, it.Collection, cmp.Or(it.body.Excerpt, v.text(&it.body.Record, v.collection(it.Item)), it.Facts.Key), fate, it.ofSubject})
			continue
		}
		if effect.Unlisted == nil {
			effect.Unlisted = map[Fate]int{}
		}
		effect.Unlisted[fate]++
	}
	return effect
}

func fateOf(it *plan.Item) Fate {
	switch {
	case it.State == plan.Waiting || it.State == plan.Following:
		return Reviewed
	case it.Action == plan.Delete || it.State == plan.Gone:
		return Goes
	case it.Action.Rewrites():
		return Rebuilt
	}
	return Stays
}

// rewritten returns the effect of a rewrite on the record itself, without its linked records.
func (v *view) rewritten(it *plan.Item, body casefile.Body, related map[int]*plan.Item) Effect {
	c, before := v.collection(it), &body.Record
	if body.Excerpt != "" {
		return Effect{} // the record is too large, so the casefile has only an excerpt
	}
	result, err := rewrite.For(v.wanted, c, it, related, nil).Apply(before)
	switch {
	case err != nil:
		return Effect{Refusal: err.Error()}
	case result.Empty:
		return Effect{Deleted: true}
	case len(c.Vectors) > 0 && it.Action != plan.Retain && v.config.Embedder == nil &&
		(record.EmbedsSource(before, c) || !slices.Equal(record.Texts(before, c), record.Texts(&result.After, c))):
		return Effect{Refusal: "it has a vector and no embedder is configured"}
	}
	return Effect{Text: v.text(&result.After, c), Changes: changes(fields(before, c), fields(&result.After, c))}
}

// Outcome says in a few words what happens to the record itself. Items are grouped as alike only if
// their outcomes are equal.
func (e Effect) Outcome() string {
	switch {
	case e.Refusal != "":
		return "refused"
	case e.Deleted:
		return "deleted whole"
	case e.Retained:
		return "emptied, and retained by law"
	case e.Text == "" && e.Shell:
		return "left as an empty shell"
	case e.Text != "" && len(e.Changes) == 0:
		return "left unchanged"
	}
	return "kept, without the subject's part"
}

// outcomes returns a key for grouping items: what the decisions would do to the item and to its
// linked records, without any of their text.
func (v *view) outcomes(s scene, redact Effect) string {
	all := []string{"redact " + redact.Outcome()}
	if redact.Deleted || redact.Refusal != "" { // only then can anonymize differ: it keeps every record that redact keeps
		all = append(all, "anonymize "+v.effect(s, erasure.Anonymize).Outcome())
	}
	for _, linked := range slices.Concat(redact.Derived, redact.Edges) {
		all = append(all, linked.Destination+" "+string(linked.Fate))
	}
	if s.head.Facts.Retained {
		all = append(all, "retained")
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), "\x00")
}
