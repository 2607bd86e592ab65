package engine

import (
	"context"
	"slices"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/progress"
)

// trialTimeout limits how long planning spends trying out decisions. The deletion checks whatever was not tried.
const trialTimeout = 15 * time.Second

// Plan is the manifest as classified.
type Plan struct {
	Tally casefile.Tally `json:"tally"`
	// Large says why the plan needs approval, if it does.
	Large string `json:"large,omitempty"`
}

// Classify gives every item its class and action. Search is the number of the search that has just ended.
func (e *Engine) Classify(ctx context.Context, step Step, search int) (Plan, error) {
	o, err := e.open(ctx, step.Case)
	if err != nil {
		return Plan{}, err
	}
	scans, err := o.file.Scans(ctx, search)
	if err != nil {
		return Plan{}, err
	}
	sizes, searched, sweep := map[string]int{}, map[string]bool{}, true
	for _, scan := range latest(scans) {
		c := e.Config.Collection(scan.Destination, scan.Collection)
		if sweep = sweep && (c == nil || c.Layer == config.Cache); c != nil && !c.OwnerOnly {
			sizes[c.Ref()] += scan.Searched
		}
		whole, known := searched[scan.Destination+"/"+scan.Collection]
		searched[scan.Destination+"/"+scan.Collection] = scan.Done && (whole || !known)
	}
	if !sweep {
		if err := o.noteCommon(ctx, latest(scans)); err != nil {
			return Plan{}, err
		}
	}
	m, err := o.manifest(ctx, step, need{whole: !sweep})
	if err != nil {
		return Plan{}, err
	}
	progress.Start(ctx, "classifying the items", 0).Add(len(m.items))
	if err := m.settle(ctx, searched); err != nil {
		return Plan{}, err
	}
	if err := m.commit(ctx, nil, nil); err != nil {
		return Plan{}, err
	}
	if err := m.noteGaps(ctx); err != nil {
		return Plan{}, err
	}
	tally, err := o.tally(ctx, o.file)
	return Plan{Tally: tally, Large: m.needsApproval(sizes)}, err
}

// needsApproval returns why a person must approve the plan, or "" if nobody must.
func (m *manifest) needsApproval(sizes map[string]int) string {
	large := plan.Large(m.items, sizes, m.Config.Limits.ApproveAbove)
	if m.parties.Guess == "" || m.step.Approved {
		return large
	}
	why := m.parties.Guess
	if at := slices.IndexFunc(m.items, func(it *plan.Item) bool { return it.Facts.Person && it.Facts.Owned }); at >= 0 {
		why += "; check that item " + erasure.ItemID(m.items[at].N) + " is theirs"
	}
	if large != "" {
		why += "; and " + large
	}
	return why
}

// settle plans the manifest, tries out what was newly decided, and plans again if that changed anything.
func (m *manifest) settle(ctx context.Context, searched map[string]bool) error {
	var unsaved common
	if err := m.file.Note(ctx, noteCommon, &unsaved); err != nil {
		return err
	}
	use, err := readerUseOf(ctx, m.file)
	if err != nil {
		return err
	}
	rules := plan.Rules{
		Pass: m.step.Pass, Round: m.step.Round, Mixed: m.request.Policy(), Echoes: m.request.EchoPolicy(), Cautious: m.parties.Cautious,
		Reader: m.Reader != nil && (use.Since == 1 || m.request.Scope != nil && m.request.Scope.Topic != ""), ReviewCommon: m.reviewsCommon(), Searched: searched, Held: m.held,
		Common: append(unsaved.Forms, m.common...),
	}
	if err := m.addPolicies(ctx, &rules); err != nil {
		return err
	}
	gone, err := m.dropped(ctx, m.items)
	if err != nil {
		return err
	}
	for _, it := range gone {
		it.Move(plan.Missed)
	}
	trials, cancel := context.WithTimeout(ctx, trialTimeout)
	defer cancel()
	tried := map[int]bool{}
	for changed := true; changed; {
		plan.Settle(m.items, rules)
		changed = m.tryOut(trials, tried)
	}
	m.settled = true
	return nil
}

// addPolicies adds the config's review policies to the rules. No policy applies after an alias was added or a hold
// released.
func (m *manifest) addPolicies(ctx context.Context, rules *plan.Rules) error {
	if len(m.Config.Policies) == 0 {
		return nil
	}
	stored, err := m.file.Parties(ctx) // read the stored flag, since m.parties.Cautious is true in every recheck
	if err != nil || stored.Cautious {
		return err
	}
	rules.Reviewed = map[plan.Policy]bool{plan.MixedPolicy: m.request.Mixed == "review", plan.EchoesPolicy: m.request.Echoes == "review"}
	rules.Standing = slices.DeleteFunc(slices.Clone(m.Config.Policies), func(p config.Policy) bool { return !p.Covers(m.request.Trigger, m.file.RecheckOf != "") })
	return nil
}

// tryOut rereads the records of newly decided items and computes their rewrites, without writing. This rejects an
// outdated or impossible decision before anything is deleted.
func (m *manifest) tryOut(ctx context.Context, tried map[int]bool) (changed bool) {
	var due []*plan.Item
	for _, it := range m.items {
		decided := it.Decision != "" || it.Action.Rewrites()
		leftAlone := (it.State == plan.Kept || it.State == plan.Held) && m.before[it.N].State == plan.Waiting
		if !leftAlone && (it.State != plan.Ready || m.before[it.N].State == plan.Ready) || !decided || it.Intended || tried[it.N] {
			continue
		}
		due = append(due, it)
	}
	// A shell is an emptied record that is kept for its children. Try shells last, since their children may yet be
	// deleted.
	if others := slices.DeleteFunc(slices.Clone(due), func(it *plan.Item) bool { return it.Action == plan.Shell }); len(others) > 0 && len(others) < len(due) {
		due, changed = others, true
	}
	for _, it := range due {
		tried[it.N] = true
	}
	for c, batch := range m.byCollection(due) {
		records, err := m.read(ctx, c, batch)
		if err == nil && len(records) < len(batch) {
			records, err = m.read(ctx, c, batch) // read again before treating a record as gone
		}
		if err == nil {
			for _, it := range batch {
				r := records[it.Facts.Key]
				switch {
				case it.State == plan.Found || it.State == plan.Changed: // already sent back with the item that it follows, so skip it
				case m.followEdit(ctx, c, it, r, m.wordings[it.Head()]) != nil: // on an error, skip the item: the deletion step tries again
				case r == nil && it.Action == plan.Delete: // the record is already gone, which is what was decided
				case r == nil || !m.classified(c, it, r): // the record changed or is missing; the next search checks it
					changed = true
					m.alter(c, it, r)
				case it.Action.Rewrites():
					changed = m.tryRewrite(ctx, c, it, r) || changed
				}
			}
		}
	}
	return changed
}
