package find

import (
	"bytes"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/record"
	"unrecall/internal/setup/rules"
	"unrecall/internal/text/redact"
)

// Place is the position of a short id in a value, after a name that means a customer, as in "user_id": 42.
type Place struct {
	Start, End int
	// Holder is true if the id seems to be the value's owner. It is false for a reference, for one id in a
	// list, and for the owner of only a part of the value.
	Holder bool
	// Beside are the spans of the JSON values next to the id that describe the subject.
	Beside [][2]int
	// Shared is true if the JSON also involves another customer. Nested is true if the id is in an inner
	// object.
	Shared, Nested bool

	writer bool
}

// idNames are the field names after which a short id counts as a customer's id. They come from the app's
// config and schema.
type idNames struct {
	// owners holds the stems of owner fields and people tables, and parties those of reference fields. tables
	// holds the stems of all other tables: if there is an authors table, author_id means a row of it.
	owners, parties, tables map[string]bool
}

var writer, counterpart, quoted, handles = rules.Get("writer"), rules.Get("counterpart"), rules.Get("quoted"), rules.Get("handles")

func namesOf(m *datamap.Map) idNames {
	n := idNames{map[string]bool{"uid": true, "userid": true}, map[string]bool{}, map[string]bool{}}
	for _, c := range m.Config.Collections() {
		n.owners[rules.Stem(c.Name)] = n.owners[rules.Stem(c.Name)] || m.IsPeople(c)
		n.tables[rules.Stem(c.Name)] = !m.IsPeople(c)
		for _, p := range m.Layout(c, &adapters.Record{}).Parties {
			stem := rules.Stem(p.Path)
			switch {
			// Skip field names that do not say whose id they hold, such as a primary key called nr.
			case p.Where != nil || rules.RoleOf(p.Path) == rules.Self || m.Ties.Tables[c.Ref()] == p.Path && rules.RoleOf(p.Path) != rules.Holder:
			case p.Owner:
				n.owners[stem] = true
			case !vague.Has(stem):
				n.parties[stem] = true
			}
		}
	}
	delete(n.owners, "")
	return n
}

var vague = rules.Get("any_end")

func (n idNames) party(stem string) bool {
	return (n.parties[stem] || writer.Has(stem) || counterpart.Has(stem)) && !n.tables[stem]
}

// holds reports whether a field's name is that of an owner or a writer.
func (n idNames) holds(field string) bool {
	stem := rules.Stem(field)
	return n.owners[stem] || writer.Has(stem) && !n.tables[stem]
}

// withShortIDs returns the part of a field in which to look for short ids: JSON, a path, or text like a log
// line. It returns nil for prose, where 42 is only a number.
func withShortIDs(f *adapters.Field, value []byte) []byte {
	const shortestName = len("id")
	if len(value) == 0 || f.Kind == adapters.Scalar || f.Typed {
		return nil
	}
	if value[0] == '{' || value[0] == '[' {
		return value
	}
	letters, named := 0, false
	for i, b := range value {
		switch {
		case isLetter(b):
			letters++
			continue
		case b == ' ' && slices.ContainsFunc([]byte("/=:%[>"), func(sign byte) bool { return bytes.IndexByte(value[i:], sign) >= 0 }):
			return value
		case b == ' ' && (value[max(i-1, 0)] == ':' || value[max(i-1, 0)] == '='):
			return value
		case b == ' ' && named:
			return value[:i]
		case b == ' ':
			return nil
		}
		letters, named = 0, named || letters >= shortestName && (setsOff(b) || b == '%')
	}
	if !named {
		return nil
	}
	return value
}

// setsOff reports whether a character can separate a name from its value.
func setsOff(b byte) bool { return b == '/' || b == '_' || b == '-' || b == '=' || b == ':' }

// quotes are the characters that may surround a name or a value.
const quotes = "\\\"' \n\t"

// cutSign removes a name-value separator from the end of text, and returns it. It also knows URL escapes and
// Ruby's =>.
func cutSign(text []byte) (rest []byte, sign byte) {
	for _, spelled := range []struct {
		as   string
		sign byte
	}{{"=>", '='}, {"%2F", '/'}, {"%2f", '/'}, {"%3D", '='}, {"%3d", '='}} {
		if rest, has := bytes.CutSuffix(text, []byte(spelled.as)); has {
			return rest, spelled.sign
		}
	}
	if rest, has := bytes.CutSuffix(text, []byte(">")); has { // an XML tag, as in <user_id>42
		return rest, '='
	}
	if last := len(text) - 1; last >= 0 && setsOff(text[last]) {
		return text[:last], text[last]
	}
	return text, 0
}

// mayFollowName reports whether a text ends in a name-value separator, or inside a list.
func mayFollowName(text []byte) bool {
	text = bytes.TrimRight(text, quotes)
	_, sign := cutSign(text)
	return sign != 0 || bytes.HasSuffix(text, []byte("[")) || bytes.HasSuffix(text, []byte(","))
}

// nextShortID returns the next offset where id appears as a whole word after a name-value separator or in a
// list, or -1.
func nextShortID(value []byte, id string, from int) int {
	for from < len(value) {
		at := bytes.Index(value[from:], []byte(id))
		if at < 0 {
			break
		}
		at += from
		end := at + len(id)
		if from = at + 1; at == 0 || value[at-1]-'0' <= 9 || !mayFollowName(value[:at]) {
			continue
		}
		if end == len(value) || !isAlphanumeric(value[end]) && (value[end] != '.' || end+1 == len(value) || value[end+1]-'0' > 9) {
			return at
		}
	}
	return -1
}

func isAlphanumeric(b byte) bool { return b-'0' <= 9 || isLetter(b) }

func isLetter(b byte) bool { return b|0x20-'a' < 26 }

// mayHaveShortID is the sieve's quick test. It is true for every value in which ShortIDsIn would find an id.
func mayHaveShortID(value []byte, ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return nextShortID(value, id, 0) >= 0 })
}

// ShortIDsIn finds the subject's ids that are too short for the matcher in a field's value. An id counts only
// after the name of an owner field, people table or party: {"user_id": 42}, or users/42/avatar.png.
func (s *Subject) ShortIDsIn(c *config.Collection, r *adapters.Record, f *adapters.Field, value []byte) (places []Place) {
	if len(s.shortIDs) == 0 || c.Layer == config.Cache {
		return nil
	}
	value = withShortIDs(f, value)
	for _, id := range s.shortIDs {
		for at := nextShortID(value, id, 0); at >= 0; at = nextShortID(value, id, at+1) {
			inProse := value[0] != '{' && value[0] != '[' && bytes.IndexByte(value[:at], ' ') >= 0
			words, listed := nameBefore(value[:at], inProse)
			for i := range words {
				stem := strings.TrimSuffix(strings.Join(words[i:], ""), "s")
				owner := s.names.owners[stem]
				// Unless the name is an owner's, skip the weak forms: in /authors/42 and payee-42.png, 42 is often not a customer.
				if _, sign := cutSign(value[:at]); !owner && (!s.names.party(stem) || sign == '-' || sign == '_' || sign == '/' && writer.Has(stem)) {
					continue
				}
				// If a staff row also has id 42, treat assignee 42 as staff.
				staff := !owner && !writer.Has(stem) && handles.Any(words[i:])
				if whose := s.Whose(c, r, config.Selector{Path: stem + "_id"}, id); whose == datamap.Theirs || whose == datamap.Unsure && !staff {
					several := listed && (bytes.HasSuffix(bytes.TrimRight(value[:at], `\" `), []byte(",")) || !bytes.HasPrefix(bytes.TrimLeft(value[at+len(id):], `\" `), []byte("]")))
					wrote := writer.Has(stem) && !quoted.Any(words)
					holder := !several && (owner || wrote) && !redact.IsMember(value, [2]int{at, at + len(id)}) && rules.RoleOf(strings.Join(words, "_")) != rules.Referred
					places = append(places, Place{Start: at, End: at + len(id), Holder: holder, writer: wrote})
				}
				break
			}
		}
	}
	slices.SortFunc(places, func(a, b Place) int { return a.Start - b.Start })
	s.placeInJSON(value, places)
	return places
}

// nameBefore returns the words of the field name at the end of text, without "id". listed is true if a list
// starts after the name. In prose, only code-like syntax counts: `user_id: 42` does, but "for each user: 42"
// does not.
func nameBefore(text []byte, inProse bool) (words []string, listed bool) {
	const longest = 512
	joined := !bytes.HasSuffix(text, []byte(" "))
	text = bytes.TrimRight(text[max(len(text)-longest, 0):], quotes)
	if pair, has := bytes.CutSuffix(text, []byte(`_id",`)); has { // Rails binds a value as ["user_id", 42]
		return lastName(pair), false
	}
	if list := bytes.TrimRight(text, quotes+"0123456789,"); bytes.HasSuffix(list, []byte("[")) {
		text, listed = bytes.TrimRight(list[:len(list)-1], quotes), true
	}
	text, sign := cutSign(text)
	if sign == 0 {
		return nil, false
	}
	member := sign == '=' || sign == ':' && (bytes.HasSuffix(text, []byte(`"`)) || bytes.HasSuffix(text, []byte("'")))
	text = bytes.TrimRight(text, quotes)
	words = lastName(text)
	switch last := len(words) - 1; {
	case last < 0:
	case last == 0 && words[0] == "id":
		outer := text[:nameStart(text)]
		if named := lastName(bytes.TrimRight(outer, "( ")); len(named) > 0 { // as in User(id=42) and User ID: 42
			return named, false
		}
		return nameBefore(beforeObject(bytes.TrimRight(outer, quotes)), inProse) // as in {"user": {"id": 42}}
	case words[last] == "id" || words[last] == "ids":
		words = words[:last]
	case inProse && !member && sign != '/' && (sign != ':' || !joined), member && !listed && strings.HasSuffix(words[last], "s"), slices.Contains(words, "per"):
		// The number is not an id here, so return no name. For example, 42 in {"users": 42} is a count.
		return nil, false
	}
	return words, listed
}

// beforeObject removes the unfinished JSON object from the end of text, so that the object's own name comes
// last.
func beforeObject(text []byte) []byte {
	if !bytes.HasSuffix(text, []byte(",")) {
		return bytes.TrimSuffix(text, []byte("{"))
	}
	open := 1
	for i, b := range slices.Backward(text) {
		switch b {
		case '}':
			open++
		case '{':
			if open--; open == 0 {
				return text[:i]
			}
		}
	}
	return nil
}

func lastName(text []byte) []string { return rules.Words(string(text[nameStart(text):])) }

func nameStart(text []byte) int {
	start := len(text)
	for start > 0 && (isLetter(text[start-1]) || strings.IndexByte("_-.", text[start-1]) >= 0) {
		start--
	}
	if start >= 2 && text[start-2] == '%' { // skip the last character of a URL escape such as %2F
		start = min(start+1, len(text))
	}
	return start
}

// shortIDInside reports whether a record has one of the subject's short ids inside a value, and whether that
// id may be the record's owner.
func (s *Search) shortIDInside(r *adapters.Record) (has, holder bool) {
	for i := 0; i < len(r.Fields) && len(s.shortIDs) > 0; i++ {
		f := &r.Fields[i]
		has = has || f.Dynamic && len(s.ShortIDsIn(s.Collection, r, f, []byte(f.Name))) > 0
		if !mayHaveShortID(withShortIDs(f, f.Value), s.shortIDs) {
			continue
		}
		for _, place := range s.ShortIDsIn(s.Collection, r, f, record.Searched(r, f, s.Collection)) {
			has, holder = true, holder || place.Holder
		}
	}
	return has, holder
}
