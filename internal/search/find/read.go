package find

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"unrecall/adapters"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

// maxOthers is how many other parties an item lists.
const maxOthers = 20

// read runs the matcher on each field, and merges the results into f.
func (s *Search) read(r *adapters.Record, f *plan.Facts) (unreadable bool) {
	c := s.Collection
	var entries []string
	listed := false
	for i := range r.Fields {
		field := &r.Fields[i]
		value := record.Searched(r, field, c)
		if value == nil && field.Value != nil {
			continue
		}
		if field.Dynamic && s.Matcher.MayMention([]byte(field.Name)) {
			addMatches(f, s.Matcher.Read([]byte(field.Name)))
			listed = listed || s.Matcher.Owns(field.Name)
		} else if field.Dynamic && len(entries) < maxOthers {
			entries = append(entries, field.Name)
		}
		if field.Kind == adapters.Scalar && !s.hasPhones() {
			continue
		}
		if field.Parts != nil {
			for part := range field.Parts {
				hit, opaque := s.Matcher.Screen(part)
				if unreadable = unreadable || opaque; hit && !f.Certain {
					addMatches(f, s.Matcher.Read(part))
				}
			}
			f.General = true // too large to examine, so assume that it has other content
			continue
		}
		if len(f.Others) >= maxOthers || len(entries) == maxOthers && listed { // the list is full, so only mentions matter now
			if hit, opaque := s.Matcher.Screen(value); !hit {
				unreadable = unreadable || opaque
				continue
			}
		}
		reading := redact.Read(s.Matcher, value)
		addMatches(f, reading.Reading)
		unreadable = unreadable || reading.Unreadable
		if field.Name == adapters.FieldLabels || field.Name == adapters.FieldType || field.Name == adapters.FieldCollection {
			continue // skip labels and types: SupportTicket only looks like a name
		}
		f.Others = union(f.Others, reading.Others)
		f.General, f.Unread = f.General || reading.General || reading.Unreadable, f.Unread || reading.Unread
	}
	if listed { // the subject is one key of a map, so the other keys are other people
		f.Others = union(f.Others, entries)
	}
	if len(f.Others) == 0 && len(f.Forms)+len(f.Matched) > 0 {
		f.Others = s.Members(r)
	}
	f.Others = f.Others[:min(len(f.Others), maxOthers)]
	f.General = f.General || f.Certain && s.sharedKey(r)
	return unreadable
}

// sharedKey reports whether a key-value record is a list, set or map that is not named after the subject and
// has members that do not mention the subject. Those members may belong to anyone.
func (s *Search) sharedKey(r *adapters.Record) bool {
	if key := r.Field(adapters.FieldKey); key == nil || s.Matcher.Mentions(key.Value) {
		return false
	}
	var listed, other bool
	if f := r.Field(adapters.FieldValue); f != nil && decode.IsJSON(f.Value) {
		whole := gjson.ParseBytes(f.Value)
		whole.ForEach(func(name, member gjson.Result) bool {
			mine := s.Matcher.Mentions([]byte(name.Str))
			listed = listed || whole.IsArray() || mine
			other = other || !mine && !s.Matcher.Mentions([]byte(member.Raw))
			return !listed || !other
		})
	}
	for i := 0; i < len(r.Fields) && (!listed || !other); i++ {
		if f := &r.Fields[i]; f.Dynamic {
			named := s.Matcher.Mentions([]byte(f.Name))
			mine := named || s.Matcher.Mentions(f.Value)
			listed, other = listed || named || mine && strings.Trim(f.Name, "0123456789") == "", other || !mine
		}
	}
	return listed && other
}

// Members returns up to maxOthers other ids from a value that is a list or map of ids like the subject's,
// such as a Redis set.
func (s *Subject) Members(r *adapters.Record) (others []string) {
	if f := r.Field(adapters.FieldValue); f != nil && decode.IsJSON(f.Value) {
		gjson.ParseBytes(f.Value).ForEach(func(name, element gjson.Result) bool {
			if id := cmp.Or(name.Str, element.Str); s.LikeAnID(id) && !s.Matcher.Owns(id) {
				others = append(others, strings.Clone(id))
			}
			return len(others) < maxOthers
		})
	}
	return others
}

// states reports whether a record would still say something about another party after being redacted as the
// subject's own.
func (s *Search) states(r *adapters.Record) bool {
	bare := record.WithoutTwins(s.Collection)
	for i := range r.Fields {
		f := &r.Fields[i]
		if f.Dynamic && s.LikeAnID(f.Name) && !s.Matcher.Owns(f.Name) ||
			record.Says(f) && redact.States(s.Matcher, record.Searched(r, f, bare)) {
			return true
		}
	}
	return false
}

func addMatches(f *plan.Facts, reading match.Reading) {
	f.Certain = f.Certain || reading.Certain
	f.Forms = union(f.Forms, reading.Forms)
	f.Matched = union(f.Matched, reading.Why)
}

func union(a, b []string) []string {
	for _, s := range b {
		if !slices.Contains(a, s) {
			a = append(a, s)
		}
	}
	return a
}
