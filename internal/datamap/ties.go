package datamap

import (
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/text/match"
)

// Whose says whether an id is the subject's.
type Whose string

// The values of Whose.
const (
	Theirs    Whose = "theirs"
	Unsure    Whose = "unsure"
	NotTheirs Whose = "not_theirs"
)

// Table is a collection, as destination/name. If the name has a *, Member is the actual table.
type Table struct {
	Ref    string `json:"ref"`
	Member string `json:"member,omitempty"`
}

// TableOf returns the table that a record is in.
func TableOf(c *config.Collection, r *adapters.Record) Table {
	if f := r.Field(adapters.FieldCollection); f != nil {
		return Table{c.Ref(), string(f.Value)}
	}
	return Table{Ref: c.Ref()}
}

// Claim says whether the row with one of the subject's ids in a people table really is the subject.
type Claim struct {
	ID    string `json:"id"`
	Table Table  `json:"table"`
	Whose Whose  `json:"whose"`
}

// Ties is what is known of how records point to people and to each other.
type Ties struct {
	// Schemas are by destination.
	Schemas map[string]adapters.Schema `json:"schemas,omitempty"`
	// Tables maps each people table, as destination/name, to its owner field.
	Tables map[string]string `json:"tables,omitempty"`
	// Claims cover ids that are not distinctive, since staff 7 is not customer 7.
	Claims []Claim `json:"claims,omitempty"`
}

// Whose says whether one of the subject's ids means the subject in a field that holds keys of the target
// table.
func (t Ties) Whose(id string, target Table, declared bool) Whose {
	var home, rival bool
	for _, claim := range t.Claims {
		if claim.ID == id && claim.Table == target {
			return claim.Whose
		}
		if claim.ID == id {
			home, rival = home || claim.Whose == Theirs, rival || claim.Whose != Theirs
		}
	}
	switch {
	case home && declared:
		return NotTheirs
	case home && target.Ref != "", rival && target.Ref == "":
		return Unsure
	}
	return Theirs
}

// Root returns the people table that this one extends, like users for profiles, or else the table itself.
func (t Ties) Root(people Table) Table {
	root, _ := t.Target(people, t.Tables[people.Ref])
	return root
}

// Target returns the table whose keys a field holds, if known. declared is true if a foreign key says so, and
// false if the field is only named after a people table. If that table extends another, Target returns the
// root.
func (t Ties) Target(in Table, path string) (target Table, declared bool) {
	if t.Tables[in.Ref] == path {
		target = in
	}
	for range len(t.Tables) + 1 { // the bound stops a cycle
		next, byKey := t.next(in, path)
		if next == in && byKey && target.Ref == "" { // the field points to its own table, like invited_by
			return in, true
		}
		if next.Ref == "" || next == in {
			break
		}
		target, declared = next, declared || byKey
		if in, path = next, t.Tables[next.Ref]; path == "" {
			break
		}
	}
	return target, declared
}

func (t Ties) next(in Table, path string) (target Table, declared bool) {
	destination, name, _ := strings.Cut(in.Ref, "/")
	for _, fk := range t.Schemas[destination].ForeignKeys {
		if fk.From == name && fk.FromMember == in.Member && len(fk.Fields) == 1 && fk.Fields[0] == path {
			return Table{destination + "/" + fk.To, fk.ToMember}, true
		}
	}
	return in.beside(namesake(path, slices.Collect(maps.Keys(t.Tables)))), false
}

// beside returns the table for ref as seen from t. With one schema per tenant, that is the table in t's
// schema.
func (t Table) beside(ref string) Table {
	if _, pattern, _ := strings.Cut(ref, "/"); strings.Contains(pattern, "*") {
		return Table{ref, t.Member[:strings.LastIndexByte(t.Member, '.')+1] + pattern[strings.LastIndexByte(pattern, '.')+1:]}
	}
	return Table{Ref: ref}
}

// Terms returns the claims as terms, whose digests are kept after the case closes so that a recheck can use
// them.
func (t Ties) Terms() (terms []match.Term) {
	for _, claim := range t.Claims {
		terms = append(terms, match.Term{Role: string(claim.Whose), Canonical: Canonical(claim.Table, claim.ID)})
	}
	return terms
}

// Canonical returns a claim's term. It starts with a NUL, so that no stored text can equal it.
func Canonical(table Table, id string) string {
	return "\x00" + table.Ref + "\x00" + table.Member + "\x00" + id
}

// With returns the ties with a claim added, unless that row is known already.
func (t Ties) With(claim Claim) Ties {
	if !slices.ContainsFunc(t.Claims, func(c Claim) bool { return c.ID == claim.ID && c.Table == claim.Table }) {
		t.Claims = append(slices.Clip(t.Claims), claim)
	}
	return t
}

// Learn returns the ties with a destination's schema replaced, and with more people tables added.
func (t Ties) Learn(destination string, schema adapters.Schema, tables map[string]string) Ties {
	if len(schema.ForeignKeys) > 0 || schema.Triggers || t.Schemas[destination].ForeignKeys != nil {
		schemas := map[string]adapters.Schema{}
		maps.Copy(schemas, t.Schemas)
		schemas[destination], t.Schemas = schema, schemas
	}
	if len(tables) > 0 {
		tables = maps.Clone(tables)
		maps.Copy(tables, t.Tables)
		t.Tables = tables
	}
	return t
}
