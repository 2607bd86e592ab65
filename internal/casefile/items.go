package casefile

import (
	"context"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/rewrite"
)

// Filter selects items. Its zero value takes them all.
type Filter struct {
	Destination, Collection string
	Layer                   config.Layer
	States                  []plan.State
	Numbers                 []int
	// Listed leaves out records that are only next to an item.
	Listed bool
	// Staying leaves out those that are to be deleted.
	Staying bool
	// ByRound, if set, takes those that became ready in or before that round.
	ByRound int
	// After and Limit page by item number.
	After, Limit int
}

// Body is what a reviewer is shown of a record.
type Body struct {
	// Record is the record without its vectors. It has no fields if it was too large to keep.
	Record adapters.Record `json:"record"`
	// Excerpt stands in for the fields of a large record.
	Excerpt string `json:"excerpt,omitempty"`
}

// sealedFacts carries the key as bytes, since a Redis key need not be UTF-8 and JSON would alter it.
type sealedFacts struct {
	plan.Facts
	Key []byte `json:"key"`
}

func (c *Case) sealFacts(f plan.Facts) ([]byte, error) { return c.seal(sealedFacts{f, []byte(f.Key)}) }

// Items returns the items that pass the filter, in order.
func (c *Case) Items(ctx context.Context, filter Filter) (items []*plan.Item, err error) {
	err = c.EachItem(ctx, filter, func(it *plan.Item) { items = append(items, it) })
	return items, err
}

// EachItem streams the items that pass the filter, in order.
func (c *Case) EachItem(ctx context.Context, filter Filter, visit func(*plan.Item)) error {
	return c.each(ctx, filter, "NULL::bytea", func(it *plan.Item, _ []byte) error {
		visit(it)
		return nil
	})
}

// EachBody is EachItem, with each item's record. The body is empty where none is kept.
func (c *Case) EachBody(ctx context.Context, filter Filter, visit func(*plan.Item, Body) error) error {
	return c.each(ctx, filter, "body", func(it *plan.Item, sealed []byte) error {
		var body Body
		if sealed != nil {
			if err := c.unseal(sealed, &body); err != nil {
				return err
			}
		}
		return visit(it, body)
	})
}

func (c *Case) each(ctx context.Context, f Filter, body string, visit func(*plan.Item, []byte) error) error {
	if !c.Sealed() {
		return ErrNoKey
	}
	rows, err := c.file.pool.Query(ctx, `SELECT n, destination, collection, layer, ref, version, expected, pass, seen,
			intended, reused, rebuilt, state, class, action, why, lead, parents, round,
			decision, decided_by, authenticated, accept_risk, empty, refusal, facts, `+body+`
		FROM items WHERE case_id = $1 AND n > $2
			AND ($3 = '' OR destination = $3) AND ($4 = '' OR collection = $4) AND ($5 = '' OR layer = $5)
			AND ($6::text[] IS NULL OR state = ANY($6)) AND ($7::int[] IS NULL OR n = ANY($7))
			AND (NOT $8 OR class <> '') AND ($9 = 0 OR round <= $9) AND (NOT $11 OR action <> 'delete')
		ORDER BY n LIMIT nullif($10, 0)`,
		c.ID, f.After, f.Destination, f.Collection, f.Layer, f.States, f.Numbers, f.Listed, f.ByRound, f.Limit, f.Staying)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var it plan.Item
		var sealed, body []byte
		err := rows.Scan(&it.N, &it.Destination, &it.Collection, (*string)(&it.Layer),
			(*[16]byte)(&it.Ref), (*[16]byte)(&it.Version), (*[16]byte)(&it.Expected), &it.Pass, &it.Seen,
			&it.Intended, &it.Reused, &it.Rebuilt, (*string)(&it.State), (*string)(&it.Class), (*string)(&it.Action),
			&it.Why, &it.Lead, &it.Parents, &it.Round,
			(*string)(&it.Decision), &it.DecidedBy, &it.Authenticated, &it.AcceptRisk, &it.Empty, &it.Refusal, &sealed, &body)
		if err != nil {
			return err
		}
		var facts sealedFacts
		if err := c.unseal(sealed, &facts); err != nil {
			return err
		}
		it.Facts = facts.Facts
		it.Facts.Key = string(facts.Key)
		if err := visit(&it, body); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Planned is an item with a new verdict or decision, and the state in which it was read.
type Planned struct {
	*plan.Item
	Was plan.State
	// Wording is a reviewer's own text, to store with the decision.
	Wording *rewrite.Wording
}

// planBatch bounds the size of one statement.
const planBatch = 5000

// SavePlan stores verdicts, decisions and holds, and a review's outcome, all or none. An item that
// a deletion has moved on in the meantime is left as it now is.
func (c *Case) SavePlan(ctx context.Context, items []Planned, holds []Hold, answer *Answer) error {
	return c.write(ctx, func(tx pgx.Tx) error {
		for start := 0; start < len(items); start += planBatch {
			if err := c.saveVerdicts(ctx, tx, items[start:min(start+planBatch, len(items))]); err != nil {
				return err
			}
		}
		if err := c.placeHolds(ctx, tx, holds); err != nil {
			return err
		}
		return c.answer(ctx, tx, answer)
	})
}

func (c *Case) saveVerdicts(ctx context.Context, tx pgx.Tx, items []Planned) error {
	var numbers [3][]int
	var texts [9][]string
	var flags [3][]bool
	var wordings [][]byte
	for _, it := range items {
		parents := make([]string, len(it.Parents))
		for i, n := range it.Parents {
			parents[i] = strconv.Itoa(n)
		}
		appendRow(numbers[:], it.N, it.Lead, it.Round)
		appendRow(texts[:], string(it.Was), string(it.State), string(it.Class), string(it.Action), strings.Join(it.Why, ","),
			strings.Join(parents, ","), string(it.Decision), it.DecidedBy, it.Refusal)
		appendRow(flags[:], it.Authenticated, it.AcceptRisk, it.Empty)
		var wording []byte
		if it.Wording != nil {
			var err error
			if wording, err = c.seal(it.Wording); err != nil {
				return err
			}
		}
		wordings = append(wordings, wording)
	}
	_, err := tx.Exec(ctx, `UPDATE items SET lead = u.lead, round = u.round, state = u.state, class = u.class, action = u.action,
			why = string_to_array(u.why, ','), parents = string_to_array(u.parents, ',')::int[],
			decision = u.decision, decided_by = u.decided_by, refusal = u.refusal,
			authenticated = u.authenticated, accept_risk = u.accept_risk, empty = u.empty,
			wording = CASE WHEN u.decision <> '' THEN coalesce(u.wording, items.wording) END
		FROM unnest($2::int[], $3::int[], $4::int[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[],
			$11::text[], $12::text[], $13::text[], $14::bool[], $15::bool[], $16::bool[], $17::bytea[])
			AS u(n, lead, round, was, state, class, action, why, parents, decision, decided_by, refusal, authenticated, accept_risk, empty, wording)
		WHERE case_id = $1 AND items.n = u.n AND items.n BETWEEN $18 AND $19 AND items.state = u.was`,
		c.ID, numbers[0], numbers[1], numbers[2], texts[0], texts[1], texts[2], texts[3], texts[4], texts[5], texts[6], texts[7], texts[8],
		flags[0], flags[1], flags[2], wordings, items[0].N, items[len(items)-1].N)
	return err
}

// appendRow adds one value to each column.
func appendRow[T any](columns [][]T, row ...T) {
	for i, value := range row {
		columns[i] = append(columns[i], value)
	}
}

// Wording returns the reviewer's own text for an item, or nil.
func (c *Case) Wording(ctx context.Context, n int) (*rewrite.Wording, error) {
	var sealed []byte
	if err := c.file.pool.QueryRow(ctx, `SELECT wording FROM items WHERE case_id = $1 AND n = $2`, c.ID, n).Scan(&sealed); err != nil || sealed == nil {
		return nil, err
	}
	var wording rewrite.Wording
	return &wording, c.unseal(sealed, &wording)
}

// InManifest returns those of these records that are in the case's manifest.
func (c *Case) InManifest(ctx context.Context, refs []keyring.Digest) (map[keyring.Digest]bool, error) {
	return c.file.refs(ctx, `SELECT ref FROM items WHERE ref = ANY($1) AND case_id || '' = $2`, uuids(refs), c.ID) // see SaveHits
}

// Deleting returns those of these records that any case has deleted, or begun to.
func (f *File) Deleting(ctx context.Context, refs []keyring.Digest) (map[keyring.Digest]bool, error) {
	return f.refs(ctx, `SELECT ref FROM items WHERE ref = ANY($1) AND intended AND action = 'delete'`, uuids(refs))
}

func (f *File) refs(ctx context.Context, query string, args ...any) (map[keyring.Digest]bool, error) {
	rows, _ := f.pool.Query(ctx, query, args...)
	set := map[keyring.Digest]bool{}
	var ref [16]byte
	_, err := pgx.ForEachRow(rows, []any{&ref}, func() error {
		set[ref] = true
		return nil
	})
	return set, err
}
