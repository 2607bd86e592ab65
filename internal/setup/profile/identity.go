package profile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/record"
	"unrecall/internal/setup/rules"
	"unrecall/internal/text/match"
)

// Email returns the column with a record's own e-mail address, or nil.
func (t *Table) Email() *Column {
	i := slices.IndexFunc(t.Columns, (*Column).ownEmail)
	if i < 0 {
		// Accept a column whose name the rules do not know, for example because it is not in
		// English.
		i = slices.IndexFunc(t.Columns, func(c *Column) bool {
			return c.Field() && len(c.Values) > 0 && c.Emails() && !c.List && c.Unread()
		})
	}
	if i < 0 {
		return nil
	}
	return t.Columns[i]
}

func (c *Column) ownEmail() bool {
	if c.Pattern != "" || len(c.Words) == 0 || !c.Emails() {
		return false
	}
	words := slices.DeleteFunc(slices.Clone(c.Words), func(w string) bool { return slices.Contains(c.Table.Noun(), w) || w == "contact" })
	role := rules.RoleOf(strings.Join(words, "_"))
	return (c.Parent == nil || !c.Parent.List && rules.RoleOf(c.Path) == rules.Self) &&
		(role == rules.Self || role == rules.Holder && !slices.Contains(words, "owner") || slices.Contains(words, "identifier"))
}

// Identity returns the fields with the name, addresses and phones of the person whom a row describes.
func (t *Table) Identity() config.Identity {
	id, byName := config.Identity{Name: t.name()}, rules.Identity(t.Bare(), t.Fields)
	email := t.Email()
	for _, c := range t.Columns {
		switch {
		case c.Pattern != "":
		case c == email, c.ownEmail():
			id.Email = append(id.Email, c.Path)
		case slices.Contains(byName.Phone, c.Path), c.Field() && c != t.ID() && c.phones() && !slices.ContainsFunc(c.Words, english):
			id.Phone = append(id.Phone, c.Path)
		}
	}
	return id
}

var personName = regexp.MustCompile(`^[\p{Lu}\p{Lo}][\pL\pM'’.-]*([ 　・][\pL\pM'’.-]+){0,3}$`)

// name returns the field with a person's full name, or the two fields with the given and family
// names.
func (t *Table) name() []string {
	if byName := rules.Identity(t.Bare(), t.Fields).Name; byName != nil {
		return byName
	}
	var run []*Column // adjacent columns whose values look like names
	for _, field := range t.Fields {
		if c := t.Column(field); c != nil && c.names() {
			run = append(run, c)
		} else if slices.ContainsFunc(run, (*Column).inAddress) {
			break
		} else if slices.ContainsFunc(t.Columns, (*Column).inAddress) {
			run = nil
		} else if run != nil {
			break
		}
	}
	at := max(0, slices.IndexFunc(run, (*Column).inAddress))
	if at > 1 {
		run, at = run[at:], 0
	}
	switch {
	case run == nil:
		return nil
	case len(run) > 1 && run[at].halfName() && (!run[0].Most(unspaced) || run[0].familyName() && run[1].halfName()): // the name is split over two columns
		if at == 1 { // an e-mail address usually contains the given name, so put that first
			return []string{run[1].Path, run[0].Path}
		}
		return []string{run[0].Path, run[1].Path}
	}
	return []string{run[at].Path}
}

// names reports whether the column's values look like people's names, and the column's own name
// does not suggest something else, such as "city".
func (c *Column) names() bool {
	return c.Field() && c.Most(personName.MatchString) && !c.Currencies() && 4*len(c.Values) > len(c.cells) &&
		(len(c.Words) == 0 || identifying.Any(c.Words) || !english(c.Words[len(c.Words)-1]))
}

func (c *Column) halfName() bool {
	return !c.Most(func(name string) bool { return strings.ContainsAny(name, " 　・") })
}

func unspaced(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.In(first, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana)
}

// familyName reports whether a column of names without spaces holds family names and not full
// names. One character is a Chinese or Korean family name. Two characters could be a Japanese
// family name or a full Chinese name, so the column's own name must then be one character, or the
// app Japanese.
func (c *Column) familyName() bool {
	atMost := func(n int) bool { return c.Most(func(name string) bool { return utf8.RuneCountInString(name) <= n }) }
	return atMost(1) || atMost(2) && (utf8.RuneCountInString(c.Path) == 1 || c.Table.japanese)
}

func (t *Table) hasKana() bool {
	return slices.ContainsFunc(t.Columns, func(c *Column) bool {
		return strings.ContainsFunc(c.Path+strings.Join(probes(c.Values), ""), func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana) })
	})
}

// inAddress reports whether the rows' e-mail addresses are made from this column's values, as
// ilsa@example.com is from "Ilsa Varnhagen".
func (c *Column) inAddress() bool {
	if !c.names() {
		return false
	}
	email := c.Table.Email()
	return email != nil && share(probes(c.Values), func(name string) bool {
		local, _, _ := strings.Cut(strings.ToLower(email.At(c.rows[name][0])), "@")
		return slices.ContainsFunc(strings.Fields(match.Fold(name)), func(word string) bool { return len(word) > 2 && strings.Contains(local, word) })
	}) >= 0.3
}

// Identifies reports whether a text is the id, login, name or e-mail address of a sampled person,
// or one word of those. Such a text must never be written into a config.
func (t *Table) Identifies(text string) bool {
	return t.People() && slices.ContainsFunc(t.Columns, func(c *Column) bool {
		return (c == t.ID() || c.Field() && (identifying.Any(c.Words) || c.Emails() || c.names())) &&
			slices.ContainsFunc(c.Values, func(value string) bool {
				return strings.EqualFold(value, text) || slices.Contains(strings.Fields(strings.ToLower(value)), strings.ToLower(text))
			})
	})
}

var (
	gone = rules.Get("gone")
	// placeholder matches an e-mail address that reaches nobody, such as noreply@example.com.
	placeholder = regexp.MustCompile(`(?i)^no-?reply@|[.@](invalid|localhost|local)$`)
	// sentinel matches an id that was set by hand, such as -1, 0 or the nil UUID.
	sentinel = regexp.MustCompile(`^(-\d+|[0-]+)$`)
)

// Ghosts returns the ids of the sampled rows that are placeholders, such as a "Deleted user" row.
func (t *Table) Ghosts() (ids []string) {
	email, id := t.Email(), t.ID()
	var unreachable []int
	for row := range t.Rows {
		if t.namedGone(func(c *Column) string { return c.At(row) }) {
			ids = append(ids, id.At(row))
		} else if email != nil && (email.At(row) == "" || placeholder.MatchString(email.At(row))) {
			unreachable = append(unreachable, row)
		}
	}
	// These tests work in any language. A row without a real e-mail address is a placeholder if its
	// id is unusual, or if it is the only such row and its address ends in .invalid.
	for _, row := range unreachable {
		odd := sentinel.MatchString(id.At(row)) || id.Tokens() && letters.MatchString(id.At(row))
		if len(unreachable) < t.Rows && odd || len(unreachable) == 1 && t.Rows > 2 && strings.HasSuffix(email.At(row), ".invalid") {
			ids = append(ids, id.At(row))
		}
	}
	return ids
}

// StandsIn reports whether a row could be a placeholder and not a real person: it is named like
// "Deleted user", or it lacks the name or contact details that most rows have.
func (t *Table) StandsIn(r *adapters.Record) bool {
	valueOf := func(c *Column) string {
		text, _ := record.Text(r, c.Path)
		return text
	}
	id := t.Identity()
	blank := func(paths []string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return valueOf(t.Column(path)) != "" })
	}
	email := t.Email()
	return t.namedGone(valueOf) || blank(id.Paths()) && !slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.login() && valueOf(c) != "" }) ||
		email != nil && (placeholder.MatchString(valueOf(email)) || blank(slices.Concat(id.Email, id.Phone)) && 2*len(email.cells) >= t.Rows)
}

// namedGone reports whether a row is named "Deleted user" or similar, and has no other name or real
// address. The second test is needed because a real customer may use the name "Ghost".
func (t *Table) namedGone(valueOf func(*Column) string) (ghost bool) {
	for _, c := range t.Columns {
		value := valueOf(c)
		if value == "" || !c.Field() || c != t.ID() && !identifying.Any(c.Words) && !c.Emails() && !c.names() {
			continue
		}
		local, _, _ := strings.Cut(value, "@")
		if words := rules.Words(local); rules.All(words, gone, anyUsers, businesses) {
			ghost = ghost || gone.Any(words)
		} else if c != t.ID() && !placeholder.MatchString(value) {
			return false
		}
	}
	return ghost
}
