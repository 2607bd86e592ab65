package adapters

import "context"

// Relational is a store whose catalog ties records together with foreign keys.
type Relational interface {
	// Schema describes the foreign keys and triggers of the listed collections. It changes nothing.
	Schema(ctx context.Context) (Schema, error)

	// Referenced returns those of these keys of fk.To that a row of fk.From refers to. The foreign key
	// is one of Schema's, and its From need not be listed.
	Referenced(ctx context.Context, fk ForeignKey, keys []string) ([]string, error)

	// DeleteTogether deletes records that refer to one another in a cycle, all in one transaction or
	// none. Keys are by collection, and one that is absent is passed over. The outcome is Done, or
	// Changed if the guard says no to any record, or Refused as for Delete.
	DeleteTogether(ctx context.Context, keys map[string][]string, guard func(collection string, r *Record) bool) (Result, error)
}

// Schema describes how a change to one record can affect other records.
type Schema struct {
	// ForeignKeys are those from or to a listed collection, in a stable order.
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	// Triggers is true if a listed collection has a trigger or a rule, which may change other records.
	Triggers bool `json:"triggers,omitempty"`
}

// ForeignKey says that Fields of From hold the ToFields of a record of To.
type ForeignKey struct {
	// From and To are named as in Options.Collections where they are listed, and otherwise as in the catalog.
	From     string   `json:"from"`
	To       string   `json:"to"`
	Fields   []string `json:"fields"`
	ToFields []string `json:"to_fields"`
	// FromMember and ToMember are the real table names, such as chat_42, when From or To is a pattern such as chat_*.
	// An unlisted table in a schema that a pattern matches is treated in the same way, as *.table.
	FromMember string `json:"from_member,omitempty"`
	ToMember   string `json:"to_member,omitempty"`
	// FromExcluded is true if Options.Exclude covers From.
	FromExcluded bool     `json:"from_excluded,omitempty"`
	OnDelete     OnDelete `json:"on_delete"`
}

// OnDelete is what a foreign key does to its rows when the record that they refer to is deleted.
type OnDelete string

// The actions of a foreign key.
const (
	Restrict OnDelete = "restrict" // also NO ACTION
	Cascade  OnDelete = "cascade"
	SetNull  OnDelete = "set null" // also SET DEFAULT
)
