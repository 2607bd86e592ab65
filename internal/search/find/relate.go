package find

import (
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/setup/rules"
)

// relate fills in the facts about how a record is linked to other records.
func (s *Search) relate(r *adapters.Record, f *plan.Facts) {
	c, layout := s.Collection, s.layout(r)
	conversations := record.Select(r, c.Conversation)
	f.Scopes = append(record.Select(r, c.Owner), conversations...)
	if c.WholeConversation && len(conversations) > 0 {
		f.Whole = conversations[0]
	}
	f.Sources, f.Ends = distinct(record.Sources(r, c)), r.Ends
	link := func(name datamap.Link, values ...string) {
		if f.Links == nil {
			f.Links = map[datamap.Link][]string{}
		}
		f.Links[name] = distinct(append(f.Links[name], values...))
	}
	for _, derived := range s.Derived(c) {
		link(datamap.Link(derived.Ref()), record.Links(r, c, derived)...)
	}
	for _, fk := range layout.In {
		if value, has := valueOf(r, fk.ToFields); has {
			link(datamap.LinkOf(c.Destination, fk), value)
		}
	}
	for _, l := range s.LinkedTo(c) {
		link(l.Link, record.KnownBy(r, l.Source)...)
	}
	if f.Ownerless = s.ownerless(r, f); f.Ownerless {
		link(s.attachedBy(r), s.keysOf(r)...)
	}
	f.Outside = s.namesFileOutside(r)
	held, gap := s.joins(r, f)
	f.Joins = held
	f.AddGap(gap, plan.TiesJoined)
	for _, fk := range layout.Out {
		if value, has := valueOf(r, fk.Fields); has && s.Config.Collection(c.Destination, fk.To) != nil {
			f.Pointers = append(f.Pointers, plan.Pointer{Link: fk.Link, Value: value, Fields: fk.Fields, Use: fk.Use, Cut: s.canCut(r, fk, value)})
		}
	}
	f.EmbedsSource = record.EmbedsSource(r, c)
	f.Original = c.Layer == config.File || c.Layer == config.Content && !f.EmbedsSource && (len(c.Vectors) == 0 || len(c.Sources) == 0)
	f.Person = s.IsPeople(c)
	if f.Original && !f.Owned {
		s.notes(r, f)
	}
	f.Token = s.token(r, f)
	if f.Conversations = conversationsOf(r, c); len(conversations) > 0 {
		s.converse(r, f)
	}
	inside := len(conversations) > 0 && !f.Heads && f.Whole == "" || len(f.Sources) > 0 && hasOwners(c, map[*config.Collection]bool{})
	f.Part = f.Original && inside && !f.Owned && !f.OtherOwner
	f.Structured = f.Original && inside && !record.KeyedBy(r, s.Matcher.StandsFor) && slices.ContainsFunc(r.Fields, func(field adapters.Field) bool {
		return len(field.Value) > 0 && field.Value[0] == '{' && s.Matcher.MayMention(field.Value)
	})
}

// notes records which records this one is a note on, such as a staff note on a support ticket. If it looks like a note
// but the config does not say so, it adds a gap.
func (s *Search) notes(r *adapters.Record, f *plan.Facts) {
	for _, on := range datamap.NotesOn(s.Collection) {
		for _, value := range record.SourceKeys(r, on.Source) {
			f.NotedOn = append(f.NotedOn, plan.Pointer{Link: on.Link, Value: value})
		}
	}
	if gap, staff := datamap.ProposeNote(s.Collection, r); gap != nil {
		f.Note = map[bool]plan.Note{false: plan.AnyNote, true: plan.InternalNote}[staff]
		f.AddGap(gap, plan.TiesNoted)
	}
}

// namesFileOutside reports whether a record has a file path that is not under any destination's root. Each selector
// under `files` in the collection's config needs its own destination.
func (s *Search) namesFileOutside(r *adapters.Record) bool {
	inside, places := map[string]bool{}, map[string]bool{}
	for _, files := range s.Derived(s.Collection) {
		for _, source := range files.Sources {
			if source.Of != s.Collection || source.KeyOf == nil {
				continue
			}
			places[files.Destination] = true
			for _, stored := range record.KnownBy(r, &config.Source{Key: source.Key}) {
				_, below := source.KeyOf(stored)
				inside[stored] = inside[stored] || below
			}
		}
	}
	return record.Files(r, s.Collection) > len(places) || slices.Contains(slices.Collect(maps.Values(inside)), false)
}

func distinct(values []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(values, func(value string) bool {
		repeat := seen[value]
		seen[value] = true
		return repeat
	})
}

// hasOwners reports whether any direct or indirect source of a collection has an owner field.
func hasOwners(c *config.Collection, seen map[*config.Collection]bool) bool {
	seen[c] = true
	return slices.ContainsFunc(c.Sources, func(source *config.Source) bool {
		return !seen[source.Of] && (len(source.Of.Owner) > 0 || hasOwners(source.Of, seen))
	})
}

// canCut reports whether a rewrite can take a foreign key's value out of a record.
func (s *Search) canCut(r *adapters.Record, fk datamap.Pointing, value string) bool {
	c := s.Collection
	switch {
	case fk.Use == datamap.ToOwner:
		return !r.Field(fk.Fields[0]).Fixed && s.Whose(c, r, config.Selector{Path: fk.Fields[0]}, value) != datamap.NotTheirs
	case fk.Use == datamap.Reference && fk.ToPeople:
		return true // assume that the reference can be removed; if the rewrite fails, the item reports why
	}
	return slices.ContainsFunc(fk.Fields, func(name string) bool {
		return !r.Field(name).Required && !r.Field(name).Fixed && (c.Retain == nil || !slices.Contains(c.Retain.Fields, name))
	})
}

// ownKey returns the part of a record's key that identifies it, without a table name or the other parts of a
// composite key.
func ownKey(r *adapters.Record) string {
	key := r.Key
	if r.Field(adapters.FieldCollection) != nil {
		_, key, _ = adapters.SplitMemberKey(key)
	}
	if !strings.HasPrefix(key, "[") {
		return key
	}
	for _, name := range []string{adapters.FieldKey, "id", "uuid"} {
		if f := r.Field(name); f != nil && f.Fixed && strings.Contains(key, `"`+string(f.Value)+`"`) {
			return string(f.Value)
		}
	}
	return ""
}

// token returns the record's own key if it is distinctive. A key that is only copied from the record's source
// or parent does not count.
func (s *Search) token(r *adapters.Record, f *plan.Facts) string {
	key, layer := ownKey(r), s.Collection.Layer
	borrowed := slices.Contains(record.Select(r, s.Collection.SourceFields()), key) || slices.ContainsFunc(f.Pointers, func(p plan.Pointer) bool { return p.Value == key })
	if borrowed || layer == config.Cache || layer == config.Node || layer == config.Edge || !record.Distinctive(key) {
		return ""
	}
	return key
}

// conversationsOf returns the ids of the conversations that a record is in.
func conversationsOf(r *adapters.Record, c *config.Collection) []string {
	ids := record.Select(r, c.Conversation)
	for i, id := range ids {
		ids[i] = folded(id)
	}
	return ids
}

// folded converts an upper-case UUID to lower case, because a client and a server may write it differently.
func folded(id string) string {
	if len(Spellings(id)) > 1 && id == strings.ToUpper(id) {
		return strings.ToLower(id)
	}
	return id
}

// converse works out whether a record represents its whole conversation, as a chat's own row does. For a
// short conversation id, it also records which table the id belongs to.
func (s *Search) converse(r *adapters.Record, f *plan.Facts) {
	c := s.Collection
	path := c.Conversation[0].Path
	// The record is the conversation's own row (Heads) if its key is the conversation's id. A short key can match by chance, as message 1 of
	// chat 1 does, so then the conversation field must itself be part of the key.
	key, field := ownKey(r), r.Field(path)
	f.Heads = f.Whole == "" && c.Conversation[0].Pattern == nil && slices.Contains(f.Conversations, folded(key)) && (!isShort(key) || field != nil && field.Fixed)
	if slices.ContainsFunc(f.Conversations, isShort) {
		if f.Heads {
			path = c.Name
		}
		destination := c.Destination
		if i := slices.IndexFunc(c.Sources, func(source *config.Source) bool {
			return len(source.Field) == 1 && source.Field[0].Path == path && len(record.SourceKeys(r, source)) > 0
		}); i >= 0 {
			destination, path = c.Sources[i].Of.Destination, c.Sources[i].Of.Name
		}
		for _, fk := range s.layout(r).Out {
			if slices.Equal(fk.Fields, []string{path}) {
				path = fk.To
			}
		}
		f.Space = destination + "/" + rules.Stem(path)
	}
	if member := datamap.TableOf(c, r).Member; f.Space != "" && strings.Contains(member, ".") {
		f.Space += "/" + member[:strings.LastIndexByte(member, '.')]
	}
}

// reach is how the manifest leads to a record.
type reach int

const (
	// asEvidence is another customer's record that shares a conversation or a joined record with an item, or
	// has a foreign key to one. It only proves the sharing, so one such record per link is enough.
	asEvidence reach = iota + 1
	linked
)

// reached says whether and how the manifest so far leads to a record. f must have the record's ownership
// facts.
func (s *Search) reached(r *adapters.Record, f *plan.Facts) (how reach) {
	if s.Seeds.linked(r, s.Collection) || s.isHeld(r, f) {
		return linked
	}
	if s.Seeds.pointers != nil && f.OtherOwner {
		for _, fk := range s.layout(r).Out {
			if value, has := valueOf(r, fk.Fields); has && fk.Use == datamap.Reference && s.Seeds.pointers[pointer{fk.Link, value}] {
				return linked
			}
		}
	}
	var note plan.Facts
	if s.Seeds.pointers != nil && len(s.Collection.NotesOn) > 0 {
		if s.notes(r, &note); slices.ContainsFunc(note.NotedOn, func(p plan.Pointer) bool { return s.Seeds.pointers[pointer{p.Link, p.Value}] }) {
			return linked
		}
	}
	s.eachTie(r, func(tie string) {
		if f.OtherOwner {
			s.notes(r, &note)
		}
		if !f.OtherOwner || note.Note != "" {
			how = linked
		} else if !s.evidenced[tie] {
			how = asEvidence
		}
	})
	s.holding(r, f, func(tie string) {
		if !s.evidenced[tie] {
			how = max(how, asEvidence)
		}
	})
	return how
}

// eachTie visits a key for each seed conversation that the record is in, and for each item that it has a
// foreign key to.
func (s *Search) eachTie(r *adapters.Record, visit func(tie string)) {
	if s.Seeds.conversations != nil {
		record.EachSelected(r, s.Collection.Conversation, func(id string) {
			if s.Seeds.conversations[id] {
				visit(datamap.TableOf(s.Collection, r).Member + "\x00" + folded(id))
			}
		})
	}
	if s.Seeds.pointers != nil {
		for _, fk := range s.layout(r).Out {
			if value, has := valueOf(r, fk.Fields); has && s.Seeds.pointers[pointer{fk.Link, value}] {
				visit(string(fk.Use) + "\x00" + string(fk.Link) + value)
			}
		}
	}
}
