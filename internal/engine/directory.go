package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/progress"
	"unrecall/internal/search/directory"
	"unrecall/internal/search/share"
	"unrecall/internal/text/match"
)

// maxDirectory is the most people that the customer directory may list. A worker keeps them all in memory.
const maxDirectory = 1_000_000

// directoryCache holds the directory as last read. It is dropped when unused for a while, since it names erased
// customers.
type directoryCache struct {
	mu     sync.Mutex
	index  *directory.Index
	expiry *time.Timer
}

func (d *directoryCache) get() *directory.Index {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.index != nil {
		d.expiry.Reset(subjectLasts)
	}
	return d.index
}

// peek returns the cached directory without extending its life, so that a steady stream of requests still rereads it
// regularly.
func (d *directoryCache) peek() *directory.Index {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.index
}

func (d *directoryCache) set(index *directory.Index) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.index = index; d.expiry == nil {
		d.expiry = time.AfterFunc(subjectLasts, func() { d.set(nil) })
	} else if index != nil {
		d.expiry.Reset(subjectLasts)
	}
}

// readDirectory returns the directory as it now is.
func (e *Engine) readDirectory(ctx context.Context, caseID string) (*directory.Index, error) {
	meter := progress.Start(ctx, "reading the directory", 0)
	return share.Once(ctx, &e.hub, caseID, "the directory", func(ctx context.Context) (*directory.Index, error) {
		config := e.Config.Directory
		store, ok := e.Stores.Get(config.Destination).(adapters.Querier)
		if !ok {
			return nil, adapters.Faultf(adapters.Unsupported, nil, "it cannot hold the directory")
		}
		var rows []string
		err := e.withSlot(ctx, config.Destination, func() error {
			return store.Query(ctx, config.Query, func(r *adapters.Record) error {
				entry := directory.Read(r)
				switch {
				case entry.ID == "":
					return adapters.Faultf(adapters.Missing, nil, "the directory's query gave a row with no id; name a column id")
				case len(rows) == maxDirectory:
					return adapters.Faultf(adapters.Unsupported, nil, "the directory has over %d entries; narrow its query", maxDirectory)
				}
				rows = append(rows, entry.Row())
				meter.Add(1)
				return nil
			})
		})
		if err != nil {
			return nil, err
		}
		index := e.directory.get()
		if !index.Has(rows) {
			e.directory.set(nil)
			index = directory.NewIndex(rows)
		}
		e.directory.set(index)
		return index, nil
	})
}

// customers returns the cached directory, and reads it if needed. It returns nil if the case does not use the
// directory.
func (o *open) customers(ctx context.Context, skipped []string) (*directory.Index, error) {
	config := o.Config.Directory
	if config == nil || !o.parties.Listed {
		return nil, nil
	}
	if index := o.directory.get(); index != nil || slices.Contains(skipped, config.Destination) {
		return index, nil
	}
	index, err := o.readDirectory(ctx, o.file.ID)
	if fault, ok := errors.AsType[*adapters.Fault](err); ok {
		return nil, adapters.Faultf(fault.Code, err, "the directory cannot be read in %s: %s", config.Destination, fault.Hint)
	}
	return index, err
}

// rereadDirectory adds the customers who have signed up since the case began, since one may share the subject's name.
func (o *open) rereadDirectory(ctx context.Context) error {
	index, err := o.readDirectory(ctx, o.file.ID)
	if err != nil {
		return err
	}
	if !o.parties.Listed {
		err = o.file.ChangeParties(ctx, func(p *casefile.Parties) error {
			p.Listed = true
			return nil
		})
	}
	_, others := index.ResolveByID(o.Party)
	return errors.Join(err, o.addOthers(ctx, others, listedOthers))
}

func listedOthers(p *casefile.Parties) *[]match.Party { return &p.Others }

var errUnchanged = errors.New("nothing is new")

// addOthers adds new customers to one of the case's lists. It never removes one, since a former customer's records may
// remain.
func (o *open) addOthers(ctx context.Context, others []match.Party, list func(*casefile.Parties) *[]match.Party) error {
	if known := *list(&o.parties); len(withOthers(known, others)) == len(known) {
		return nil
	}
	err := o.file.ChangeParties(ctx, func(p *casefile.Parties) error {
		all := withOthers(*list(p), others)
		if len(all) == len(*list(p)) {
			return errUnchanged
		}
		*list(p) = all
		return nil
	})
	if errors.Is(err, errUnchanged) {
		return nil
	}
	return err
}

func withOthers(known, others []match.Party) []match.Party {
	if len(others) == 0 {
		return known
	}
	all, at := slices.Clip(known), make(map[string]int, len(known))
	for i, other := range known {
		at[other.ID] = i
	}
	for _, other := range others {
		if i, ok := at[other.ID]; !ok || other.Name != known[i].Name || !slices.Equal(other.Emails, known[i].Emails) {
			all = append(all, other)
		}
	}
	return all
}
