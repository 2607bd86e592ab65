package plan

import (
	"fmt"
	"slices"
)

// State is where an item stands.
type State string

// The states of an item.
const (
	Found     State = "found"     // not yet planned
	Waiting   State = "waiting"   // for review
	Following State = "following" // the item that it follows is still undecided
	Deferred  State = "deferred"  // to be deleted, once the records that point to it are settled
	Ready     State = "ready"     // to be deleted or rewritten
	Kept      State = "kept"
	Held      State = "held"
	Spared    State = "spared"  // linked to another item, but needs no change
	Passed    State = "passed"  // only a common, uncertain name form matched
	Blocked   State = "blocked" // the store refused to delete it; it is tried again
	Changed   State = "changed" // changed since it was classified; it is read again
	Done      State = "done"
	Gone      State = "gone" // someone else removed it first
)

// Move is an event that changes an item's state.
type Move string

// The moves.
const (
	Planned  Move = "planned"
	Begun    Move = "begun"
	Finished Move = "carried out"
	Refused  Move = "deletion refused"
	Bounced  Move = "decision refused"
	Stopped  Move = "held by another case"
	Altered  Move = "read, and not as classified"
	Missed   Move = "read, and absent"
	Seen     Move = "found again by a search"
	Undone   Move = "found undone"
)

var (
	planned = []State{Waiting, Following, Deferred, Ready, Kept, Held, Spared, Passed}
	open    = []State{Found, Waiting, Following, Deferred, Ready, Blocked, Changed}
)

// Row is a move, with the states that it leads from and to.
type Row struct {
	Move     Move
	From, To []State
}

// Table lists every allowed change of an item's state, for both the Go and the SQL code.
var Table = []Row{
	{Planned, append([]State{Found}, planned...), planned},
	{Begun, []State{Ready, Blocked}, []State{Ready}},
	{Finished, []State{Ready, Blocked}, []State{Done}},
	{Refused, []State{Ready, Blocked}, []State{Blocked}},
	{Bounced, []State{Ready, Deferred, Blocked}, []State{Found}},
	{Stopped, []State{Ready, Blocked}, []State{Held}},
	{Altered, append([]State{Kept, Held}, open...), []State{Changed}},
	{Missed, open, []State{Gone}},
	{Seen, []State{Changed, Done, Gone}, []State{Found}},
	{Undone, []State{Done, Gone}, []State{Found}},
}

// Endings are the moves in which a deletion or a rewrite can end.
var Endings = []Move{Finished, Refused, Stopped, Altered, Missed}

func row(m Move) Row { return Table[slices.IndexFunc(Table, func(r Row) bool { return r.Move == m })] }

// Before returns the states from which a move can be made.
func Before(m Move) []State { return row(m).From }

// After returns the state to which a move leads. Planned leads to several.
func After(m Move) State { return row(m).To[0] }

// Move changes the item's state. It panics on a move that is not in the table, which stops the step before
// anything is saved.
func (it *Item) Move(m Move) { it.move(m, After(m)) }

func (it *Item) move(m Move, to State) {
	if r := row(m); !slices.Contains(r.From, it.State) || !slices.Contains(r.To, to) {
		panic(fmt.Sprintf("an item cannot go from %s to %s by being %s", it.State, to, m))
	}
	it.State = to
}

// Open reports whether an item in this state stops the case from ending as "erased".
func (s State) Open() bool { return slices.Contains(open, s) }

// OpenStates returns the item states for which State.Open is true.
func OpenStates() []State { return slices.Clone(open) }

// Fate is a record's final outcome in a case.
type Fate string

// The fates.
const (
	WasDeleted   Fate = "deleted"
	WasRewritten Fate = "rewritten"
	WasKept      Fate = "kept"
	WasHeld      Fate = "held"
	WasAbsent    Fate = "absent"
)

// FateOf gives a record's fate, from the state of its newest item and the actions carried out on any
// of them. A record that is still open has none.
func FateOf(newest State, done []Action) Fate {
	switch {
	case newest.Open():
		return ""
	case newest == Held:
		return WasHeld
	case slices.Contains(done, Delete):
		return WasDeleted
	case len(done) > 0:
		return WasRewritten
	case newest == Gone:
		return WasAbsent
	}
	return WasKept
}
