// Package members presents all the tables or classes that match a pattern, such as chat_*, as one collection. Each of
// them is called a member. The package may depend on package adapters and its shared helpers.
//
// A member's name can contain a customer's id, so it is treated as data: it is part of a record's key, it is the field
// $collection, and it is removed from faults and reasons. Members are looked up at each scan.
package members

import (
	"context"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
)

// Source is a store whose methods accept a member's name, such as chat_42, in place of a collection's name.
type Source interface {
	adapters.Store
	// Names returns every name that a pattern could match.
	Names(ctx context.Context) ([]string, error)
}

// holder is a Source that can reuse resources across several calls, if those calls use the context that Hold returns.
type holder interface {
	Hold(ctx context.Context) (held context.Context, release func())
}

// Opener is adapters.Opener for a store whose collections may be patterns.
func Opener[S Source](open func(adapters.Options) (S, error), list func(adapters.Options) names.List) func(adapters.Options) (adapters.Store, error) {
	return func(o adapters.Options) (adapters.Store, error) {
		source, err := open(o)
		if err != nil {
			return nil, err
		}
		return Wrap(source, list(o)), nil
	}
}

// Wrap adds support for patterns to a source. If the list has no pattern, it returns the source itself. The wrapper is
// a Nearest only if the source is. It always has the other optional interfaces, which do nothing or refuse if the
// source lacks them.
func Wrap(source Source, list names.List) adapters.Store {
	if !list.HasPattern() {
		return source
	}
	s := &store{Source: source, list: list}
	if index, ok := source.(adapters.Nearest); ok {
		return searchable{s, index}
	}
	return s
}

type store struct {
	Source
	list names.List
}

// plain reports whether a collection's name can be passed straight to the source. That is false for a pattern, and for
// a name that an earlier pattern already matches.
func (s *store) plain(collection string) bool {
	e, _ := s.list.Find(collection)
	return !names.IsPattern(collection) && e.Pattern == ""
}

func (s *store) listed(collection string) error {
	if !s.list.Has(collection) {
		return adapters.Faultf(adapters.Missing, nil, "the collection is not among the destination's; list it")
	}
	return nil
}

// members returns a collection's members as they are now, in order.
func (s *store) members(ctx context.Context, collection string) ([]string, error) {
	if err := s.listed(collection); err != nil {
		return nil, err
	}
	existing, err := s.Names(ctx)
	return s.list.Members(collection, existing), err
}

func (s *store) hold(ctx context.Context) (context.Context, func()) {
	if h, ok := s.Source.(holder); ok {
		return h.Hold(ctx)
	}
	return ctx, func() {}
}

// member is one table or class of a collection.
type member struct{ collection, name string }

// itself is true if the member's name equals the collection's name. Keys and records then pass through unchanged.
func (m member) itself() bool { return m.name == m.collection }

func (m member) key(own string) string {
	if m.itself() {
		return own
	}
	return adapters.MemberKey(m.name, own)
}

// record adds the member's name to a record's key, and as the field $collection. It reuses the slice fields as a
// buffer.
func (m member) record(r *adapters.Record, fields []adapters.Field) *adapters.Record {
	if m.itself() {
		return r
	}
	view := *r
	view.Key = m.key(r.Key)
	view.Fields = append(append(fields[:0], adapters.Field{Name: adapters.FieldCollection, Value: []byte(m.name), Required: true, Fixed: true}), r.Fields...)
	return &view
}

func (m member) guard(guard adapters.Guard) adapters.Guard {
	return func(r *adapters.Record) bool { return guard(m.record(r, nil)) }
}

// mask replaces the member's name with the pattern in a message, such as chat_42 with chat_*. It skips a match inside a
// longer word.
func (m member) mask(text string) string {
	if m.itself() || !strings.Contains(text, m.name) {
		return text
	}
	var masked strings.Builder
	for {
		before, after, found := strings.Cut(text, m.name)
		if masked.WriteString(before); !found {
			return masked.String()
		}
		last, _ := utf8.DecodeLastRuneInString(before)
		if next, _ := utf8.DecodeRuneInString(after); unicode.IsLetter(last) || unicode.IsLetter(next) {
			masked.WriteString(m.name)
		} else {
			masked.WriteString(m.collection)
		}
		text = after
	}
}

func (m member) fault(err error) error {
	if f, ok := errors.AsType[*adapters.Fault](err); ok && !m.itself() {
		masked := *f
		masked.Hint = m.mask(f.Hint)
		return &masked
	}
	return err
}

// Mask replaces a member's name with its pattern in a fault. A source uses it in Catalog.
func Mask(err error, list names.List, name string) error {
	return member{list.Label(name), name}.fault(err)
}
