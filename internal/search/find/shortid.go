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

// Place is where a short id stands in a value, under a name for a customer.
type Place struct {
	Start, End int
	// Holder is true unless the name is that of a reference, or the id is one of a list, or holds only a part of the value.
	Holder bool
	// Beside are the values in JSON that tell of the subject by standing with the id.
	Beside [][2]int
	// Shared is true if another customer has a part in the JSON, and Nested if the id is in an inner object.
	Shared, Nested bool

	writer bool
}

// idNames are the names under which a short id counts: this app's own, and the rules for the members of schemaless JSON.
type idNames struct {
	// owners are the stems of the owner fields and the people tables, and parties those of the references.
	// Tables are those of the other tables, which a name means if it can.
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
			case p.Where != nil || rules.RoleOf(p.Path) == rules.Self || m.Ties.Tables[c.Ref()] == p.Path && rules.RoleOf(p.Path) != rules.Holder: // any table may call its key nr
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

// holds reports whether a field is named as an owner or a writer is.
func (n idNames) holds(field string) bool {
	stem := rules.Stem(field)
	return n.owners[stem] || writer.Has(stem) && !n.tables[stem]
}

// withShortIDs returns the part of a field in which a short id counts: JSON, a path, or a text that may have one, as a log's line does.
// In prose, 42 is only a number.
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

// setsOff reports whether a character can stand between a name and its value.
func setsOff(b byte) bool { return b == '/' || b == '_' || b == '-' || b == '=' || b == ':' }

// quotes is what may stand around a name or a value.
const quotes = "\\\"' \n\t"

// cutSign takes off the sign that a text ends in, if that can stand between a name and its value, in a URL or in Ruby too.
func cutSign(text []byte) (rest []byte, sign byte) {
	for _, spelled := range []struct {
		as   string
		sign byte
	}{{"=>", '='}, {"%2F", '/'}, {"%2f", '/'}, {"%3D", '='}, {"%3d", '='}} {
		if rest, has := bytes.CutSuffix(text, []byte(spelled.as)); has {
			return rest, spelled.sign
		}
	}
	if rest, has := bytes.CutSuffix(text, []byte(">")); has { // <user_id>42
		return rest, '='
	}
	if last := len(text) - 1; last >= 0 && setsOff(text[last]) {
		return text[:last], text[last]
	}
	return text, 0
}

// mayFollowName reports whether a text ends in such a sign, or inside a list.
func mayFollowName(text []byte) bool {
	text = bytes.TrimRight(text, quotes)
	_, sign := cutSign(text)
	return sign != 0 || bytes.HasSuffix(text, []byte("[")) || bytes.HasSuffix(text, []byte(","))
}

// nextShortID returns where an id next stands by itself, after something that could set it off from its name, or -1.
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

// mayHaveShortID is the sieve's test. It is true of every such part that hasShortID or ShortIDsIn finds one inside.
func mayHaveShortID(value []byte, ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return nextShortID(value, id, 0) >= 0 })
}

// ShortIDsIn returns the places in a field's value where an id of the subject's, too short for the matcher,
// follows the name of an owner field, a people table or a party: {"user_id": 42}, or users/42/avatar.png.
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
				// In /authors/42 and in payee-42.png, 42 is too often a thing's.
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

// nameBefore returns the words of the name that a text ends in, without their "id", and whether a list has begun since.
// In prose, only a program's way of writing counts: `user_id: 42` does, and "for each user: 42" does not.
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
	case inProse && !member && sign != '/' && (sign != ':' || !joined), member && !listed && strings.HasSuffix(words[last], "s"), slices.Contains(words, "per"): // {"users": 42} is a count
		return nil, false
	}
	return words, listed
}

// beforeObject takes off the open object that a text ends in, where a member could follow.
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
	if start >= 2 && text[start-2] == '%' { // the name follows an escape, whose last character is a letter
		start = min(start+1, len(text))
	}
	return start
}

// shortIDInside reports whether a record has such a place, and whether that may say whose the record is.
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
