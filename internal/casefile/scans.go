package casefile

import (
	"cmp"
	"context"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/plan/finding"

	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/text/echo"
)

// Scan is the reading of one range of one collection, in one search.
type Scan struct {
	ID                      int64
	Destination, Collection string
	// Reading grows each time that the search reads the collection again. Keys is how many keys it looks for in every field.
	Reading, Keys int
	Cursor
	Searched, Unreadable int
	// Tokens is true if it saw anything that could be another record's key.
	Tokens bool
	Done   bool
}

// Cursor is a scan's range and how far it has got. Both can hold keys, so they are sealed here and
// not sent as a heartbeat, which history would keep.
type Cursor struct {
	Range    []byte `json:"range"`
	Position []byte `json:"position"`
	// Links and Scopes are how many of each there were to follow when it was planned.
	Links  int `json:"links,omitempty"`
	Scopes int `json:"scopes,omitempty"`
	// Joined and Held are the same for what join rows hold, and for the records that only the subject's do.
	Joined int `json:"joined,omitempty"`
	Held   int `json:"held,omitempty"`
	// Common are the possible forms that it found too often, and Passed counts the records that it left out for that.
	Common []string `json:"common,omitempty"`
	Passed int      `json:"passed,omitempty"`
	// Originals is how many of the subject's texts it looks for copies of.
	Originals int `json:"originals,omitempty"`
}

// CopiesOnly reports whether the scan looks for nothing but copies. Its Reading is then minus its Originals.
func (s Scan) CopiesOnly() bool { return s.Reading < 0 }

// PlanScans adds scans to a search. A repeat adds none.
func (c *Case) PlanScans(ctx context.Context, search int, scans []Scan) error {
	p := query.PlanScansParams{CaseID: c.ID, Search: search}
	for _, s := range scans {
		cursor, err := c.seal(s.Cursor)
		if err != nil {
			return err
		}
		p.Destinations, p.Collections = append(p.Destinations, s.Destination), append(p.Collections, s.Collection)
		p.Seeds, p.Keys, p.Cursors = append(p.Seeds, s.Reading), append(p.Keys, s.Keys), append(p.Cursors, cursor)
	}
	return c.write(ctx, func(q *query.Queries) error { return q.PlanScans(ctx, p) })
}

// Scans returns a search's scans, in the order in which they were planned.
func (c *Case) Scans(ctx context.Context, search int) ([]Scan, error) {
	rows, err := c.file.q.Scans(ctx, query.ScansParams{CaseID: c.ID, Search: search})
	scans := column(rows, func(row query.Scan) Scan {
		s := Scan{
			ID: row.ID, Destination: row.Destination, Collection: row.Collection, Reading: row.Seeds, Keys: row.Keys,
			Searched: row.Searched, Unreadable: row.Unreadable, Tokens: row.Tokens, Done: row.Done,
		}
		err = cmp.Or(err, c.unseal(row.Place, &s.Cursor))
		return s
	})
	return scans, err
}

// SaveScans stores how far scans have got. Everything that they found up to there must be saved first.
func (c *Case) SaveScans(ctx context.Context, scans ...Scan) error {
	var p query.SaveScansParams
	for _, s := range scans {
		cursor, err := c.seal(s.Cursor)
		if err != nil {
			return err
		}
		p.Ids, p.Cursors, p.Searched = append(p.Ids, s.ID), append(p.Cursors, cursor), append(p.Searched, s.Searched)
		p.Unreadable, p.Tokens, p.Done = append(p.Unreadable, s.Unreadable), append(p.Tokens, s.Tokens), append(p.Done, s.Done)
	}
	return c.file.q.SaveScans(ctx, p)
}

// Hit is a record that a scan found.
type Hit struct {
	Item *plan.Item
	// Body is nil where no reviewer will need it.
	Body *Body
}

// SaveHits adds one collection's records to the manifest. A version that is there already keeps its
// number and its decision; if it was thought dealt with, and reopen is true, it is planned again.
func (c *Case) SaveHits(ctx context.Context, pass int, hits []Hit, reopen bool) error {
	if len(hits) == 0 {
		return nil
	}
	first := hits[0].Item
	p := query.SaveHitsParams{CaseID: c.ID, Pass: pass, Destination: first.Destination, Collection: first.Collection, Layer: string(first.Layer), Derived: int64(finding.Derived)}
	// What was not yet dealt with is planned again either way.
	if p.Reopen = names([]plan.State{plan.Changed}); reopen {
		p.Reopen = names(plan.Before(plan.Seen))
	}
	echoes := map[[2]keyring.Digest][]echo.Echo{}
	repeated := map[[2]keyring.Digest]bool{}
	for _, hit := range hits {
		it := hit.Item
		version := [2]keyring.Digest{it.Ref, it.Version}
		if len(it.Facts.Echoes) > 0 {
			echoes[version] = append(echoes[version], it.Facts.Echoes...)
		}
		if repeated[version] {
			continue
		}
		repeated[version] = true
		facts, err := c.sealFacts(it.Facts)
		if err != nil {
			return err
		}
		var body []byte
		if hit.Body != nil {
			if body, err = c.seal(hit.Body); err != nil {
				return err
			}
		}
		p.Refs, p.Versions = append(p.Refs, it.Ref), append(p.Versions, it.Version)
		p.Facts, p.Bodies = append(p.Facts, facts), append(p.Bodies, body)
		p.Matched = append(p.Matched, it.Facts.Certain || it.Facts.Owned || it.Facts.Refers || it.Facts.Scoped && len(it.Facts.Echoes) > 0)
	}
	return c.write(ctx, func(q *query.Queries) error {
		if err := q.SaveHits(ctx, p); err != nil || len(echoes) == 0 {
			return err
		}
		return c.addEchoes(ctx, q, echoes)
	})
}
