package plan

import (
	"cmp"
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/keyring"
)

// link is a key, and the namespace in which the key is unique.
type link struct{ space, key string }

func (p Pointer) link() link { return link{string(p.Link), p.Value} }

// eachLink yields every link by which other records can point to this one.
func (f *Facts) eachLink(yield func(link) bool) {
	for name, values := range f.Links {
		for _, value := range values {
			if !yield(link{string(name), value}) {
				return
			}
		}
	}
}

// manifest is a case's items, with the indexes that planning needs. Except for byNumber and versions, the
// indexes hold only the newest item of each record.
type manifest struct {
	items         []*Item
	byNumber      map[int]*Item
	versions      map[keyring.Digest][]*Item // all items of one record, newest first
	linked        map[link][]*Item           // by Link and value
	holders       map[link][]*Item           // join rows, by what they point to
	children      map[int][]child            // by the item that they point to
	nodes         map[link]*Item             // by destination and key
	wholes        map[link][]*Item           // by destination and conversation
	conversations map[link]*conversation     // by space and id
	theirs        map[string]*Item           // one of the subject's records, by conversation id in any space
	byForm        map[string][]*Item
	formCount     map[string]int
	certainScopes map[string]bool
}

func newManifest(items []*Item) *manifest {
	m := &manifest{
		items: items, byNumber: map[int]*Item{}, versions: map[keyring.Digest][]*Item{}, linked: map[link][]*Item{}, children: map[int][]child{},
		nodes: map[link]*Item{}, wholes: map[link][]*Item{}, conversations: map[link]*conversation{}, theirs: map[string]*Item{},
		holders: map[link][]*Item{}, byForm: map[string][]*Item{}, formCount: map[string]int{}, certainScopes: map[string]bool{},
	}
	newestFirst := slices.Clone(items)
	slices.SortFunc(newestFirst, func(a, b *Item) int { return cmp.Or(b.Seen-a.Seen, b.N-a.N) })
	for _, it := range newestFirst {
		m.byNumber[it.N] = it
		m.versions[it.Ref] = append(m.versions[it.Ref], it)
		if len(m.versions[it.Ref]) == 1 {
			m.index(it)
		} else if slices.Contains(Before(Altered), it.State) {
			it.Move(Altered) // a newer version has taken its place
		}
		if len(m.versions[it.Ref]) == 1 || it.State == Done && it.Facts.Owned {
			m.join(it)
		}
	}
	for _, it := range newestFirst {
		if m.versions[it.Ref][0] == it {
			m.point(it)
		}
	}
	return m
}

func (m *manifest) index(it *Item) {
	f := &it.Facts
	for at := range f.eachLink {
		m.linked[at] = append(m.linked[at], it)
	}
	for _, p := range f.Joins {
		at := p.link()
		m.holders[at] = append(m.holders[at], it)
	}
	if at := (link{it.Destination, f.Key}); it.Layer == config.Node && m.nodes[at] == nil {
		m.nodes[at] = it
	}
	if at := (link{it.Destination, f.Whole}); f.Whole != "" {
		m.wholes[at] = append(m.wholes[at], it)
	}
	for _, form := range f.Forms {
		m.formCount[form]++
		if it.Layer != config.Cache && !f.Certain && !f.Owned {
			m.byForm[form] = append(m.byForm[form], it)
		}
	}
	if f.Certain {
		for _, scope := range f.Scopes {
			m.certainScopes[scope] = true
		}
	}
}

// markAbsent marks open records as gone once both a key lookup and a full scan have missed them. One miss is
// not enough, because the records derived from a missing record may be deleted as a result.
func (m *manifest) markAbsent(rules Rules) {
	for _, it := range m.items {
		begun := it.State == Ready && it.Intended
		if it.State.Open() && !begun && it.Class != "" && it.Seen < rules.Pass && m.versions[it.Ref][0] == it && rules.Searched[it.CollectionRef()] {
			if it.Move(Missed); it.Action == Clear {
				it.Action = ""
			} else if it.Action != "" {
				it.Action = Delete // a missing record cannot be rewritten, so treat it as deleted
			}
		}
	}
}

// earlier returns the record's most recent earlier item that has a class, or nil.
func (m *manifest) earlier(it *Item) *Item {
	for _, version := range m.versions[it.Ref][1:] {
		if version.Class != "" {
			return version
		}
	}
	return nil
}

// rewritten returns the earlier item in which this case rewrote the record, or nil.
func (m *manifest) rewritten(it *Item) *Item {
	if earlier := m.earlier(it); earlier != nil && earlier.State == Done && earlier.Action.Rewrites() {
		return earlier
	}
	return nil
}
