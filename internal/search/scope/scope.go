// Package scope finds the records affected by a request to forget less than a whole customer, such as one
// message. README.md in this directory has the rules. It reaches the stores only through the Stores
// interface, and depends on internal/text, the other search packages, and packages plan and rewrite.
//
// It starts from the records that the scope names, follows the declared links, and then reads the owner's
// other records for the same words. It never searches for a name, and asks the stores only for what it needs.
package scope

import (
	"context"
	"slices"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/search/share"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/lang"
	"unrecall/internal/text/match"
)

// Stores is how the search reads the destinations. The search does no other I/O.
type Stores interface {
	Read(ctx context.Context, c *config.Collection, keys []string) (map[string]*adapters.Record, error)
	Scan(ctx context.Context, c *config.Collection, scan adapters.Scan) error
	// Share is a scan that other cases may join.
	Share(ctx context.Context, scan share.Scan) error
}

// Located is a scope as it was found in the stores before anything was deleted. It is stored encrypted.
type Located struct {
	Records       []Target `json:"records,omitempty"`
	Conversations []string `json:"conversations,omitempty"`
	Topic         string   `json:"topic,omitempty"`
	// Now is set for an expiry, and is the time that record ages are measured from.
	Now time.Time `json:"now,omitzero"`
}

// Target is a record that the scope names.
type Target struct {
	Collection string `json:"collection"`
	Key        []byte `json:"key"`
	Text       string `json:"text,omitempty"`
	// Absent is true if the app had already deleted the record. If its key appears later, that is a different
	// record.
	Absent bool `json:"absent,omitempty"`
}

// Search is one pass over the stores for a scope.
type Search struct {
	Stores
	Located
	// Owner is used to tell who owns a record. Nobody is an empty subject, used to describe and edit records
	// so that names and owner fields are not removed.
	Owner, Nobody *find.Subject
	Key           keyring.Key
	// Collections are the collections that can be read.
	Collections []*config.Collection
	Held        map[keyring.Digest]bool
	// Traces is set when repairing an earlier case, and says what that case did.
	Traces map[*config.Collection]find.Traces
	// Verifying is true once the caches have been cleared.
	Verifying bool
	// Party looks up the name and other details of the person with an id.
	Party func(id string) match.Party
	// Topical returns the clauses of each record that are about the topic.
	Topical func(ctx context.Context, records []echo.Record) ([][]echo.Echo, error)

	// Said is the text to forget. It is carried from one search to the next, because the records that held it
	// get deleted.
	Said []Said
	// SaidElsewhere counts the owner's other messages that say the same thing.
	SaidElsewhere int

	entries  []*entry
	byRef    map[keyring.Digest]*entry
	earlier  map[keyring.Digest][]*plan.Item
	searches map[*config.Collection][2]*find.Search
	counts   map[*config.Collection]*Count
	matcher  *match.Matcher
	names    string
	language *lang.Language
	judge    *judge
}

// Count is how many records a search read in one collection, and how many it could not handle.
type Count struct {
	Searched, Unreadable int
	// Size is the number of records in the collection, if all were read.
	Size int
	// Uneditable counts the records that have the forgotten text, in conversations that can only be deleted
	// whole.
	Uneditable int
	// Undated counts the records of unknown age. Overflow counts the records that exceeded the search's size
	// limits.
	Undated, Overflow int
}

// row is a record, and whether it is the owner's or another person's.
type row struct {
	c *config.Collection
	*adapters.Record
	own, other bool
}

// entry is a record of the manifest.
type entry struct {
	row
	item    *plan.Item
	parents []*entry
	// goes is true if the search expects the record to be deleted. The plan makes the final decision.
	goes bool
	// rebuilt is true if the record copies a parent that is rewritten. tied is true if it has a foreign key
	// to a record that changes.
	rebuilt, tied bool
	// past is true if an earlier search found the record, and this search has not seen it.
	past bool
	// absent is true if the entry is a placeholder for a record that the app had already deleted.
	absent bool
	// part is true if the record cannot exist without its parent. unlessSupported is true if the record is
	// deleted unless one of its sources stays.
	part, unlessSupported bool
	// followed is true once its children have been looked for.
	followed bool
	// sources are all the record's sources, by link value. support is the text of the sources that stay.
	sources map[string][]row
	support *corpus
}

func (e *entry) changes() bool { return e.goes || e.rebuilt || len(e.item.Facts.Echoes) > 0 }

func (s *Search) in(c *config.Collection) (owner, nobody *find.Search) {
	if _, known := s.searches[c]; !known {
		if s.searches == nil {
			s.searches, s.counts = map[*config.Collection][2]*find.Search{}, map[*config.Collection]*Count{}
		}
		s.searches[c], s.counts[c] = [2]*find.Search{s.Owner.In(c, s.Key), s.Nobody.In(c, s.Key)}, &Count{}
		s.searches[c][1].Traces = s.Traces[c]
	}
	return s.searches[c][0], s.searches[c][1]
}

// Count returns this search's counters for one collection.
func (s *Search) Count(c *config.Collection) *Count {
	s.in(c)
	return s.counts[c]
}

func (s *Search) row(c *config.Collection, r *adapters.Record) row {
	owner, _ := s.in(c)
	x := row{c: c, Record: r}
	x.own, x.other = owner.Owners(r)
	r.Vectors = nil
	return x
}

func (s *Search) ref(x row) keyring.Digest { return record.Ref(s.Key, x.c, x.Key) }

// Recall adds an item from an earlier search. Call it oldest first. A deleted record is still used to find
// the records derived from it.
func (s *Search) Recall(it *plan.Item, body adapters.Record) {
	if s.earlier == nil {
		s.earlier = map[keyring.Digest][]*plan.Item{}
	}
	s.earlier[it.Ref] = append(s.earlier[it.Ref], it)
	c := s.Owner.Config.Collection(it.Destination, it.Collection)
	if c == nil || c.Layer == config.Cache || it.Reused || it.State != plan.Done && it.State != plan.Gone || it.Action == "" {
		return
	}
	body.Key = it.Facts.Key
	s.entries = append(s.entries, &entry{row: s.row(c, &body), item: it, past: true, goes: it.Action == plan.Delete || it.Own()})
}

// add returns a record's entry in the manifest, and creates it if needed.
func (s *Search) add(x row) *entry {
	if e := s.byRef[s.ref(x)]; e != nil {
		return e
	}
	if s.byRef == nil {
		s.byRef = map[keyring.Digest]*entry{}
	}
	_, nobody := s.in(x.c)
	e := &entry{row: x, item: nobody.Outline(x.Record)}
	f := &e.item.Facts
	f.OtherOwner, f.Owners, f.Lasting = x.other, x.own, lasting(x, f)
	s.byRef[e.item.Ref], s.entries = e, append(s.entries, e)
	return e
}

// lasting reports whether a record should remain when its text is removed. An account, a chat, a node or an
// order with a note should. A memory is only its text, and should not.
func lasting(x row, f *plan.Facts) bool {
	if f.Person || f.Heads || x.c.Layer == config.Node {
		return true
	}
	return len(x.c.Vectors)+len(x.c.Sources)+len(x.c.Conversation) == 0 && x.c.Layer == config.Content && slices.ContainsFunc(x.Fields, func(field adapters.Field) bool {
		_, isTime := find.Moment(string(field.Value))
		return field.Kind == adapters.Scalar && !field.Fixed && !isTime && !slices.Contains(f.Scopes, string(field.Value))
	})
}

// Run searches. With linksOnly, it finds only the scope's own records and those linked to them, which takes
// just a few lookups.
func (s *Search) Run(ctx context.Context, linksOnly bool) error {
	s.matcher = s.Owner.Matcher
	steps := []func(context.Context) error{s.take, s.follow}
	if !linksOnly && s.Now.IsZero() {
		steps = append(steps, s.readOwners, s.follow)
	}
	if steps = append(steps, s.reread, s.follow); !linksOnly {
		steps = append(steps, s.sweep)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// reread reads the earlier items that are still open, by key, so that none is lost because it no longer
// matches.
func (s *Search) reread(ctx context.Context) error {
	keys := map[string][]string{}
	for ref, items := range s.earlier {
		if it := items[len(items)-1]; it.State.Open() && !it.Intended && it.Layer != config.Cache && s.byRef[ref] == nil {
			keys[it.CollectionRef()] = append(keys[it.CollectionRef()], it.Facts.Key)
		}
	}
	for _, c := range s.Collections {
		if err := s.read(ctx, c, keys[c.Ref()], func(x row) { s.add(x) }); err != nil {
			return err
		}
	}
	return nil
}

// Found calls visit for each record that the search has found for the case's manifest.
func (s *Search) Found(visit func(*config.Collection, *plan.Item, *adapters.Record)) {
	for _, e := range s.entries {
		f := &e.item.Facts
		if !e.past && (e.changes() || e.tied || f.EvidenceOnly || f.Flush || f.Was != nil || f.Orphan || s.earlier[e.item.Ref] != nil ||
			slices.ContainsFunc(e.parents, func(p *entry) bool { return p.goes || !f.Original })) {
			visit(e.c, e.item, e.Record)
		}
	}
}

// Textless counts the named records that were already deleted, and whose text the request does not give.
func (s *Search) Textless() (n int) {
	for _, t := range s.Records {
		if t.Absent && t.Text == "" {
			n++
		}
	}
	return n
}
