package casefile

import (
	"context"

	"unrecall/adapters"
	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/keyring"
	"unrecall/internal/search/find"
)

// Turn is one record of a conversation that the subject took part in. Echoes must be found in conversation order, but
// stores return records in any order, so turns are saved until the search has them all.
type Turn struct {
	Ref, Version keyring.Digest
	find.Turn
	Record adapters.Record
}

// sealedRecord carries the key as bytes, as sealedFacts does.
type sealedRecord struct {
	Record adapters.Record `json:"record"`
	Key    []byte          `json:"key"`
}

// SaveTurns adds turns, or the new versions of known ones. No record may be among them twice.
func (c *Case) SaveTurns(ctx context.Context, turns []Turn) error {
	if len(turns) == 0 {
		return nil
	}
	p := query.SaveTurnsParams{CaseID: c.ID}
	for _, t := range turns {
		heading, err := c.seal(t.Turn)
		if err != nil {
			return err
		}
		record, err := c.seal(sealedRecord{t.Record, []byte(t.Record.Key)})
		if err != nil {
			return err
		}
		p.Refs, p.Versions, p.Headings, p.Records = append(p.Refs, t.Ref), append(p.Versions, t.Version), append(p.Headings, heading), append(p.Records, record)
	}
	return c.write(ctx, func(q *query.Queries) error { return q.SaveTurns(ctx, p) })
}

// HasFreshTurns reports whether any message of a conversation has yet to be checked for echoes of what the subject said.
func (c *Case) HasFreshTurns(ctx context.Context) (bool, error) {
	return c.file.q.HasFreshTurns(ctx, c.ID)
}

// EachTurn streams the turns without their records, in no useful order.
func (c *Case) EachTurn(ctx context.Context, visit func(ref keyring.Digest, t find.Turn, fresh bool)) error {
	for page := (query.HeadingsParams{CaseID: c.ID, Most: itemsPage}); ; {
		rows, err := c.file.q.Headings(ctx, page)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, row := range rows {
			var t find.Turn
			if err := c.unseal(row.Heading, &t); err != nil {
				return err
			}
			visit(row.Ref, t, row.Fresh)
			page.After = row.Ref
		}
	}
}

// TurnRecords returns the records of these turns.
func (c *Case) TurnRecords(ctx context.Context, refs []keyring.Digest) (map[keyring.Digest]*adapters.Record, error) {
	rows, err := c.file.q.Turns(ctx, query.TurnsParams{CaseID: c.ID, Refs: refs})
	records := map[keyring.Digest]*adapters.Record{}
	for _, row := range rows {
		var sealed sealedRecord
		if err := c.unseal(row.Record, &sealed); err != nil {
			return nil, err
		}
		sealed.Record.Key, records[row.Ref] = string(sealed.Key), &sealed.Record
	}
	return records, err
}

// TurnsRead marks every message of the case's conversations as checked for echoes of what the subject said.
func (c *Case) TurnsRead(ctx context.Context) error { return c.file.q.TurnsRead(ctx, c.ID) }
