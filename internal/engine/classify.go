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
	m, err := o.manifest(ctx, step, searched)
	if err != nil {
		return Plan{}, err
	}
	each := m.eachPart
	if sweep {
		each = m.eachChangedPart
	}
	if err := each(ctx, nil, m.settler(ctx)); err != nil {
		return Plan{}, err
	}
	if err := m.commit(ctx, nil); err != nil {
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
	large := m.unreviewed.Large(sizes, m.Config.Limits.ApproveAbove)
	if m.parties.Guess == "" || m.step.Approved {
		return large
	}
	why := m.parties.Guess
	if m.account != 0 {
		why += "; check that item " + erasure.ItemID(m.account) + " is theirs"
	}
	if large != "" {
		why += "; and " + large
	}
	return why
}

// rules returns what the planning of this case depends on, besides its items.
func (o *open) rules(ctx context.Context, step Step) (rules plan.Rules, err error) {
	var unsaved common
	if err := o.file.Note(ctx, noteCommon, &unsaved); err != nil {
		return rules, err
	}
	rules = plan.Rules{
		Pass: step.Pass, Round: step.Round, Mixed: o.request.Policy(), Echoes: o.request.EchoPolicy(), Cautious: o.parties.Cautious,
		ReviewCommon: o.reviewsCommon(), Common: unsaved.Forms,
	}
	if o.Reader != nil {
		use, err := readerUseOf(ctx, o.file)
		if rules.Reader = use.Since == 1 || o.request.Scope != nil && o.request.Scope.Topic != ""; err != nil {
			return rules, err
		}
	}
	if rules.Held, err = o.Casefile.Held(ctx, nil); err != nil {
		return rules, err
	}
	return rules, o.addPolicies(ctx, &rules)
}

// settler returns a function that settles each batch, and shows the progress.
func (m *manifest) settler(ctx context.Context) func(*batch) error {
	meter := progress.Start(ctx, "classifying the items", 0)
	return func(b *batch) error {
		meter.Add(len(b.items))
		return b.settle(ctx)
	}
}

// settle plans the batch, tries out what was newly decided, and plans again if that changed anything.
func (b *batch) settle(ctx context.Context) error {
	gone, err := b.dropped(ctx, b.items)
	if err != nil {
		return err
	}
	for _, it := range gone {
		it.Move(plan.Missed)
	}
	if b.trialsEnd.IsZero() {
		b.trialsEnd = time.Now().Add(trialTimeout)
	}
	trials, cancel := context.WithDeadline(ctx, b.trialsEnd)
	defer cancel()
	tried := map[int]bool{}
	for changed := true; changed; {
		plan.Settle(b.items, b.rules)
		changed = b.tryOut(trials, tried)
	}
	b.settled = true
	return nil
}

// addPolicies adds the config's review policies to the rules. No policy applies after an alias was added or a hold
// released.
func (o *open) addPolicies(ctx context.Context, rules *plan.Rules) error {
	if len(o.Config.Policies) == 0 {
		return nil
	}
	stored, err := o.file.Parties(ctx) // read the stored flag, since o.parties.Cautious is true in every recheck
	if err != nil || stored.Cautious {
		return err
	}
	rules.Reviewed = map[plan.Policy]bool{plan.MixedPolicy: o.request.Mixed == "review", plan.EchoesPolicy: o.request.Echoes == "review"}
	rules.Standing = slices.DeleteFunc(slices.Clone(o.Config.Policies), func(p config.Policy) bool { return !p.Covers(o.request.Trigger, o.file.RecheckOf != "") })
	return nil
}

// tryOut rereads the records of newly decided items and computes their rewrites, without writing. This rejects an
// outdated or impossible decision before anything is deleted.
func (b *batch) tryOut(ctx context.Context, tried map[int]bool) (changed bool) {
	var due []*plan.Item
	for _, it := range b.items {
		decided := it.Decision != "" || it.Action.Rewrites()
		leftAlone := (it.State == plan.Kept || it.State == plan.Held) && b.before[it.N].State == plan.Waiting
		if !leftAlone && (it.State != plan.Ready || b.before[it.N].State == plan.Ready) || !decided || it.Intended || tried[it.N] {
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
	for c, group := range b.byCollection(due) {
		records, err := b.read(ctx, c, group)
		if err == nil && len(records) < len(group) {
			records, err = b.read(ctx, c, group) // read again before treating a record as gone
		}
		if err == nil {
			for _, it := range group {
				r := records[it.Facts.Key]
				switch {
				case it.State == plan.Found || it.State == plan.Changed: // already sent back with the item that it follows, so skip it
				case b.followEdit(ctx, c, it, r, b.wordings[it.Head()]) != nil: // on an error, skip the item: the deletion step tries again
				case r == nil && it.Action == plan.Delete: // the record is already gone, which is what was decided
				case r == nil || !b.classified(c, it, r): // the record changed or is missing; the next search checks it
					changed = true
					b.alter(c, it, r)
				case it.Action.Rewrites():
					changed = b.tryRewrite(ctx, c, it, r) || changed
				}
			}
		}
	}
	return changed
}
