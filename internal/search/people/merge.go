package people

import (
	"cmp"
	"errors"
	"slices"

	"unrecall/internal/text/match"
)

// ErrAmbiguous is wrapped by the error of a lookup that could erase the wrong customer.
var ErrAmbiguous = errors.New("the subject is ambiguous")

// Named reports whether a party has this name or alias.
func Named(p match.Party, name string) bool {
	return name != "" && (match.Same(p.Name, name) || slices.ContainsFunc(p.Aliases, func(alias string) bool { return match.Same(alias, name) }))
}

// Merge adds the ids, names and addresses of more to p.
func Merge(p, more match.Party) match.Party {
	if ids := (match.Party{IDs: append(p.AllIDs(), more.AllIDs()...)}).AllIDs(); len(ids) > 0 {
		p.ID, p.IDs = ids[0], ids[1:]
	}
	p.Kind, p.Name = cmp.Or(p.Kind, more.Kind), cmp.Or(p.Name, more.Name)
	p.Aliases, p.Emails, p.Phones = union(p.Aliases, more.Aliases), union(p.Emails, more.Emails), union(p.Phones, more.Phones)
	if more.Name != "" && !Named(p, more.Name) {
		p.Aliases = append(p.Aliases, more.Name)
	}
	return p
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
