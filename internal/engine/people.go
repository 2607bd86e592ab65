package engine

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/search/find"
	"unrecall/internal/search/people"
	"unrecall/internal/search/share"
	"unrecall/internal/stores"
	"unrecall/internal/text/match"
)

const (
	notePeople = "people/"
	// maxAlike limits how many rows are kept from one people table whose name is only similar to the subject's.
	maxAlike = 1000
)

// mayBePeople reports whether the config allows a collection to be a people table, which has one record per person,
// such as users.
func (e *Engine) mayBePeople(c *config.Collection) bool {
	tables := e.Config.Destination(c.Destination).Driver().Shape.Primary()
	return c.Layer != config.Cache && slices.ContainsFunc(c.Owner, func(s config.Selector) bool { return tables || s.Path == adapters.FieldKey })
}

func (e *Engine) peopleResolvers() (resolvers []Resolver) {
	for _, d := range e.Config.Destinations {
		if slices.ContainsFunc(d.Collections, e.mayBePeople) {
			resolvers = append(resolvers, Resolver{Destination: d.Name, People: true})
		}
	}
	if len(resolvers) > 1 {
		resolvers = append(resolvers, Resolver{People: true})
	}
	return resolvers
}

// ResolveIDs reads a destination's people tables for rows that may be the subject's. It is called once for each
// such destination. At the end it fills in the subject's id and details from all those rows, and refuses if they match two people.
func (e *Engine) ResolveIDs(ctx context.Context, step Step) error {
	if step.Destination != "" {
		if err := e.readPeople(ctx, step); err != nil || len(e.peopleResolvers()) > 1 {
			return err
		}
	}
	o, err := e.open(ctx, step.Case)
	if err != nil {
		return err
	}
	var rows []people.Row
	for _, d := range e.Config.Destinations {
		var more []people.Row
		if err := o.file.Note(ctx, notePeople+d.Name, &more); err != nil {
			return err
		}
		rows = append(rows, more...)
	}
	if len(rows) == 0 {
		return nil
	}
	customers, err := o.customers(ctx, nil)
	if err != nil {
		return err
	}
	return o.file.ChangeParties(ctx, func(p *casefile.Parties) error {
		choice, err := people.Choose(p.Subject, len(o.request.Subject.AllIDs()) > 0, p.Ties, rows)
		if err != nil {
			return Refusal{err}
		}
		p.Subject, p.Ties, p.Guess = choice.Subject, choice.Ties, cmp.Or(p.Guess, choice.Guess)
		var others []match.Party
		p.Subject, others = customers.ResolveByID(p.Subject) // the directory may know the subject only by the id just found
		p.Others = withOthers(p.Others, others)
		return nil
	})
}

func (e *Engine) readPeople(ctx context.Context, step Step) error {
	o, err := e.openAt(ctx, step)
	if err != nil {
		return err
	}
	d := e.Config.Destination(step.Destination)
	ties, err := o.learnTies(ctx, d)
	if err != nil {
		return err
	}
	rows, err := o.peopleRows(ctx, d, ties, o.named)
	// If an id is only part of a row's key, another tenant may use the same id, so search again for all rows with that
	// id.
	more := o.Party
	for _, row := range rows {
		if row.Partial {
			more = people.Merge(more, match.Party{ID: row.ID})
		}
	}
	if err == nil && len(more.AllIDs()) > len(o.Party.AllIDs()) {
		rows, err = o.peopleRows(ctx, d, ties, find.NewSubject(o.Config, more, nil, ties))
	}
	if err != nil || len(rows) == 0 {
		return err
	}
	return o.file.SetNote(ctx, notePeople+d.Name, rows)
}

// readTies reads a destination's current foreign keys and people tables, and adds them to the known ties.
func (e *Engine) readTies(ctx context.Context, d *config.Destination, known datamap.Ties) (ties datamap.Ties, err error) {
	store := e.Stores.Get(d.Name)
	var schema adapters.Schema
	if relational, ok := store.(adapters.Relational); ok {
		if schema, err = relational.Schema(ctx); err != nil {
			return known, err
		}
	}
	var catalog []adapters.Listing
	if manyTables(d) {
		if catalog, err = store.Catalog(ctx); err != nil {
			return known, err
		}
	}
	tables, listings := map[string]string{}, tablesOf(d, catalog)
	for _, c := range d.Collections {
		if !e.mayBePeople(c) || known.Tables[c.Ref()] != "" || !mayOwnItself(c, listings[c.Name]) {
			continue
		}
		sample, err := stores.Sample(ctx, store, c.Name, 1)
		if err != nil {
			return known, err
		}
		if len(sample) > 0 && people.KeyField(c, &sample[0]) != "" {
			tables[c.Ref()] = people.KeyField(c, &sample[0])
		}
	}
	return known.Learn(d.Name, schema, tables), nil
}

// learnTies calls readTies, and stores anything new in the case.
func (o *open) learnTies(ctx context.Context, d *config.Destination) (ties datamap.Ties, err error) {
	err = o.withSlot(ctx, d.Name, func() (err error) {
		ties, err = o.readTies(ctx, d, o.parties.Ties)
		return err
	})
	if err != nil || reflect.DeepEqual(ties, o.parties.Ties) {
		return ties, err
	}
	err = o.file.ChangeParties(ctx, func(p *casefile.Parties) error {
		p.Ties = p.Ties.Learn(d.Name, ties.Schemas[d.Name], ties.Tables)
		ties = p.Ties
		return nil
	})
	return ties, err
}

// peopleRows returns the rows of a destination's people tables that match the subject's id, name, e-mail or phone.
func (o *open) peopleRows(ctx context.Context, d *config.Destination, ties datamap.Ties, wanted *find.Subject) (rows []people.Row, err error) {
	reader := people.NewReader(wanted.Party)
	for _, c := range d.Collections {
		keyField, alike, seen := ties.Tables[c.Ref()], 0, map[string]bool{}
		if keyField == "" || !slices.ContainsFunc(c.Owner, func(s config.Selector) bool { return s.Path == keyField }) {
			continue
		}
		scan := share.Scan{Case: o.file.ID, Search: wanted.In(c, o.file.Digests), Visit: func(r *adapters.Record, _ int) error {
			row := reader.Read(c, keyField, r)
			if row == nil || seen[r.Key] { // a scan may repeat a record
				return nil
			}
			if seen[r.Key] = true; row.Email || row.Phone || row.Named || row.Through != "" || wanted.Matcher.Owns(row.ID) {
				rows = append(rows, *row)
			} else if row.Alike && alike < maxAlike {
				rows, alike = append(rows, *row), alike+1
			}
			return nil
		}}
		if c.OwnerOnly {
			scan.Owners = o.Party.AllIDs()
		}
		if err := o.hub.Scan(ctx, o.Stores, scan); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// rereadPeople notes who else in a destination's people tables has the subject's id or name.
func (o *open) rereadPeople(ctx context.Context, d *config.Destination) error {
	ties, err := o.learnTies(ctx, d)
	if err != nil || len(o.Party.AllIDs()) == 0 {
		return err
	}
	rows, err := o.peopleRows(ctx, d, ties, o.wanted)
	if err != nil {
		return err
	}
	if len(people.Judge(o.Party, ties, rows).Claims) > len(ties.Claims) {
		err = o.file.ChangeParties(ctx, func(p *casefile.Parties) error {
			p.Ties = people.Judge(o.Party, p.Ties, rows)
			ties = p.Ties
			return nil
		})
	}
	if err != nil {
		return err
	}
	return o.addOthers(ctx, people.Namesakes(o.Party, ties, rows), func(p *casefile.Parties) *[]match.Party { return &p.Shared })
}
