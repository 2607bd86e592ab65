package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/redact"
)

// maxSeparator is the most bytes between two entries of a joined list. With a longer gap, the text is prose.
const maxSeparator = 16

// The reasons why Remove cannot remove a value.
var (
	ErrKey      = errors.New("is part of the key")
	ErrRequired = errors.New("cannot be null")
)

// Remove removes the unwanted values that a selector picks: an element from a list, an entry from a joined
// list, a member from JSON, or the whole field. A value that is not in a list is set to the replacement, if
// there is one. The record must be a clone. Errors hold no record content.
func Remove(r *adapters.Record, s config.Selector, unwanted func(string) bool, replacement string) error {
	present := func() bool { return slices.ContainsFunc(Select(r, []config.Selector{s}), unwanted) }
	if !present() {
		return nil
	}
	f, inner := Locate(r, s.Path)
	name := FieldName(f)
	if f.Fixed {
		return fmt.Errorf("%s %w", name, ErrKey)
	}
	isJSON := inner != "" || f.Kind == adapters.JSON || f.Value[0] == '[' && gjson.ValidBytes(f.Value)
	held := gjson.Result{Type: gjson.String, Str: string(f.Value)}
	if inner != "" {
		held = gjson.GetBytes(f.Value, inner)
	} else if isJSON {
		held = gjson.ParseBytes(f.Value)
	}
	if outer, below, ok := splitAtString(string(f.Value), inner); ok && !held.Exists() {
		return removeInString(f, outer, config.Selector{Path: adapters.FieldValue + "." + below, Pattern: s.Pattern}, unwanted, replacement)
	}
	if list, below, ok := splitAtList(string(f.Value), inner); ok && inner != "" && !held.Exists() {
		return removeInList(f, list, config.Selector{Path: adapters.FieldValue + "." + below, Pattern: s.Pattern}, unwanted, replacement)
	}
	var rest string
	if held.IsArray() {
		var kept []string
		for _, element := range held.Array() {
			if left := without(s, element.String(), unwanted, ""); left != "" || element.String() == "" {
				kept = append(kept, written(element, left))
			}
		}
		rest = "[" + strings.Join(kept, ",") + "]"
	} else if rest = without(s, held.String(), unwanted, replacement); rest != "" && isJSON {
		rest = written(held, rest)
	}
	var err error
	switch {
	case inner != "" && !held.Exists():
	case inner != "" && rest != "":
		f.Value, err = sjson.SetRawBytes(f.Value, inner, []byte(rest))
	case inner != "":
		f.Value, err = sjson.DeleteBytes(f.Value, inner)
	case rest != "":
		f.Value = []byte(rest)
	case f.Required:
		return fmt.Errorf("%s %w", name, ErrRequired)
	default:
		Drop(r, f.Name)
	}
	if err != nil || present() {
		return fmt.Errorf("it is inside an encoded value in %s", name)
	}
	return nil
}

// removeInString is Remove for JSON that is stored in a string at a path of the field.
func removeInString(f *adapters.Field, path string, s config.Selector, unwanted func(string) bool, replacement string) (err error) {
	inside := adapters.Record{Fields: []adapters.Field{{Name: adapters.FieldValue, Value: []byte(gjson.GetBytes(f.Value, path).Str), Required: true}}}
	if err = Remove(&inside, s, unwanted, replacement); err == nil {
		f.Value, err = sjson.SetBytes(f.Value, path, string(inside.Fields[0].Value))
	}
	if err != nil {
		return fmt.Errorf("it is inside an encoded value in %s", FieldName(f))
	}
	return nil
}

// removeInList is Remove for each element of a list inside a field.
func removeInList(f *adapters.Field, list gjson.Result, s config.Selector, unwanted func(string) bool, replacement string) error {
	var elements []string
	for _, element := range list.Array() {
		inside := adapters.Record{Fields: []adapters.Field{{Name: adapters.FieldValue, Value: []byte(element.Raw), Required: true}}}
		if Remove(&inside, s, unwanted, replacement) != nil {
			return fmt.Errorf("it is inside an encoded value in %s", FieldName(f))
		}
		elements = append(elements, string(inside.Fields[0].Value))
	}
	f.Value = slices.Concat(f.Value[:list.Index], []byte("["+strings.Join(elements, ",")+"]"), f.Value[list.Index+len(list.Raw):])
	return nil
}

// written encodes text as JSON, keeping the old value's type if possible.
func written(was gjson.Result, text string) string {
	switch {
	case text == was.String():
		return was.Raw
	case was.Type == gjson.JSON && gjson.Valid(text):
		return text
	case was.Type == gjson.Number && gjson.Valid(text) && gjson.Parse(text).Type == gjson.Number:
		return text
	}
	return string(decode.Quote(text))
}

// without returns what is left of one value, or "" if all of it is removed.
func without(s config.Selector, value string, unwanted func(string) bool, replacement string) string {
	if s.Pattern == nil {
		if unwanted(value) {
			return replacement
		}
		return value
	}
	matches := slices.DeleteFunc(s.Pattern.FindAllStringSubmatchIndex(value, -1), func(at []int) bool { return picked(value, at) == "" })
	if (len(matches) > 1 || replacement == "") && decode.IsJSON([]byte(value)) && gjson.Valid(value) {
		var spans [][2]int
		for _, at := range matches {
			if unwanted(picked(value, at)) {
				spans = append(spans, [2]int{at[2], at[3]})
			}
		}
		return string(redact.Spans([]byte(value), spans))
	}
	prose := strings.Contains(value, " ")
	// Work backwards, so that the offsets of earlier matches stay valid.
	for i := len(matches) - 1; i >= 0; i-- {
		at := matches[i]
		if !unwanted(picked(value, at)) {
			continue
		}
		from, to := at[0], at[1]
		switch {
		case len(matches) == 1 && replacement != "":
			return value[:at[2]] + replacement + value[at[3]:]
		case len(matches) == 1 && !prose:
			return ""
		case i+1 < len(matches) && matches[i+1][2]-at[3] <= maxSeparator:
			from, to = at[2], matches[i+1][2]
		case i > 0 && at[2]-matches[i-1][3] <= maxSeparator:
			from, to = matches[i-1][3], at[3]
		}
		value, matches = value[:from]+value[min(to, len(value)):], slices.Delete(matches, i, i+1)
		if i < len(matches) {
			matches[i][2] -= to - from
		}
	}
	return value
}

// Drop takes fields out of a record.
func Drop(r *adapters.Record, names ...string) {
	r.Fields = slices.DeleteFunc(r.Fields, func(f adapters.Field) bool { return slices.Contains(names, f.Name) })
}

// FieldName names a field for an error message. It hides a name that comes from the data and not from a schema, since
// that may be personal data.
func FieldName(f *adapters.Field) string {
	if f.Dynamic {
		return "a field"
	}
	return "the field " + f.Name
}
