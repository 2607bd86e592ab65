package find

import (
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/setup/rules"
)

// Graph says which collections link to which, and so in what order to search them.
type Graph struct {
	all   []*config.Collection
	byRef map[string]*config.Collection
	// parents are the collections that a collection's foreign keys point to. links are those foreign keys.
	parents map[*config.Collection][]*config.Collection
	links   map[*config.Collection]map[datamap.Link]bool
}

// NewGraph returns the graph of a config and its foreign keys.
func NewGraph(cfg *config.Config, ties datamap.Ties) *Graph {
	g := &Graph{
		all: cfg.Collections(), byRef: map[string]*config.Collection{},
		parents: map[*config.Collection][]*config.Collection{}, links: map[*config.Collection]map[datamap.Link]bool{},
	}
	for _, c := range g.all {
		g.byRef[c.Ref()] = c
		for _, l := range slices.Concat(datamap.Joins(c), datamap.NotesOn(c)) {
			g.point(c, l.Of, l.Link)
		}
	}
	for destination, schema := range ties.Schemas {
		for _, fk := range schema.ForeignKeys {
			if from, to := g.byRef[destination+"/"+fk.From], g.byRef[destination+"/"+fk.To]; from != nil && to != nil {
				g.point(from, to, datamap.LinkOf(destination, fk))
			}
		}
	}
	return g
}

func (g *Graph) point(from, to *config.Collection, link datamap.Link) {
	links := g.links[from]
	add(&links, link)
	if g.links[from] = links; !slices.Contains(g.parents[from], to) {
		g.parents[from] = append(g.parents[from], to)
	}
}

// follows reports whether c should be read after from.
func (g *Graph) follows(c, from *config.Collection) bool {
	return c.DerivesFrom(from) || slices.Contains(g.parents[c], from) ||
		c.Layer == config.Edge && from.Layer == config.Node && from.Destination == c.Destination ||
		c.Layer == config.Cache && from.Layer != config.Cache
}

// before returns the collections that should be read before c.
func (g *Graph) before(c *config.Collection) []*config.Collection {
	if c.Layer == config.Edge || c.Layer == config.Cache {
		return slices.DeleteFunc(slices.Clone(g.all), func(from *config.Collection) bool { return !g.follows(c, from) })
	}
	before := slices.Clone(g.parents[c])
	for _, source := range c.Sources {
		before = append(before, source.Of)
	}
	return before
}

// sharedKey reports whether several records of the source can point to one record of c, as when two rows name
// the same file.
func sharedKey(c, of *config.Collection) bool {
	return slices.ContainsFunc(c.Sources, func(source *config.Source) bool {
		return source.Of == of && len(source.Key) == 1 && rules.Stem(source.Key[0]) != ""
	})
}

// Feeds reports whether items found in from can lead to records of c, even if c must be read again for that.
func (g *Graph) Feeds(from, c *config.Collection) bool {
	return g.follows(c, from) || len(c.Conversation) > 0 && len(from.Conversation) > 0 || sharedKey(from, c)
}

// Wave returns the due collections that can be read now, because they do not wait for another due collection.
func (g *Graph) Wave(due []*config.Collection) []*config.Collection {
	upstream := map[*config.Collection]map[*config.Collection]bool{}
	for _, c := range due {
		upstream[c] = map[*config.Collection]bool{}
		for next := g.before(c); len(next) > 0; next = next[1:] {
			if !upstream[c][next[0]] {
				upstream[c][next[0]], next = true, append(next, g.before(next[0])...)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(due), func(c *config.Collection) bool {
		for other := range upstream[c] {
			if above, isDue := upstream[other]; isDue && !above[c] {
				return true
			}
		}
		return false
	})
}
