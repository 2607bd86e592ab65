package casefile

import (
	"context"
	"slices"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/keyring"
	"unrecall/internal/text/echo"
)

// NoteCopies is the prefix of the notes for the search for copies: the subject's texts, and the copies found so far.
const NoteCopies = "copies/"

// EachNote visits the notes whose names start with prefix, one at a time, in the order of their names.
func EachNote[T any](ctx context.Context, c *Case, prefix string, visit func(T) error) error {
	names, err := c.file.q.NoteNames(ctx, query.NoteNamesParams{CaseID: c.ID, Prefix: prefix})
	for i := 0; i < len(names) && err == nil; i++ {
		var value T
		if err = c.Note(ctx, names[i], &value); err == nil {
			err = visit(value)
		}
	}
	return err
}

// DropNotes deletes the notes whose names start with prefix.
func (c *Case) DropNotes(ctx context.Context, prefix string) error {
	return c.file.q.DropNotes(ctx, query.DropNotesParams{CaseID: c.ID, Prefix: prefix})
}

// addEchoes merges new echoes (clauses that repeat what the subject said) into the ones that these items already have,
// since several steps find echoes separately.
func (c *Case) addEchoes(ctx context.Context, q *query.Queries, found map[[2]keyring.Digest][]echo.Echo) error {
	p := query.SaveEchoesParams{CaseID: c.ID}
	for item := range found {
		p.Refs, p.Versions = append(p.Refs, item[0]), append(p.Versions, item[1])
	}
	rows, err := q.Echoes(ctx, query.EchoesParams{CaseID: c.ID, Refs: p.Refs})
	if err != nil {
		return err
	}
	known := map[[2]keyring.Digest][]echo.Echo{}
	for _, row := range rows {
		var echoes []echo.Echo
		if err := c.unseal(row.Echoes, &echoes); err != nil {
			return err
		}
		known[[2]keyring.Digest{row.Ref, row.Version}] = echoes
	}
	for i := range p.Refs {
		item := [2]keyring.Digest{p.Refs[i], p.Versions[i]}
		sealed, err := c.seal(echo.Merge(slices.Concat(known[item], found[item])))
		if err != nil {
			return err
		}
		p.Echoes = append(p.Echoes, sealed)
	}
	return q.SaveEchoes(ctx, p)
}
