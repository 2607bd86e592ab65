package config

import (
	"cmp"
	"slices"
	"strings"

	"unrecall/adapters"
)

var (
	collectionKeys = []string{
		"name", "layer", "key", "optional", "owner", "refers", "retain", "conversation", "order", "expire", "whole_conversation",
		"source", "joins", "notes_on", "shared", "identity", "vector", "twins", "ignore", "flush", "search", "files",
	}
	pseudoFields = []string{adapters.FieldKey, adapters.FieldValue, adapters.FieldTenant, adapters.FieldLabels, adapters.FieldType, adapters.FieldCollection}
)

// readCollections reads a destination's collections: first those of its presets, and then those in
// the file. If both have the same collection, each key in the file overrides that key in the
// preset.
func readCollections(m mapping, uses []*presetUse, d *Destination) {
	var entries []mapping
	driver := d.Driver()
	places := map[string]int{}
	// index returns the position of the entry with the same name. For a new name it returns -1 and
	// reserves the next position, so the caller must then append the entry.
	index := func(entry mapping) int {
		name := collectionName(entry, driver)
		if driver.Fold != nil {
			name = driver.Fold(name)
		}
		i, known := places[name]
		if !known {
			i, places[name] = -1, len(entries)
		}
		return i
	}
	for _, use := range uses {
		d.Ghost = cmp.Or(d.Ghost, use.body.get("ghost").text())
		d.Exclude = append(d.Exclude, use.body.get("exclude").texts()...)
		for _, item := range use.body.get("collections").list() {
			entry := item.mapping(collectionKeys...)
			if i := index(entry); i >= 0 {
				entries[i].join(entry)
			} else {
				entries = append(entries, entry)
			}
		}
	}
	seen := map[int]bool{}
	for _, item := range m.get("collections").list() {
		entry := item.mapping(collectionKeys...)
		switch i := index(entry); {
		case i < 0:
			seen[len(entries)] = true
			entries = append(entries, entry)
		case seen[i]:
			item.fail("%s is listed twice; merge the two entries", collectionName(entry, driver))
		default:
			seen[i], entries[i] = true, entry.over(entries[i])
		}
	}
	for _, entry := range entries {
		c := readCollection(entry, d)
		d.Collections, d.Lines[c.Name] = append(d.Collections, c), entry.get("name").line
	}
	if driver.Shape == adapters.Labels {
		completeGraph(d)
	}
	if len(d.Collections) == 0 && !m.get("preset").set() {
		m.fail("has nothing to search; give it `collections` or a `preset`")
	}
}

// completeGraph adds the catch-all collection for edges, so that a deleted node's edges are always
// found. It sorts the catch-alls last, because a record belongs to the first collection that
// matches.
func completeGraph(d *Destination) {
	if len(d.Collections) == 0 {
		d.Collections = []*Collection{{Destination: d.Name, Name: adapters.AllNodes, Layer: Node}}
	}
	if !slices.ContainsFunc(d.Collections, func(c *Collection) bool { return c.Name == adapters.AllEdges }) {
		d.Collections = append(d.Collections, &Collection{Destination: d.Name, Name: adapters.AllEdges, Layer: Edge})
	}
	rank := map[string]int{adapters.AllNodes: 1, adapters.AllEdges: 2}
	slices.SortStableFunc(d.Collections, func(a, b *Collection) int { return rank[a.Name] - rank[b.Name] })
}

func collectionName(m mapping, driver adapters.Driver) string {
	name := m.get("name").required()
	if m.preset != nil && (strings.Trim(name, ".:") != name || strings.Contains(name, "::")) {
		m.fail("an empty entry in `names` leaves the name incomplete: %s", name)
	}
	switch {
	case driver.Shape == adapters.Labels && name == "*" && m.get("layer").text() == string(Edge):
		return adapters.AllEdges
	case driver.Shape == adapters.Labels && name == "*":
		return adapters.AllNodes
	case driver.Spell != nil:
		return driver.Spell(name)
	}
	return name
}

func sameName(driver adapters.Driver, a, b string) bool {
	return a == b || driver.Fold != nil && driver.Fold(a) == driver.Fold(b)
}

func readCollection(m mapping, d *Destination) *Collection {
	driver := d.Driver()
	c := &Collection{
		Destination: d.Name, Name: collectionName(m, driver),
		Layer:    Layer(m.get("layer").oneOf(driver.Layer, "cache", "edge", "node", "embedding", "file", "content")),
		Key:      m.get("key").texts(),
		Optional: m.get("optional").flag(),
		Shared:   m.get("shared").flag(),

		Conversation:      m.get("conversation").selectors(),
		Files:             m.get("files").selectors(),
		WholeConversation: m.get("whole_conversation").flag(),
		Expire:            m.get("expire").duration(0),
		Ignore:            m.get("ignore").paths(),
		OwnerOnly:         m.get("search").oneOf("all", "all", "owner") == "owner",
	}
	if v := m.get("order"); v.set() && !v.leftOut() {
		c.Order = v.fieldPath()
	}
	if flush := m.get("flush"); flush.isScalar() && flush.text() == "unowned" {
		c.FlushUnowned = true
	} else {
		c.Flush = flush.flag()
	}
	c.Owner, c.Refers = m.get("owner").people(c, "of", "details"), m.get("refers").people(c, "of", "details", "as")
	c.Sources, c.Joins, c.NotesOn = m.get("source").links(c), m.get("joins").links(c), m.get("notes_on").links(c)
	identity := m.get("identity").mapping("name", "email", "phone")
	c.Identity = Identity{Name: identity.get("name").paths(), Email: identity.get("email").paths(), Phone: identity.get("phone").paths()}
	if v := m.get("retain"); v.set() {
		retain := v.mapping("fields", "ground")
		c.Retain = &Retain{Fields: retain.get("fields").paths(), Ground: retain.get("ground").required()}
	}
	for _, item := range m.get("vector").list() {
		v := item.mapping("of", "column", "name", "template", "one_line")
		if v.get("of").leftOut() {
			continue
		}
		vector := Vector{Of: v.get("of").fieldPath(), Name: cmp.Or(v.get("column").text(), v.get("name").text())}
		vector.Template, vector.OneLine = v.get("template").text(), v.get("one_line").flag()
		if vector.Template != "" && !strings.Contains(vector.Template, "{"+vector.Of+"}") {
			v.get("template").fail("must have {%s}, the field that `of` names", vector.Of)
		}
		if v.get("column").set() && v.get("name").set() {
			item.fail("give `column` or `name`, not both")
		}
		if vector.Name == "" && driver.UntypedVectors {
			item.fail("add `name`: %s does not tell a vector from other bytes", d.Kind)
		}
		if slices.ContainsFunc(c.Vectors, func(o Vector) bool { return o.Name == vector.Name }) {
			item.fail("each of several vectors needs a `column` or `name` of its own")
		}
		c.Vectors = append(c.Vectors, vector)
	}
	for _, item := range m.get("twins").list() {
		t := item.mapping("field", "of", "as")
		twin := Twin{Field: t.get("field").fieldPath(), Of: t.get("of").fieldPath(), As: t.get("as").oneOf("copy", "copy", "words", "md5", "sha256")}
		if twin.Field == twin.Of && twin.Of != "" {
			item.fail("a field cannot be its own twin")
		}
		c.Twins = append(c.Twins, twin)
	}
	checkCollection(m, c, driver)
	return c
}

func checkCollection(m mapping, c *Collection, driver adapters.Driver) {
	if (c.Flush || c.FlushUnowned) && c.Layer != Cache {
		m.get("flush").fail("deletes everyone's entries, so it is only for `layer: cache`")
	}
	if c.Retain != nil && (c.Layer == Cache || c.WholeConversation) {
		m.get("retain").fail("is not for a cache or a whole conversation, whose records cannot be emptied")
	}
	for _, refers := range c.Refers {
		if slices.ContainsFunc(c.Owner, func(owner Selector) bool { return owner.reads() == refers.reads() }) {
			m.get("refers").fail("%s is an owner too; a field says whose the record is, or refers to someone, and not both", refers.Path)
		}
	}
	if c.Shared && len(c.Owner) > 0 {
		m.get("shared").fail("says that nobody owns these records, and `owner` says that someone does; remove one")
	}
	if len(c.Identity.Paths()) > 0 && len(c.Owner) == 0 {
		m.get("identity").fail("is for a table of people, so it needs `owner` with the table's own key")
	}
	if c.Order != "" && len(c.Conversation) == 0 && c.Expire == 0 && m.get("order").preset == nil {
		m.get("order").fail("orders the records of a conversation, so it needs a `conversation` field, or `expire`")
	}
	if c.Expire > 0 && (c.WholeConversation || len(c.Identity.Paths()) > 0) {
		m.get("expire").fail("is not for a table of people or a whole conversation, whose records cannot go singly")
	}
	if c.OwnerOnly && len(c.Owner) == 0 {
		m.get("search").fail("a search by owner needs an `owner` field")
	}
	if c.WholeConversation && len(c.Conversation) == 0 {
		m.get("whole_conversation").fail("needs a `conversation` field")
	}
	if len(c.Key) > 0 && driver.Shape != adapters.Tables {
		m.get("key").fail("is for tables; %s has keys of its own", driver.Kind)
	}
	if driver.Shape == adapters.Labels && c.Layer != Node && c.Layer != Edge && c.Layer != "" {
		m.get("layer").fail("use node for a label, and edge for a relationship type")
	}
	if c.Name == adapters.AllEdges && c.Layer != Edge || c.Name == adapters.AllNodes && c.Layer == Edge {
		m.get("layer").fail(`does not fit %s; write name: "*" with layer node or edge`, c.Name)
	}
}
