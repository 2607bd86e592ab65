// Package copies decides which records hold a copy of the subject's words, and which only share boilerplate
// with them. It does no I/O, and depends on internal/text and package find. README.md in this directory has
// the rules.
//
// Originals are gathered from the subject's records, and a Tracer indexes them. Each scan has a Watch, which
// counts who else has each fingerprint. When all scans have ended, one more Watch adds up the counts and
// returns the copies.
package copies

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/fingerprint"
	"unrecall/internal/text/match"
)

// MaxBytes limits the total distinct text that is searched for, and so a worker's memory.
const MaxBytes = 48 << 20

// Original is a text that the subject wrote, or a piece of a long one. It is stored encrypted.
type Original struct {
	Text string `json:"text"`
	// Written is the earliest time of any of the subject's records that had this text.
	Written    moment `json:"written,omitzero"`
	Collection string `json:"collection"`
	// Conversation and Place are that record's conversation, and its position in the conversation.
	Conversation string  `json:"conversation,omitempty"`
	Place        float64 `json:"place,omitempty"`
}

// Origins describes the records that the originals came from. It is stored encrypted.
type Origins struct {
	// Versions says how the search treats each version of a record. The key comes from the function short.
	Versions map[uint64]origin `json:"versions"`
	// Conversations are the lower-case ids of the conversations that the subject wrote in.
	Conversations map[string]bool `json:"conversations"`
	// Tags maps each collection that has a record of the subject's to the paths where such records hold the
	// subject's id.
	Tags map[string][]string `json:"tags"`
	// Undecided are the items whose outcome may still affect the search: all except the plain deletes.
	Undecided []int `json:"undecided,omitempty"`
	// Untraced counts, by destination, the records whose text could not be read or did not fit in MaxBytes.
	Untraced map[string]int `json:"untraced,omitempty"`
}

type origin uint8

const (
	// exempt is a record that is never a copy: it is the subject's own, or a decision left it as it is.
	exempt origin = iota + 1
	// hosting is someone else's record that contains a turn of the subject's.
	hosting
	// mentioning is a record that only mentions the subject.
	mentioning
)

// short returns a key for one version of a record. With a zero version, the key means all versions.
func short(ref, version keyring.Digest) uint64 {
	return binary.BigEndian.Uint64(ref[:]) ^ binary.BigEndian.Uint64(version[:])
}

// Source describes an item whose record may contain text that the subject wrote.
type Source struct {
	// Own is true if the record is the subject's. Whole is true if, in addition, it has nothing of anyone
	// else's.
	Own, Whole bool
}

// Sources returns, by item number, the items of a planned manifest whose texts have not been gathered yet. It
// also marks the records that must not be reported as copies, and adds to Undecided.
func (o *Origins) Sources(items []*plan.Item) map[int]Source {
	if o.Versions == nil {
		o.Versions, o.Conversations, o.Tags = map[uint64]origin{}, map[string]bool{}, map[string][]string{}
	}
	own := map[int]bool{}
	for _, it := range items {
		own[it.N] = isOwn(it)
	}
	sources := map[int]Source{}
	for _, it := range items {
		f, key := &it.Facts, short(it.Ref, it.Version)
		s := Source{Own: own[it.N] || own[it.Lead] && it.Class != "" && !f.OtherOwner}
		s.Whole = s.Own && len(f.Others) == 0
		if it.Class != erasure.Sole || it.Action != plan.Delete || it.DecidedBy != "" {
			o.Undecided = append(o.Undecided, it.N)
		}
		if it.Intended && it.Action.Rewrites() && (s.Own || it.Reworded || it.Action == plan.Anonymize) {
			o.Versions[short(it.Ref, it.Expected)] = exempt
		}
		switch was := o.Versions[key]; {
		case it.State == plan.Changed && was == exempt: // the app edited an exempt record, so exempt all its versions
			o.Versions[short(it.Ref, keyring.Digest{})] = exempt
		case it.Layer == config.Cache && f.Owned && !f.OtherOwner: // it is deleted whatever it holds
			o.Versions[key] = exempt
		case it.Layer == config.Cache: // skip caches: cached search results may hold other people's words, which are not originals
		case f.Retained && (s.Own || f.Emptied):
			o.Versions[key] = exempt
		case s.Own && was != exempt, was == 0 && (f.Certain || f.Owned):
			sources[it.N] = s
		}
	}
	return sources
}

// isOwn reports whether a record is certainly the subject's, or a reviewer decided that it is.
func isOwn(it *plan.Item) bool {
	sure := it.Class != "" && (it.Class != erasure.Uncertain || it.Action != "")
	// Own is false for the subject's graph node, whose text is merged from many people.
	return sure && it.Own()
}

// Gatherer collects the originals of a case.
type Gatherer struct {
	*Origins
	Originals []Original

	matcher *match.Matcher
	byText  map[[16]byte]int
	bytes   int
}

// Gather returns a Gatherer that starts with the case's existing originals.
func Gather(m *match.Matcher, origins *Origins, originals []Original) *Gatherer {
	g := &Gatherer{Origins: origins, Originals: originals, matcher: m, byText: map[[16]byte]int{}}
	for i, o := range originals {
		g.byText[digest(o.Text)], g.bytes = i, g.bytes+len(o.Text)
	}
	return g
}

func digest(text string) [16]byte {
	sum := sha256.Sum256([]byte(text))
	return [16]byte(sum[:])
}

// Full reports whether there is no room for a long text.
func (g *Gatherer) Full() bool { return g.bytes > MaxBytes-plan.WeightBytes }

// Skip notes an item whose record cannot be read, or would not fit.
func (g *Gatherer) Skip(it *plan.Item, s Source) {
	if g.Versions[short(it.Ref, it.Version)] = hosting; s.Own {
		g.Versions[short(it.Ref, it.Version)] = exempt
	}
	if g.Untraced == nil {
		g.Untraced = map[string]int{}
	}
	g.Untraced[it.Destination]++
}

// Take adds the subject's texts in an item's record.
func (g *Gatherer) Take(it *plan.Item, s Source, r *adapters.Record, c *config.Collection) {
	said := find.Said(r, c, find.Turn{Own: s.Own})
	texts := echo.SubjectsTexts(g.matcher, said, s.Whole)
	key := short(it.Ref, it.Version)
	if g.Versions[key] = mentioning; s.Own {
		g.Versions[key] = exempt
	} else if len(texts) > 0 {
		g.Versions[key] = hosting
	} else {
		return
	}
	if !g.Add(texts, it.Facts.Others, r, c) {
		g.Skip(it, s)
	}
}

// Add adds a record's texts, and reports whether they all fit. others are the other parties that the record
// names.
func (g *Gatherer) Add(texts, others []string, r *adapters.Record, c *config.Collection) (fits bool) {
	original := Original{Collection: c.Ref()}
	original.Written, _ = written(r, c)
	for _, id := range record.Select(r, c.Conversation) {
		original.Conversation, original.Place = strings.ToLower(id), find.Position(r, c)
		g.Conversations[original.Conversation] = true
	}
	g.noteTags(r, c)
	fits = true
	for _, text := range texts {
		for _, original.Text = range fingerprint.Pieces(withoutLabels(strings.ReplaceAll(text, match.Separator, "\n"), others)) {
			fits = g.add(original) && fits
		}
	}
	return fits
}

// withoutLabels removes lines that contain little more than another party's name, such as the heading of a
// graph entry. Other customers' records may have the same lines.
func withoutLabels(text string, others []string) string {
	const fewestWords = 2
	if len(others) == 0 {
		return text
	}
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		rest := line
		for _, other := range others {
			rest = strings.ReplaceAll(rest, other, "")
		}
		return rest != line && len(strings.Fields(rest)) < fewestWords && len(rest) < 20
	}), "\n")
}

func (g *Gatherer) add(o Original) (fits bool) {
	key := digest(o.Text)
	if i, known := g.byText[key]; known {
		if o.Text = g.Originals[i].Text; earlier(o, g.Originals[i]) < 0 {
			g.Originals[i] = o
		}
		return true
	}
	if g.bytes+len(o.Text) > MaxBytes {
		return false
	}
	o.Text = strings.Clone(o.Text)
	g.byText[key], g.bytes, g.Originals = len(g.Originals), g.bytes+len(o.Text), append(g.Originals, o)
	return true
}

// noteTags records the paths where the subject's id appears in a collection with no declared owner field.
// Other records probably have their owner's id at the same paths.
func (g *Gatherer) noteTags(r *adapters.Record, c *config.Collection) {
	const deepest, most = 3, 8
	paths, ids := g.Tags[c.Ref()], g.matcher.Subject().AllIDs()
	var walk func(path string, value gjson.Result, depth int)
	walk = func(path string, value gjson.Result, depth int) {
		if !value.IsObject() && slices.Contains(ids, value.String()) && !slices.Contains(paths, path) && len(paths) < most {
			paths = append(paths, path)
		} else if value.IsObject() && depth < deepest {
			value.ForEach(func(name, member gjson.Result) bool {
				walk(path+"."+name.Str, member, depth+1)
				return true
			})
		}
	}
	for i := 0; i < len(r.Fields) && len(c.Owner) == 0; i++ {
		if f := &r.Fields[i]; len(f.Value) > 0 && f.Value[0] == '{' {
			walk(f.Name, gjson.ParseBytes(f.Value), 0)
		} else if !f.Fixed {
			walk(f.Name, gjson.Result{Type: gjson.String, Str: string(f.Value)}, 0)
		}
	}
	g.Tags[c.Ref()] = paths
}
