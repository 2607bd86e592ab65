package people

import (
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/record"
	"unrecall/internal/text/match"
)

// KeyField returns the owner field that is a record's own key, or "" if the collection is not a people table.
// If the collection has `identity`, the field may be only a part of the key.
func KeyField(c *config.Collection, r *adapters.Record) string {
	key := record.OwnKey(r)
	for i, owner := range c.Owner {
		values := record.Select(r, c.Owner[i:i+1])
		if f := r.Field(owner.Path); f != nil && f.Fixed && len(values) == 1 && c.Layer != config.Cache &&
			(values[0] == key || i == 0 && len(c.Identity.Paths()) > 0 || owner.Path == adapters.FieldKey && strings.HasSuffix(key, values[0])) {
			return owner.Path
		}
	}
	return ""
}

// Row is a row of a people table.
type Row struct {
	Table datamap.Table `json:"table"`
	// Party has the row's id, name and addresses.
	match.Party
	// Made is true if the key only contains the id, as in profile:42. Any of that person's data could have
	// such a key.
	Made bool `json:"made,omitempty"`
	// Partial is true if its id is only a part of its key.
	Partial bool `json:"partial,omitempty"`
	// Email, Phone and Named are true if the row's e-mail, phone or name is the subject's. Through names
	// another field, such as referrer_email, that has the subject's address.
	Email   bool   `json:"by_email,omitempty"`
	Phone   bool   `json:"by_phone,omitempty"`
	Named   bool   `json:"by_name,omitempty"`
	Through string `json:"through,omitempty"`
	// Alike is true if the row's name shares a part with the subject's name.
	Alike bool `json:"alike,omitempty"`
}

// Reader reads the rows of people tables for one subject.
type Reader struct {
	subject        match.Party
	all, addresses *match.Matcher
}

// NewReader returns a Reader that matches rows against the subject alone, and ignores the subject's contacts.
func NewReader(subject match.Party) *Reader {
	subject.Contacts, subject.Conversations = nil, nil
	return &Reader{subject, match.New(subject, nil), match.New(match.Party{Emails: subject.Emails, Phones: subject.Phones}, nil)}
}

// Read returns a row if the record has one of the subject's ids, names or addresses, and otherwise nil.
func (rd *Reader) Read(c *config.Collection, keyField string, r *adapters.Record) *Row {
	at := slices.IndexFunc(c.Owner, func(s config.Selector) bool { return s.Path == keyField })
	ids := record.Select(r, c.Owner[at:at+1])
	if len(ids) != 1 || !rd.all.Owns(ids[0]) && !slices.ContainsFunc(r.Fields, func(f adapters.Field) bool { return rd.all.MayMention(f.Value) }) {
		return nil
	}
	row := &Row{Table: datamap.TableOf(c, r), Party: match.Party{ID: ids[0]}, Made: c.Owner[at].Pattern != nil}
	row.Partial = !row.Made && r.Key != row.ID && r.Field(adapters.FieldCollection) == nil
	id := datamap.Identity(c, r)
	datamap.EachValue(r, func(f *adapters.Field, path, value string) {
		value, path = strings.TrimSpace(value), strings.TrimPrefix(path, adapters.FieldValue+".")
		phone, theirs := slices.Contains(id.Phone, path), rd.addresses.Is(value)
		switch own := phone || slices.Contains(id.Email, path); {
		case !own && theirs:
			row.Through = record.FieldName(f)
		case !own:
		case (match.Party{Emails: []string{value}}).Validate() == nil:
			row.Emails, row.Email = append(row.Emails, value), row.Email || theirs
		case theirs || phone && (match.Party{Phones: []string{value}}).Validate() == nil:
			row.Phones, row.Phone = append(row.Phones, value), row.Phone || theirs
		}
	})
	for _, path := range id.Name {
		if part, _ := record.Text(r, path); path != keyField && !strings.Contains(part, "@") {
			row.Name = strings.TrimSpace(row.Name + " " + strings.TrimSpace(part))
		}
	}
	row.Named = row.Name != "" && slices.ContainsFunc(append([]string{rd.subject.Name}, rd.subject.Aliases...), func(name string) bool { return match.Same(name, row.Name) })
	row.Alike = row.Named || len(rd.all.Find(row.Name)) > 0
	return row
}

// fullName reports whether a name is specific enough not to occur by chance, unlike "admin" or "me".
func fullName(name string) bool {
	unspaced := strings.ContainsFunc(name, func(r rune) bool { return r >= '\u2e80' })
	return (len(strings.Fields(name)) > 1 || unspaced) && (match.Party{Name: name}).Validate() == nil
}

// whose decides whether a row that has one of the subject's ids is the subject.
func (row Row) whose(subject match.Party) datamap.Whose {
	switch {
	case row.Email || row.Phone || row.Named:
		return datamap.Theirs
	case len(row.Emails) > 0 && len(subject.Emails) > 0, fullName(row.Name) && subject.Name != "" && !row.Alike:
		return datamap.NotTheirs
	}
	return datamap.Unsure
}
