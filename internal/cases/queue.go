package cases

import (
	"cmp"
	"context"
	"slices"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/text/match"
)

const (
	groupsPerPage = 20
	// samples is how many members of a group are shown even if redaction changes them all the same
	// way.
	samples = 6
	// maxChanges is the most different changes in one group. A larger group is split.
	maxChanges = 200
	// shownPerPage is roughly how many members a page shows.
	shownPerPage = 300
	// maxUnderway is how many items are shown of those that are decided but not yet written.
	maxUnderway = 20
)

// Grouping says how the review queue groups its items.
type Grouping string

// The groupings. Any other value leaves each item by itself.
const (
	// ByText groups the items of one conversation, the copies of one passage, and nearly identical
	// texts in which the same words matched.
	ByText Grouping = "text"
	// ByForm groups items in which the same words matched, whatever the rest of the text says. It
	// groups echoes across conversations.
	ByForm Grouping = "form"
)

// QueuePage selects a part of the queue.
type QueuePage struct {
	By Grouping
	// Group, if not 0, lists only the members of the group with this id, one by one.
	Group int
	// Number is the page number, from 1. A number that is too high selects the last page.
	Number int
}

// Queue is a page of what waits for review, the largest groups first. It is personal data.
type Queue struct {
	// Status is as the workflow last published it.
	Status  erasure.Status
	Subject match.Party
	// Added are the aliases that reviewers added.
	Added []casefile.Alias
	// Waiting counts the case's waiting items, and Total the groups on all pages.
	Waiting, Total int
	// Ungrouped counts the items whose groups are still being computed. They are shown one by one.
	Ungrouped     int
	Number, Pages int
	Groups        []Group
	// Underway are the ids of the items that are decided but not yet written, or that are about to
	// return to the queue. Unwritten has the first maxUnderway of those items in full.
	Underway  []string
	Unwritten []Item
	Habits    []Habit
}

// Group is a set of waiting items that a reviewer can decide together.
type Group struct {
	ID int
	// Items are the ids of all members. A decision lists them, so it never covers an item found
	// later.
	Items []string
	// Records has the Item.Record of each member.
	Records []uint32
	Bond    Bond
	// Shown has one member for each different change that redaction would make. A group with a Bond
	// shows every member, and the members of a conversation are in the order they were written.
	Shown []Member
	// Edits are the app's changes to the record since it was last in the queue. Only a group of one
	// item has them.
	Edits []Change
	// Rewordable are the texts that the reviewer can replace with their own wording, the most
	// likely first. Only a group of one item has them.
	Rewordable []Change
}

// Member is an item of a group, with what each decision would do to it.
type Member struct {
	Item
	Preview Preview
	// Same counts the hidden members from which redaction removes the same words, apart from
	// numbers.
	Same int
	// Field names the text that is split into Clauses, each of which the reviewer can keep or drop.
	// Both are set only in a group with a Bond.
	Field   string
	Clauses []Clause
}

type members struct {
	id      int
	bond    Bond
	numbers []int
	// losses has each different hash of the words that redaction removes from a member.
	losses []uint32
}

// grouped returns the backlog after grouping it. If that takes longer than groupingPatience, some
// items are still ungrouped.
func (s *Service) grouped(ctx context.Context, id string, by Grouping) (backlog, error) {
	b, err := s.backlog(ctx, id, by)
	if err != nil || len(b.ungrouped) == 0 {
		return b, err
	}
	s.groupings.await(ctx, b)
	return s.backlog(ctx, id, by)
}

// Queue returns a page of the items that wait for review, in groups.
func (s *Service) Queue(ctx context.Context, id string, page QueuePage) (Queue, error) {
	b, err := s.grouped(ctx, id, page.By)
	if err != nil {
		return Queue{}, err
	}
	all := b.gather(page)
	slices.SortStableFunc(all, func(a, b members) int { return len(b.numbers) - len(a.numbers) })
	var pages [][]members
	first, shown := 0, 0
	for i := range all {
		if i-first == groupsPerPage || shown >= shownPerPage {
			pages, first, shown = append(pages, all[first:i]), i, 0
		}
		shown += len(all[i].losses)
	}
	pages = append(pages, all[first:])
	q := Queue{
		Status: b.Status, Subject: b.wanted.Party, Added: b.parties.Added, Waiting: len(b.waiting), Ungrouped: len(b.ungrouped),
		Total: len(all), Pages: len(pages), Number: min(max(page.Number, 1), len(pages)),
	}
	if q.Groups, err = b.describe(ctx, pages[q.Number-1]); err != nil || b.Closed {
		return q, err
	}
	underway, err := b.Underway(ctx)
	if err != nil {
		return q, casefileError(err)
	}
	for _, n := range underway {
		q.Underway = append(q.Underway, erasure.ItemID(n))
	}
	unwritten, err := b.load(ctx, underway[:min(len(underway), maxUnderway)])
	for _, it := range unwritten {
		q.Unwritten = append(q.Unwritten, b.item(it.Item, it.body))
	}
	if err == nil {
		q.Habits, err = s.habits(ctx)
	}
	return q, err
}

// Bonded returns the group of a waiting item, if the group is one conversation or the copies of one
// passage. Otherwise it returns an empty Group.
func (s *Service) Bonded(ctx context.Context, id, item string) (Group, error) {
	b, err := s.grouped(ctx, id, ByText)
	if err != nil {
		return Group{}, err
	}
	for _, m := range b.gather(QueuePage{By: ByText}) {
		if m.bond != 0 && slices.Contains(m.numbers, erasure.ItemNumber(item)) {
			groups, err := b.describe(ctx, []members{m})
			if err != nil || len(groups) == 0 {
				return Group{}, err
			}
			return groups[0], nil
		}
	}
	return Group{}, nil
}

// gather puts the waiting items into groups. A group with over maxChanges different changes is
// split.
func (b backlog) gather(page QueuePage) (all []members) {
	alone := func(numbers []int) []members {
		each := make([]members, len(numbers))
		for i, n := range numbers {
			each[i] = members{id: n, numbers: numbers[i : i+1]}
		}
		return each
	}
	if b.index.ByText == nil || len(b.ungrouped) == len(b.waiting) && page.Group == 0 {
		return alone(b.waiting)
	}
	sharing := map[uint64]int{}
	for _, n := range b.waiting {
		sharing[b.index.Bonds[n]]++
	}
	at := map[uint64]int{}
	for _, n := range b.waiting {
		key, lost := uint64(cmp.Or(int(b.index.ByText[n]), n))<<2, b.index.Losses[n]
		if bond := b.index.Bonds[n]; page.By == ByForm {
			key = uint64(cmp.Or(int(b.index.ByForm[n]), n)) << 2
		} else if bond != 0 && sharing[bond] > 1 {
			key, lost = bond, uint32(n)
		}
		place, known := at[key]
		if !known || len(all[place].losses) == maxChanges && !slices.Contains(all[place].losses, lost) {
			// The id comes from the group's key, so a link to the group still works after some
			// members are decided.
			id := int(key >> 2 % (1 << 30))
			if known {
				id = all[place].id + 1<<30
			}
			place, at[key] = len(all), len(all)
			all = append(all, members{id: id, bond: bondOf(key)})
		}
		m := &all[place]
		if m.numbers = append(m.numbers, n); !slices.Contains(m.losses, lost) {
			m.losses = append(m.losses, lost)
		}
	}
	if page.Group == 0 {
		return all
	}
	if place := slices.IndexFunc(all, func(m members) bool { return m.id == page.Group }); place >= 0 {
		return alone(all[place].numbers)
	}
	return nil
}

// shown picks the members of a group to display. same gives, for each displayed member, how many
// hidden members lose the same words in redaction.
func (b backlog) shown(m members) (numbers []int, same map[int]int) {
	if m.bond != 0 || len(m.numbers) <= samples {
		return m.numbers, nil
	}
	first, same, sampled := map[uint32]int{}, map[int]int{}, 0
	for i, n := range m.numbers {
		sample, lost := i == sampled*len(m.numbers)/samples, b.index.Losses[n]
		if sample {
			sampled++
		}
		if sample || first[lost] == 0 {
			numbers, first[lost] = append(numbers, n), cmp.Or(first[lost], n)
		} else {
			same[first[lost]]++
		}
	}
	return numbers, same
}

func (b backlog) describe(ctx context.Context, page []members) (groups []Group, err error) {
	var numbers []int
	for _, m := range page {
		shown, _ := b.shown(m)
		numbers = append(numbers, shown...)
	}
	heads, err := b.load(ctx, numbers, plan.Waiting)
	if err != nil {
		return nil, err
	}
	scenes, err := b.scenes(ctx, heads)
	if err != nil {
		return nil, err
	}
	byNumber := map[int]scene{}
	for _, s := range scenes {
		byNumber[s.head.N] = s
	}
	for _, m := range page {
		shown, same := b.shown(m)
		// Drop the items that someone decided after the queue was read.
		shown = slices.DeleteFunc(slices.Clone(shown), func(n int) bool { return byNumber[n].head.Item == nil })
		if len(shown) == 0 {
			continue
		}
		if m.bond == OneConversation {
			slices.SortStableFunc(shown, func(i, j int) int { return cmp.Compare(b.moment(byNumber[i].head), b.moment(byNumber[j].head)) })
		}
		g := Group{ID: m.id, Bond: m.bond}
		for _, n := range shown {
			s := byNumber[n]
			member := Member{Item: b.item(s.head.Item, s.head.body), Preview: b.preview(s), Same: same[n]}
			if len(m.numbers) == 1 {
				g.Records, g.Edits, g.Rewordable = []uint32{member.Record}, s.edits, b.rewordable(s.head, member.Preview.Redact)
			} else if m.bond != 0 && member.Preview.Redact.Refusal == "" {
				if texts := b.rewordable(s.head, member.Preview.Redact); len(texts) > 0 {
					member.Field, member.Clauses = texts[0].Field, b.clauses(texts[0])
				}
			}
			g.Shown = append(g.Shown, member)
		}
		for _, n := range m.numbers {
			if g.Items = append(g.Items, erasure.ItemID(n)); len(m.numbers) > 1 {
				g.Records = append(g.Records, b.index.Records[n])
			}
		}
		groups = append(groups, g)
	}
	return groups, nil
}
