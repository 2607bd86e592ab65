package members

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"unrecall/adapters"
)

// smallestRange is the smallest number of members in one range of a parallel scan.
const smallestRange = 8

// pair encodes two strings as one. A range is a pair of the first member's name and the name to stop before, where ""
// means no limit. A scan position is a pair of a member's name and the position inside that member.
func pair(a, b string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(a)) + "." + base64.RawURLEncoding.EncodeToString([]byte(b))
}

func unpair(text string) (a, b string, err error) {
	a, b, _ = strings.Cut(text, ".")
	first, errFirst := base64.RawURLEncoding.DecodeString(a)
	second, errSecond := base64.RawURLEncoding.DecodeString(b)
	if err = errors.Join(errFirst, errSecond); err != nil || text != "" && !strings.Contains(text, ".") {
		return "", "", adapters.Faultf(adapters.Failed, err, "the range or position is not one that this store gave; start the scan again")
	}
	return string(first), string(second), nil
}

// Split divides the members into ranges of names, so that a member that is created later also falls into a range.
func (s *store) Split(ctx context.Context, collection string, n int) ([]string, error) {
	if s.plain(collection) {
		return s.Source.Split(ctx, collection, n)
	}
	existing, err := s.members(ctx, collection)
	if err != nil {
		return nil, err
	}
	var ranges []string
	from := ""
	for i, n := 1, min(n, len(existing)/smallestRange); i < n; i++ {
		to := existing[len(existing)*i/n]
		ranges, from = append(ranges, pair(from, to)), to
	}
	return append(ranges, pair(from, "")), nil
}

// Scan streams one member after another. It then lists the members again, to catch any that was renamed during the
// scan.
func (s *store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	if s.plain(collection) {
		return s.Source.Scan(ctx, collection, scan)
	}
	from, to, err := unpair(scan.Range)
	if err != nil {
		return err
	}
	at, resume, err := unpair(scan.Resume)
	if err != nil {
		return err
	}
	ctx, release := s.hold(ctx)
	defer release()
	seen := map[string]bool{}
	for pass := range 2 {
		existing, err := s.members(ctx, collection)
		if err != nil {
			return err
		}
		for _, name := range existing {
			if seen[name] || name < from || to != "" && name >= to {
				continue
			}
			own := adapters.Scan{Owners: scan.Owners, Having: scan.Having, Visit: scan.Visit}
			if seen[name] = true; pass == 0 && name < at {
				continue
			} else if name == at {
				own.Resume = resume
			}
			if scan.Checkpoint != nil {
				own.Checkpoint = func(position string) error { return scan.Checkpoint(pair(name, position)) }
				if err := own.Checkpoint(own.Resume); err != nil {
					return err
				}
			}
			if err := s.scanMember(ctx, member{collection, name}, own); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *store) scanMember(ctx context.Context, m member, scan adapters.Scan) error {
	var stopped error
	var fields []adapters.Field
	own := scan
	own.Visit = func(r *adapters.Record) error {
		view := m.record(r, fields)
		fields, stopped = view.Fields, scan.Visit(view)
		return stopped
	}
	if scan.Checkpoint != nil {
		own.Checkpoint = func(position string) error {
			stopped = scan.Checkpoint(position)
			return stopped
		}
	}
	err := s.Source.Scan(ctx, m.name, own)
	if err == nil || stopped != nil {
		return cmp.Or(stopped, err)
	}
	// Ignore the error if the app dropped this member (a table that the pattern matches) during the scan. Stores report that in many ways,
	// so list the members again to find out.
	if existing, lookUp := s.members(ctx, m.collection); lookUp == nil && !slices.Contains(existing, m.name) {
		return nil
	}
	return m.fault(err)
}
