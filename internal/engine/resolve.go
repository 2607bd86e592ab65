package engine

import (
	"context"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/search/directory"
	"unrecall/internal/text/match"
)

// Resolver is a destination that can complete the subject: the directory, a graph with contacts_via, or one with people
// tables.
type Resolver struct {
	Destination string `json:"destination"`
	Graph       bool   `json:"graph,omitempty"`
	// People is true for people tables. With no Destination, this step chooses among the rows that the earlier steps
	// found.
	People bool `json:"people,omitempty"`
}

// ResolveSubject completes the subject from the directory. It refuses an ambiguous one.
func (e *Engine) ResolveSubject(ctx context.Context, step Step) error {
	o, err := e.openAt(ctx, step)
	if err != nil {
		return err
	}
	if e.Config.Directory == nil {
		return adapters.Faultf(adapters.Missing, nil, "this worker's config has no directory; put it back, or skip the destination")
	}
	index, err := e.readDirectory(ctx, step.Case)
	if err != nil {
		return err
	}
	return o.file.ChangeParties(ctx, func(p *casefile.Parties) (err error) {
		var others []match.Party
		if o.parties.Cautious || o.file.Pass > 0 {
			p.Subject, others = index.ResolveByID(p.Subject)
		} else if p.Subject, others, err = index.Resolve(p.Subject); err != nil {
			return Refusal{err}
		}
		p.Others, p.Listed = withOthers(p.Others, others), true
		return nil
	})
}

// ResolveContacts adds an organization's contacts, from a graph, to the subject.
func (e *Engine) ResolveContacts(ctx context.Context, step Step) error {
	o, release, err := e.openWithSlot(ctx, step)
	if err != nil {
		return err
	}
	defer release()
	if o.Party.Kind != match.Organization {
		return nil
	}
	d := e.Config.Destination(step.Destination)
	graph, ok := e.Stores.Get(d.Name).(adapters.Graph)
	if !ok {
		return adapters.Faultf(adapters.Unsupported, nil, "contacts_via needs a graph")
	}
	contacts, shared, err := directory.Contacts(o.Matcher, d, func(visit func(from, to *adapters.Record) error) error {
		return graph.Related(ctx, d.ContactsVia, visit)
	})
	if err != nil || len(contacts) == 0 {
		return err
	}
	return o.file.ChangeParties(ctx, func(p *casefile.Parties) error {
		for _, contact := range contacts {
			p.Subject = directory.AddContact(p.Subject, contact)
		}
		p.Shared = append(p.Shared, shared...)
		return nil
	})
}
