package engine

import (
	"context"
	"errors"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
	"unrecall/internal/record"
)

const (
	noteUnmapped = "unmapped"
	// maxTried is how many values of a field are looked up in the people tables before we conclude that it holds no
	// person's id.
	maxTried = 500
)

// checkNames fails if the config names a field that a table lacks, since the case would miss what that field leads to.
func checkNames(d *config.Destination, catalog []adapters.Listing) error {
	if d.Driver().Shape != adapters.Tables {
		return nil
	}
	listing := datamap.Listings(d, catalog)
	for _, c := range d.Collections {
		if missing := datamap.Check(c, listing); len(missing) > 0 {
			return adapters.Faultf(adapters.Missing, nil, "line %d of the config: `%s` of %s names %s, which its table does not have; correct it",
				d.Lines[c.Name], missing[0].Setting, c.Name, strings.Join(missing[0].Fields, " and "))
		}
	}
	return nil
}

// unnamedFiles checks the file collections whose owners are known only through database rows. It reports a gap in the
// config for each collection that has a file which no row refers to.
func (e *Engine) unnamedFiles(ctx context.Context, d *config.Destination) (gaps []datamap.Gap, err error) {
	for _, c := range d.Collections {
		if d.Driver().KeyOf == nil || len(c.Sources) == 0 || len(c.Owner) > 0 || c.Shared {
			continue
		}
		named, seed := map[uint64]bool{}, maphash.MakeSeed()
		for _, source := range c.Sources {
			err := e.Stores.Get(source.Of.Destination).Scan(ctx, source.Of.Name, adapters.Scan{Visit: func(r *adapters.Record) error {
				for _, key := range record.KnownBy(r, source) {
					named[maphash.String(seed, source.Tag+key)] = true
				}
				return nil
			}})
			if fault, ok := errors.AsType[*adapters.Fault](err); ok {
				return nil, adapters.Faultf(fault.Code, err, "the rows that name its files cannot be read in %s: %s", source.Of.Destination, fault.Hint)
			} else if err != nil {
				return nil, err
			}
		}
		err := e.Stores.Get(d.Name).Scan(ctx, c.Name, adapters.Scan{Visit: func(r *adapters.Record) error {
			if strings.HasSuffix(r.Key, "/") || slices.ContainsFunc(record.Sources(r, c), func(key string) bool { return named[maphash.String(seed, key)] }) {
				return nil
			}
			return errEnough
		}})
		if errors.Is(err, errEnough) {
			gaps = append(gaps, *datamap.Unnamed(c))
		} else if err != nil {
			return nil, err
		}
	}
	return gaps, nil
}

// noteGaps saves a warning for the receipt about each gap in the config. A gap is something that the config leaves
// unmapped, such as a field that seems to hold customers' ids.
func (m *manifest) noteGaps(ctx context.Context) error {
	if m.parts.Of == "" {
		return nil
	}
	var gaps []datamap.Gap
	for _, d := range m.Config.Destinations {
		gaps = append(gaps, m.wanted.Gaps(d)...)
	}
	// A gap can be found both in the store's schema and in a record. Keep the one from the record, which has more detail.
	gaps = append(slices.DeleteFunc(gaps, func(g datamap.Gap) bool { return slices.ContainsFunc(m.gaps, g.Same) }), m.gaps...)
	var before []erasure.Exception
	if err := m.file.Note(ctx, noteUnmapped, &before); err != nil {
		return err
	}
	// A path inside a JSON value comes from the data, so it may name a customer.
	now := receipt.Unmapped(gaps, func(field string) bool { return m.personalAmong(m.directory.get(), field) })
	if slices.Equal(now, before) {
		return nil
	}
	return m.file.SetNote(ctx, noteUnmapped, now)
}

// lookUpPeople checks whether values in unmapped fields are keys in a people table. A UUID's form alone does not show
// that it is a person's id.
func (sc *scanner) lookUpPeople(ctx context.Context) error {
	if len(sc.Ties.Tables) == 0 {
		return nil
	}
	fields := map[string]string{} // the field in which each value was seen
	for _, r := range sc.unread {
		sc.Candidates(r, func(field, value string) {
			if _, known := sc.Persons[value]; !known && fields[value] == "" && sc.tried[field] < maxTried {
				fields[value] = field
				sc.tried[field]++
			}
		})
	}
	for value := range fields {
		sc.Persons[value] = false
	}
	for _, c := range sc.Config.Collections() {
		if len(fields) == 0 || !sc.IsPeople(c) || strings.Contains(c.Name, "*") || slices.Contains(sc.in.Skipped, c.Destination) {
			continue
		}
		rows, err := sc.open.readKeys(ctx, c, slices.Collect(maps.Keys(fields)))
		if err != nil {
			return err
		}
		for key := range rows {
			sc.Persons[key], sc.tried[fields[key]] = true, math.MinInt
		}
	}
	return nil
}
