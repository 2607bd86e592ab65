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

// Scan is the state of reading one range of one collection, in one search.
type Scan struct {
	ID                      int64
	Destination, Collection string
	// Reading counts how often this search has read the collection. Keys is the number of record keys that the scan looks for in every
	// field.
	Reading, Keys int
	Cursor
	Searched, Unreadable int
	// Tokens is true if the scan saw any text that could be another record's key.
	Tokens bool
	Done   bool
}

// Cursor is a scan's range and position. Both can contain record keys, so they are stored encrypted here, and not sent
// in a heartbeat, which Temporal's history would keep.
type Cursor struct {
	Range    []byte `json:"range"`
	Position []byte `json:"position"`
	// Links counts the links that the scan was given to follow, and Scopes the owners and conversations. If the case later knows more of
	// either, the collection is read again.
	Links  int `json:"links,omitempty"`
	Scopes int `json:"scopes,omitempty"`
	// Joined counts the keys found in the subject's join-table rows, and Held the records that only those rows refer to. As with Links, a
	// higher count later means that the collection is read again.
	Joined int `json:"joined,omitempty"`
	Held   int `json:"held,omitempty"`
	// Common are the name forms that matched too many records, such as a frequent first name. Passed counts the records
	// skipped for that reason.
	Common []string `json:"common,omitempty"`
	Passed int      `json:"passed,omitempty"`
	// Originals is how many of the subject's texts the scan looks for copies of.
	Originals int `json:"originals,omitempty"`
}

// CopiesOnly reports whether the scan looks only for copies. Such a scan has Reading set to minus Originals.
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

// SaveScans stores the scans' progress. The caller must first save everything that they found up to that point.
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

// SaveHits adds one collection's records to the manifest. A record version that is already there keeps its number and
// its decision. If reopen is true and that item was finished, it is planned again.
func (c *Case) SaveHits(ctx context.Context, pass int, hits []Hit, reopen bool) error {
	if len(hits) == 0 {
		return nil
	}
	first := hits[0].Item
	p := query.SaveHitsParams{CaseID: c.ID, Pass: pass, Destination: first.Destination, Collection: first.Collection, Layer: string(first.Layer), Derived: int64(finding.Derived)}
	// An item in the state Changed is planned again even if reopen is false.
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
