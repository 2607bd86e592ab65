package config

import (
	"embed"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters/all"
)

// presetFiles has one file for each preset. A file has a section for each kind of store, written
// like a destination in the config, with these extra keys:
//
// names gives the default for each ${name}, which a destination's own `names` overrides. A null
// default must be overridden, and "" drops the setting that uses the name.
//
// offers gives values for names in other destinations that use the same preset, or a preset whose
// name starts with this one's.
//
// ghost is the default for the destination's ghost id.
//
//go:embed presets/*.yaml
var presetFiles embed.FS

// presetUse is a preset as one destination uses it.
type presetUse struct {
	preset string
	at     value
	body   mapping
	names  map[string]string
	needed map[string]bool // the names with no default
}

type offer struct{ preset, name, text string }

// Presets returns the names of the presets.
func Presets() []string {
	entries, _ := presetFiles.ReadDir("presets") // an embedded directory can always be read
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return names
}

// openPresets reads a destination's `preset`. That is one preset or a list of them, and each is
// either a name or {name, names}.
func openPresets(m mapping, d *Destination) []*presetUse {
	var uses []*presetUse
	var known []string
	shared := m.get("names").mapping()
	for _, item := range m.get("preset").list() {
		name, own := item, mapping{}
		if !item.isScalar() {
			entry := item.mapping("name", "names")
			name, own = entry.get("name"), entry.get("names").mapping()
		}
		use := openPreset(name, d.Kind)
		if use == nil {
			return nil
		}
		names := slices.Sorted(maps.Keys(use.names))
		checkNames(own, names)
		for key, v := range own.over(shared).entries {
			if slices.Contains(names, key) {
				use.names[key] = v.text()
			}
		}
		use.names["destination"] = d.Name
		for key, v := range use.body.get("offers").mapping().entries {
			m.r.offers = append(m.r.offers, offer{use.preset, key, v.text()})
		}
		uses, known = append(uses, use), append(known, names...)
		d.Presets = append(d.Presets, use.preset)
	}
	checkNames(shared, known)
	return uses
}

func checkNames(given mapping, known []string) {
	for _, key := range given.keys {
		at := given.get(key)
		at.path = given.path
		if len(known) == 0 {
			at.fail("no preset here has names to change; remove them")
		} else if !slices.Contains(known, key) {
			at.fail("the preset has no name%s; %s", quoted(key), suggest(key, known))
		}
	}
}

func openPreset(at value, kind string) *presetUse {
	use := &presetUse{preset: at.oneOf("", Presets()...), at: at, names: map[string]string{}, needed: map[string]bool{}}
	if use.preset == "" {
		return nil
	}
	data, _ := presetFiles.ReadFile("presets/" + use.preset + ".yaml") // oneOf has checked that the file exists
	root, err := parseYAML(data)
	if err != nil {
		at.fail("%v", err)
		return nil
	}
	file := value{r: at.r, node: root, path: at.path, line: at.line, preset: use}.mapping(all.Kinds()...)
	if !file.get(kind).set() {
		at.fail("%s has no layout for %s, only for %s", use.preset, kind, strings.Join(file.keys, ", "))
		return nil
	}
	use.body = file.get(kind).mapping("names", "offers", "ghost", "collections", "exclude")
	for key, v := range use.body.get("names").mapping().entries {
		use.names[key], use.needed[key] = v.text(), !v.set()
	}
	return use
}

// name returns the value of ${key} in a preset. If it has no default, the config must give it, or
// exactly one other destination must offer it.
func (u *presetUse) name(key string) string {
	if u.names[key] != "" {
		return u.names[key]
	}
	var offered []string
	for _, o := range u.at.r.offers {
		if strings.HasPrefix(u.preset, o.preset) && o.name == key {
			offered = append(offered, o.text)
		}
	}
	switch {
	case len(offered) == 1:
		return offered[0]
	case !u.needed[key]:
		return ""
	case len(offered) == 0:
		u.at.fail("%s cannot tell its %s by itself; add `names: {%s: ...}` to this destination", u.preset, key, key)
	default:
		u.at.fail("%s could take its %s from %s; choose with `names: {%s: ...}`", u.preset, key, strings.Join(offered, " or "), key)
	}
	return key
}

// leftOut reports whether a preset's setting expands to "", which means that the setting is
// dropped.
func (v value) leftOut() bool { return v.preset != nil && v.isScalar() && v.text() == "" }

// join adds the owners and vectors of other to m. It is used when two presets describe the same
// collection, as two graph presets do with the catch-all for nodes.
func (m mapping) join(other mapping) {
	for _, key := range []string{"owner", "vector"} {
		v := m.get(key)
		v.more = append(v.more, other.get(key).list()...)
		m.entries[key] = v
	}
}
