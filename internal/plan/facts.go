package plan

import (
	"slices"

	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/repeat"
	"unrecall/internal/text/shape"
)

// Facts are what the search saw in a record. They are personal, and stored sealed. A field that
// an earlier release did not write is zero, which must mean what that release did.
type Facts struct {
	Key string `json:"key"`

	Owned      bool     `json:"owned,omitempty"`       // by the subject, through an owner tag or a listed conversation
	OtherOwner bool     `json:"other_owner,omitempty"` // by someone else, alone or as well
	IsSubject  bool     `json:"is_subject,omitempty"`  // a node whose name or id is a certain term
	Certain    bool     `json:"certain,omitempty"`
	Forms      []string `json:"forms,omitempty"`   // possible forms
	Matched    []string `json:"matched,omitempty"` // the matcher's reason codes
	Others     []string `json:"others,omitempty"`  // other parties named
	General    bool     `json:"general,omitempty"` // holds something that is not about the subject
	Unread     bool     `json:"unread,omitempty"`  // is in a language that has no file
	Flush      bool     `json:"flush,omitempty"`   // in a cache that is emptied

	// Was is what an earlier case did with this very record, in a recheck.
	Was *Trace `json:"was,omitempty"`
	// Orphan is true if it derives from a key that the earlier case deleted.
	Orphan bool `json:"orphan,omitempty"`

	// Scopes are its owners and conversations. Whole is the conversation that it goes or stays with, if any.
	Scopes []string `json:"scopes,omitempty"`
	Whole  string   `json:"thread,omitempty"`

	// Sources are the keys of what it derives from. Links are the values by which others point to it.
	// Keys are the items whose keys it holds, in any field.
	Sources []string                  `json:"sources,omitempty"`
	Links   map[datamap.Link][]string `json:"links,omitempty"`
	Ends    []string                  `json:"ends,omitempty"`
	Keys    []int                     `json:"holds,omitempty"`

	// Main is a digest of its chief text, and Texts of all of them: they tell a copy from a paraphrase.
	Main  uint64   `json:"main,omitempty"`
	Texts []uint64 `json:"texts,omitempty"`
	// EmbedsSource is true if its vector embeds a field that only its source has.
	EmbedsSource bool `json:"embeds_source,omitempty"`
	// Embedded is true once a rewrite has made its vectors again.
	Embedded bool `json:"embedded,omitempty"`
	// Shapes are those of the fields that a rewrite has set, by their names.
	Shapes map[string]shape.Shape `json:"shapes,omitempty"`
	// Weight is the record's size in units of WeightBytes, rounded down.
	Weight int `json:"weight,omitempty"`
	// Parts are the digests of the texts inside a chief text that is JSON, which stores lay out differently.
	Parts []uint64 `json:"parts,omitempty"`

	// Echoes are the clauses that repeat what the subject said. The casefile keeps them apart, and gives them to AddEchoes.
	Echoes []echo.Echo `json:"-"`

	// Gaps are what the config leaves unsaid about it.
	Gaps []Gap `json:"gaps,omitempty"`

	Ownership
	Relations
	Scope
}

// Ownership is what a record says of whose it is, besides its owner tags.
type Ownership struct {
	// Unsure is true if it has one of the subject's ids where that may be someone else's.
	Unsure bool `json:"unsure,omitempty"`
	// Authored is true if the subject seems to have written it, though no owner tag says that it is theirs alone.
	Authored bool `json:"authored,omitempty"`
	// Numbered is true if that id is the whole of a field, so that the record may be team 42's and not user 42's.
	Numbered bool `json:"numbered,omitempty"`
	// Claimed is true if a field that the config does not map seems to name another owner, and Ghost if the ghost owns it.
	Claimed bool `json:"claimed,omitempty"`
	Ghost   bool `json:"ghost,omitempty"`
	// Refers is true if it has a reference to the subject.
	Refers bool `json:"refers,omitempty"`
	// Listed is true if the field with their id has other people's too.
	Listed bool `json:"listed,omitempty"`
	// InPassing is true if it states nothing about the other parties that it names.
	InPassing bool `json:"in_passing,omitempty"`
	// Ownerless is true of a row that nothing in it gives to anyone, and that join rows could.
	Ownerless bool `json:"ownerless,omitempty"`
	// Serves is true if another customer has the use of it, as of a gift card that they redeemed.
	Serves bool `json:"serves,omitempty"`
	// About is true if it tells of the subject as a whole, and Details if some of its fields describe them.
	About   bool `json:"about,omitempty"`
	Details bool `json:"particulars,omitempty"`
	// Person is true if its key is its owner.
	Person bool `json:"person,omitempty"`
	// Retained is true if the law wants it kept, and Emptied if nothing else is left of it.
	Retained bool `json:"retained,omitempty"`
	Emptied  bool `json:"emptied,omitempty"`
}

// Relations is how a record stands among others.
type Relations struct {
	// Original is true of content and files, as against vectors and graphs, which only repeat their sources.
	Original bool `json:"original,omitempty"`
	// Part is true of an original with no owner, whose source or conversation can have one.
	Part bool `json:"part,omitempty"`
	// NotedOn lead to the records that it is a remark on, such as the staff make on a ticket. Note is set if it only seems to be one.
	NotedOn []Pointer `json:"noted_on,omitempty"`
	Note    Note      `json:"note,omitempty"`
	// Structured is true of a message in JSON, without which its conversation may not load.
	Structured bool `json:"structured,omitempty"`
	// Conversations are those that it is in. Heads is true if it stands for the conversation itself.
	// Space is set if their ids are too short to mean the same everywhere, and says where they do.
	Conversations []string `json:"conversations,omitempty"`
	Heads         bool     `json:"heads,omitempty"`
	Space         string   `json:"space,omitempty"`
	// Token is its own key, if that is distinctive.
	Token    string    `json:"token,omitempty"`
	Pointers []Pointer `json:"pointers,omitempty"`
	// Index is true if it lists the keys that it holds among those of records that stay, so that it is not the subject's.
	Index bool `json:"index,omitempty"`
	// Joins lead to the records that it holds for somebody, as a join row does.
	Joins []Pointer `json:"joins,omitempty"`
	// EvidenceOnly is true of someone else's record that only shows a conversation to be shared, or a record to be needed.
	EvidenceOnly bool `json:"witness,omitempty"`
	// Outside is true if it names a file that is in no destination.
	Outside bool `json:"outside,omitempty"`
	// Blocked is true if rows that are not searched depend on it.
	Blocked bool `json:"blocked,omitempty"`
	// Words are the telling words of a derived record. Of a source's, redaction would take Lost and leave Left.
	Words []uint32 `json:"words,omitempty"`
	Lost  []uint32 `json:"lost,omitempty"`
	Left  []uint32 `json:"left,omitempty"`
}

// Pointer is the value of a foreign key in a record.
type Pointer struct {
	Link   datamap.Link `json:"link"`
	Value  string       `json:"value"`
	Fields []string     `json:"fields"`
	Use    datamap.Use  `json:"role,omitempty"`
	// Cut is true if a rewrite can take it out.
	Cut bool `json:"cut,omitempty"`
}

// foreign reports whether someone else has, or seems to have, a right to the record.
func (f *Facts) foreign() bool { return f.OtherOwner || f.Claimed || f.Ghost }

// Matches reports whether the record concerns the subject by itself, or may.
func (f *Facts) Matches() bool {
	return f.Owned || f.Certain || f.IsSubject || f.Unsure || len(f.Forms) > 0 || f.Was != nil || f.Orphan || len(f.Echoes) > 0 ||
		f.About || f.has(TiesSubject)
}

// AddEchoes adds echoes, whose words a redaction then takes too.
func (f *Facts) AddEchoes(echoes []echo.Echo) {
	if f.Echoes = echoes; len(echoes) == 0 {
		return
	}
	f.EvidenceOnly = false
	if words := repeat.Words(echo.Clauses(echoes)...); f.Texts != nil {
		f.Left = slices.DeleteFunc(f.Left, func(word uint32) bool { return repeat.Shared([]uint32{word}, words) > 0 })
		f.Lost = slices.Compact(slices.Sorted(slices.Values(append(f.Lost, words...))))
	}
}

// states reports whether it says something about another party.
func (f *Facts) states() bool { return len(f.Others) > 0 && !f.InPassing && !f.Retained }

// Trace is what a closed case remembers of a record, besides its digests.
type Trace struct {
	Class    erasure.Class  `json:"class"`
	Action   Action         `json:"action"`
	Expected keyring.Digest `json:"expected"`
	// Named is true if a scope took it for itself, and not for what it derives from or repeats.
	Named bool `json:"named,omitempty"`
}
