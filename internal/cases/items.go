package cases

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/match"
)

// Item is a record in a case's manifest, as a person sees it. It is personal data.
type Item struct {
	ID          string        `json:"id"`
	Destination string        `json:"destination"`
	Collection  string        `json:"collection"`
	Key         string        `json:"key"`
	Class       erasure.Class `json:"class"`
	// State is waiting, following, deferred, ready, blocked, done, kept, held, gone or changed.
	State plan.State `json:"state"`
	// Action is what will be done to the record, or has been done.
	Action plan.Action `json:"action,omitempty"`
	// Decision is what a reviewer or a policy chose.
	Decision  erasure.Decision `json:"decision,omitempty"`
	DecidedBy string           `json:"decided_by,omitempty"`
	// Follows is the id of another item whose decision also applies to this item.
	Follows string `json:"follows,omitempty"`
	// Why holds the reason codes that say why the record is in the manifest.
	Why []string `json:"why"`
	// Others are the other customers that the record names.
	Others  []string `json:"others,omitempty"`
	Refusal string   `json:"refusal,omitempty"`
	// Text is what the record said when it was found, a line for each of its texts.
	Text string `json:"text"`
	// Spans are the parts of Text that mention the subject or repeat what they said, as half-open byte offsets.
	Spans [][2]int `json:"spans,omitempty"`
	// Fields lists the record's values. A very large record has none, and only an excerpt in Text.
	Fields []Field `json:"fields,omitempty"`
	// Owners says who owns the record: "the subject", or an id with its name from the directory.
	Owners []string `json:"owners,omitempty"`
	// Echoes are the clauses that repeat what the subject said, each with the original sentence.
	Echoes       []echo.Echo `json:"echoes,omitempty"`
	Conversation string      `json:"conversation,omitempty"`
	// Record identifies the record within the case. It stays the same when the item gets a new id.
	Record uint32 `json:"-"`
}

// Page selects some of a case's items. Its zero value selects all of them.
type Page struct {
	Pending bool
	// After is the number of the last item already seen.
	After, Limit int
}

// view is an opened case, with the config and the matcher that are needed to show its items.
type view struct {
	*casefile.Case
	config  *config.Config
	wanted  *find.Subject
	matcher *match.Matcher
	parties casefile.Parties
	// names maps customer ids to their names in the directory. It is filled on first use.
	names map[string]string
	// followers and graph are caches, so that each is read once and not for every batch of items.
	followers map[int][]int
	graph     graphIndex
}

func (s *Service) view(ctx context.Context, id string) (*view, error) {
	c, err := s.sealed(ctx, id)
	if err != nil {
		return nil, err
	}
	parties, err := c.Parties(ctx)
	if err != nil {
		return nil, casefileError(err)
	}
	return &view{Case: c, config: s.Config, wanted: parties.Wanted(s.Config), matcher: parties.Named(s.Config).Matcher, parties: parties}, nil
}

// Items streams the manifest of an open or planned case.
func (s *Service) Items(ctx context.Context, id string, page Page, visit func(Item) error) error {
	v, err := s.view(ctx, id)
	if err != nil {
		return err
	}
	filter := casefile.Filter{Listed: true, After: page.After, Limit: page.Limit}
	if page.Pending {
		filter.States = []plan.State{plan.Waiting}
	}
	return casefileError(v.EachBody(ctx, filter, func(it *plan.Item, body casefile.Body) error { return visit(v.item(it, body)) }))
}

// ItemState is where an item stands in review, without its record.
type ItemState struct {
	State     plan.State
	Decision  erasure.Decision
	DecidedBy string
	// Follows is the id of another item whose decision also applies to this item.
	Follows string
}

// ItemStates returns the state of every item of a case, by item id. It is much faster than Items,
// because it reads no record and runs no matcher.
func (s *Service) ItemStates(ctx context.Context, id string) (map[string]ItemState, error) {
	c, err := s.sealed(ctx, id)
	if err != nil {
		return nil, err
	}
	states := map[string]ItemState{}
	err = c.EachItem(ctx, casefile.Filter{Listed: true}, func(it *plan.Item) {
		state := ItemState{State: it.State, Decision: it.Decision, DecidedBy: it.DecidedBy}
		if it.Lead != 0 {
			state.Follows = erasure.ItemID(it.Lead)
		}
		states[erasure.ItemID(it.N)] = state
	})
	return states, casefileError(err)
}

func (v *view) item(it *plan.Item, body casefile.Body) Item {
	item := Item{
		ID: erasure.ItemID(it.N), Destination: it.Destination, Collection: it.Collection, Key: it.Facts.Key,
		Class: it.Class, State: it.State, Action: it.Action, Decision: it.Decision, DecidedBy: it.DecidedBy,
		Why: it.Why, Others: it.Facts.Others, Refusal: it.Refusal,
		Text:   cmp.Or(body.Excerpt, v.text(&body.Record, v.collection(it))),
		Fields: fields(&body.Record, v.collection(it)), Owners: v.owners(it, &body.Record), Echoes: echo.Shown(it.Facts.Echoes), Record: recordOf(it),
	}
	owners := record.Select(&body.Record, v.collection(it).Owner)
	item.Others = slices.DeleteFunc(slices.Clone(item.Others), func(other string) bool { return slices.Contains(owners, other) })
	if it.Lead != 0 {
		item.Follows = erasure.ItemID(it.Lead)
	}
	if len(it.Facts.Conversations) > 0 {
		item.Conversation = it.Facts.Conversations[0]
	}
	item.Spans = v.spans(item.Text, item.Echoes)
	for i, f := range item.Fields {
		item.Fields[i].Spans = v.spans(f.Text, item.Echoes)
	}
	return item
}

func recordOf(it *plan.Item) uint32 { return binary.BigEndian.Uint32(it.Ref[:]) }

func (v *view) owners(it *plan.Item, r *adapters.Record) []string {
	if v.names == nil {
		v.names = map[string]string{}
		for _, other := range slices.Concat(v.parties.Others, v.parties.Shared) {
			v.names[other.ID] = other.Name
		}
	}
	owners := record.Select(r, v.collection(it).Owner)
	for i, id := range owners {
		if (it.Facts.Owned || it.Facts.Scoped) && v.matcher.Owns(id) {
			owners[i] = "the subject"
		} else if name := v.names[id]; name != "" {
			owners[i] = name + " (" + id + ")"
		}
	}
	return owners
}

func (v *view) collection(it *plan.Item) *config.Collection {
	return cmp.Or(v.config.Collection(it.Destination, it.Collection), &config.Collection{})
}
