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

// Facts are what the search saw in a record. They are personal data, and are stored encrypted. Facts from an
// earlier release lack newer fields, so a new field's zero value must mean the old behaviour.
type Facts struct {
	Key string `json:"key"`

	Owned      bool     `json:"owned,omitempty"`       // the subject owns it, by an owner field or a listed conversation
	OtherOwner bool     `json:"other_owner,omitempty"` // someone else owns it, alone or with the subject
	IsSubject  bool     `json:"is_subject,omitempty"`  // it is the subject's own graph node
	Certain    bool     `json:"certain,omitempty"`
	Forms      []string `json:"forms,omitempty"`   // uncertain name forms, such as a surname alone
	Matched    []string `json:"matched,omitempty"` // the matcher's reason codes
	Others     []string `json:"others,omitempty"`  // other parties named
	General    bool     `json:"general,omitempty"` // holds something that is not about the subject
	Unread     bool     `json:"unread,omitempty"`  // is in a language that has no language file
	Flush      bool     `json:"flush,omitempty"`   // is in a cache that is cleared

	// Was is set in a recheck, and says what an earlier case did with this same record.
	Was *Trace `json:"was,omitempty"`
	// Orphan is true if the record derives from a key that the earlier case deleted.
	Orphan bool `json:"orphan,omitempty"`

	// Scopes are the record's owners and conversations. Whole is its conversation, if that is only deleted or
	// kept whole.
	Scopes []string `json:"scopes,omitempty"`
	Whole  string   `json:"thread,omitempty"`

	// Sources are the keys of the records that it derives from. Links are the values that other records use
	// to point to it. Ends are an edge's nodes. Keys are the numbers of the items whose keys it holds in any
	// field.
	Sources []string                  `json:"sources,omitempty"`
	Links   map[datamap.Link][]string `json:"links,omitempty"`
	Ends    []string                  `json:"ends,omitempty"`
	Keys    []int                     `json:"holds,omitempty"`

	// Main is a digest of the record's main text, and Texts has digests of all its texts. They tell a copy
	// from a paraphrase.
	Main  uint64   `json:"main,omitempty"`
	Texts []uint64 `json:"texts,omitempty"`
	// EmbedsSource is true if its vector embeds a field that only its source has.
	EmbedsSource bool `json:"embeds_source,omitempty"`
	// Embedded is true once a rewrite has recomputed the record's vectors.
	Embedded bool `json:"embedded,omitempty"`
	// Shapes has the shape of each field that a rewrite set, by field name.
	Shapes map[string]shape.Shape `json:"shapes,omitempty"`
	// Weight is the record's size in units of WeightBytes, rounded down.
	Weight int `json:"weight,omitempty"`
	// Parts are digests of the texts inside a main text that is JSON. Stores format JSON differently, so Main
	// may not match.
	Parts []uint64 `json:"parts,omitempty"`

	// Echoes are the clauses that repeat what the subject said. The casefile stores them separately, and
	// restores them with AddEchoes.
	Echoes []echo.Echo `json:"-"`

	// Gaps are what the config fails to declare about the record.
	Gaps []Gap `json:"gaps,omitempty"`

	Ownership
	Relations
	Scope
}

// Ownership is the evidence about who owns a record, apart from its owner fields.
type Ownership struct {
	// Unsure is true if the record has one of the subject's ids in a place where it may mean someone else.
	Unsure bool `json:"unsure,omitempty"`
	// Authored is true if the subject seems to have written the record, although no owner field says that it
	// is only theirs.
	Authored bool `json:"authored,omitempty"`
	// Numbered is true if the unsure id is a field's whole value, so that 42 may mean team 42 and not user
	// 42.
	Numbered bool `json:"numbered,omitempty"`
	// Claimed is true if an undeclared field seems to name another owner. Ghost is true if the placeholder
	// user owns the record.
	Claimed bool `json:"claimed,omitempty"`
	Ghost   bool `json:"ghost,omitempty"`
	// Refers is true if the record has a reference to the subject.
	Refers bool `json:"refers,omitempty"`
	// Listed is true if the field with the subject's id also has other people's ids.
	Listed bool `json:"listed,omitempty"`
	// InPassing is true if the record names other parties but states nothing about them.
	InPassing bool `json:"in_passing,omitempty"`
	// Ownerless is true for a row that names no owner, but could belong to someone through join rows.
	Ownerless bool `json:"ownerless,omitempty"`
	// Serves is true if another customer uses the record, such as a gift card that they redeemed.
	Serves bool `json:"serves,omitempty"`
	// About is true if the whole record is about the subject. Details is true if some of its fields describe
	// the subject.
	About   bool `json:"about,omitempty"`
	Details bool `json:"particulars,omitempty"`
	// Person is true for a row of a people table, whose key is its owner.
	Person bool `json:"person,omitempty"`
	// Retained is true if the record must be kept by law. Emptied is true if only its retained fields are
	// left.
	Retained bool `json:"retained,omitempty"`
	Emptied  bool `json:"emptied,omitempty"`
}

// Relations describes how a record is linked to other records.
type Relations struct {
	// Original is true for content and files. It is false for vectors and graphs, which only repeat their
	// sources.
	Original bool `json:"original,omitempty"`
	// Part is true for an original with no owner, whose source or conversation can have an owner.
	Part bool `json:"part,omitempty"`
	// NotedOn points to the records that this one is a note on, such as a staff note on a support ticket. Note is set
	// if it looks like a note but the config does not say so.
	NotedOn []Pointer `json:"noted_on,omitempty"`
	Note    Note      `json:"note,omitempty"`
	// Structured is true for a JSON message, which the app may need in order to load the conversation.
	Structured bool `json:"structured,omitempty"`
	// Conversations are the ids of the record's conversations. Heads is true if the record is the
	// conversation's own row. Space is set if the ids are too short to be unique, and names the table that
	// they belong to.
	Conversations []string `json:"conversations,omitempty"`
	Heads         bool     `json:"heads,omitempty"`
	Space         string   `json:"space,omitempty"`
	// Token is the record's own key, if that key is distinctive.
	Token    string    `json:"token,omitempty"`
	Pointers []Pointer `json:"pointers,omitempty"`
	// Index is true if the record lists erased keys among the keys of records that stay, so it is not the
	// subject's own.
	Index bool `json:"index,omitempty"`
	// Joins point to the records that this one attaches to a customer, if it is a join row.
	Joins []Pointer `json:"joins,omitempty"`
	// EvidenceOnly is true for another customer's record that is listed only as proof that they share a conversation or need a record.
	EvidenceOnly bool `json:"witness,omitempty"`
	// Outside is true if the record names a file that is in no destination.
	Outside bool `json:"outside,omitempty"`
	// Blocked is true if rows in tables that are not searched depend on the record.
	Blocked bool `json:"blocked,omitempty"`
	// Words are checksums of a derived record's distinctive words. For a source record, Lost are the words
	// that redaction would remove, and Left are the rest.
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
	// Cut is true if a rewrite can remove the value.
	Cut bool `json:"cut,omitempty"`
}

// foreign reports whether someone else has, or seems to have, a right to the record.
func (f *Facts) foreign() bool { return f.OtherOwner || f.Claimed || f.Ghost }

// Matches reports whether the record concerns, or may concern, the subject regardless of its links.
func (f *Facts) Matches() bool {
	return f.Owned || f.Certain || f.IsSubject || f.Unsure || len(f.Forms) > 0 || f.Was != nil || f.Orphan || len(f.Echoes) > 0 ||
		f.About || f.has(TiesSubject)
}

// AddEchoes sets the record's echoes (clauses that repeat the subject), and counts their words as removed by a redaction.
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

// states reports whether the record says something about another party.
func (f *Facts) states() bool { return len(f.Others) > 0 && !f.InPassing && !f.Retained }

// Trace is what a closed case remembers of a record, besides its digests.
type Trace struct {
	Class    erasure.Class  `json:"class"`
	Action   Action         `json:"action"`
	Expected keyring.Digest `json:"expected"`
	// Named is true if a scope selected the record directly, and not because it derives from or repeats
	// another.
	Named bool `json:"named,omitempty"`
}
