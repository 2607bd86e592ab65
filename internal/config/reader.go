package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

const (
	maxProblems = 10
	// maxValues limits the values that are read, because YAML anchors can expand a small file
	// hugely.
	maxValues = 200_000
)

// reader walks a YAML tree and collects its problems. It is used instead of struct tags so that
// every problem has a line number, and none quotes a value, which may be a secret.
type reader struct {
	getenv   func(string) string
	problems []problem
	values   int
	links    []link
	offers   []offer
}

type problem struct {
	line int
	text string
}

// value is a position in the file. Its node is nil where the key is absent or null.
type value struct {
	r    *reader
	node *yaml.Node
	path string
	line int
	// preset is set if the value comes from a preset. Its ${names} are then the preset's names, and
	// not environment variables.
	preset *presetUse
	// more holds items that another preset adds to this list.
	more []value
}

func (v value) set() bool { return v.node != nil }

func (v value) isScalar() bool { return v.set() && v.node.Kind == yaml.ScalarNode }

func (v value) fail(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if v.path != "" {
		text = v.path + ": " + text
	}
	if p := (problem{v.line, text}); len(v.r.problems) < maxProblems && !slices.Contains(v.r.problems, p) {
		v.r.problems = append(v.r.problems, p)
	}
}

func (r *reader) err() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for _, p := range r.problems {
		errs = append(errs, fmt.Errorf("line %d: %s", p.line, p.text))
	}
	return errors.Join(errs...)
}

func (v value) child(key string, node *yaml.Node) value {
	c := value{r: v.r, path: strings.Trim(v.path+"."+key, "."), line: v.line, preset: v.preset}
	if node == nil {
		return c
	}
	if v.preset == nil {
		c.line = node.Line
	}
	if v.r.values++; v.r.values > maxValues {
		value{r: v.r, line: 1}.fail("the config expands to over %d values; use fewer anchors", maxValues)
		return c
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.ShortTag() != "!!null" {
		c.node = node
	}
	return c
}

// mapping is a checked YAML mapping.
type mapping struct {
	value
	keys    []string
	entries map[string]value
}

func (m mapping) get(key string) value {
	if v, ok := m.entries[key]; ok {
		return v
	}
	return m.child(key, nil)
}

// plainWord matches a key that is safe to quote in an error. Any other key could be a password that
// a typo turned into a key.
var plainWord = regexp.MustCompile(`^[\pL\d_-]{1,64}$`)

// mapping reads v as a mapping of the known keys, or of any keys if none are given.
func (v value) mapping(known ...string) mapping {
	m := mapping{value: v, entries: map[string]value{}}
	m.add(v, known, 0)
	return m
}

func (m *mapping) add(v value, known []string, depth int) {
	if !v.set() {
		return
	}
	if v.node.Kind != yaml.MappingNode || depth > 8 {
		v.fail("expected `key: value` pairs here; check the indentation, and the space after each colon")
		return
	}
	var merged []value
	for pair := range slices.Chunk(v.node.Content, 2) {
		key, at := pair[0].Value, v.child("", pair[0])
		_, repeated := m.entries[key]
		switch {
		case key == "<<":
			merged = append(merged, v.child("", pair[1]).list()...)
		case repeated && depth > 0:
		case repeated:
			at.fail("the key %q is given twice; remove one", key)
		case known != nil && !slices.Contains(known, key):
			at.fail("unknown key%s; %s", quoted(key), suggest(key, known))
		default:
			entry := v.child(key, pair[1])
			entry.line = at.line
			m.keys, m.entries[key] = append(m.keys, key), entry
		}
	}
	for _, other := range merged {
		m.add(other, known, depth+1)
	}
}

// over returns m with the keys and values of base that m lacks.
func (m mapping) over(base mapping) mapping {
	entries := maps.Clone(base.entries)
	maps.Copy(entries, m.entries)
	m.entries = entries
	return m
}

// list reads a sequence. A single value is a list of one.
func (v value) list() []value {
	if !v.set() || v.leftOut() {
		return v.more
	}
	if v.node.Kind != yaml.SequenceNode {
		return append([]value{v}, v.more...)
	}
	var items []value
	for _, node := range v.node.Content {
		items = append(items, v.child("", node))
	}
	return append(items, v.more...)
}

var (
	reference = regexp.MustCompile(`\$?\$\{[^}]*\}?`)
	variable  = regexp.MustCompile(`^\$\{([A-Za-z_]\w*)\}$`)
)

// expand returns a scalar with its ${VARIABLES} filled in. An empty variable is an error, unless
// mayBeEmpty is set.
func (v value) expand(mayBeEmpty bool) string {
	if !v.set() {
		return ""
	}
	if v.node.Kind != yaml.ScalarNode {
		v.fail("expected one value; if it has braces, brackets or a colon, put it in quotes")
		return ""
	}
	return reference.ReplaceAllStringFunc(v.node.Value, func(ref string) string {
		if strings.HasPrefix(ref, "$$") {
			return ref[1:]
		}
		name := variable.FindStringSubmatch(ref)
		if name == nil {
			v.fail("a variable is written ${NAME}; for a literal ${, write $${")
			return ""
		}
		if v.preset != nil {
			return v.preset.name(name[1])
		}
		text := v.r.getenv(name[1])
		if text == "" && !mayBeEmpty {
			v.fail("the environment variable %s is not set, or is empty; export it", name[1])
		}
		return text
	})
}

func (v value) text() string { return v.expand(false) }

// required returns the value's text, and reports a problem if it is empty.
func (v value) required() string {
	before := len(v.r.problems)
	text := v.text()
	if strings.TrimSpace(text) == "" && len(v.r.problems) == before {
		v.fail("is required")
	}
	return text
}

func (v value) texts() []string {
	var texts []string
	for _, item := range v.list() {
		texts = append(texts, item.required())
	}
	return texts
}

// oneOf reads a value that must be one of the choices. If fallback is "", the value is required.
func (v value) oneOf(fallback string, choices ...string) string {
	if !v.set() && fallback != "" {
		return fallback
	}
	text := v.text()
	switch {
	case slices.Contains(choices, text):
		return text
	case text == "":
		v.fail("is required; %s", suggest("", choices))
	default:
		v.fail("unknown value%s; %s", quoted(v.node.Value), suggest(text, choices))
	}
	return ""
}

func (v value) flag() bool {
	switch strings.ToLower(v.text()) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off", "":
	default:
		v.fail("expected true or false")
	}
	return false
}

func (v value) count(fallback, least int) int {
	if !v.set() {
		return fallback
	}
	n, err := strconv.Atoi(strings.ReplaceAll(v.text(), "_", ""))
	if err != nil || n < least {
		v.fail("expected a whole number, %d or more, with no commas", least)
	}
	return n
}

func (v value) rate() float64 {
	if !v.set() {
		return 0
	}
	n, err := strconv.ParseFloat(v.text(), 64)
	if err != nil || !(n >= 0) || math.IsInf(n, 0) {
		v.fail("expected a number of records a second, such as 500")
	}
	return n
}

const day = 24 * time.Hour

func (v value) duration(fallback time.Duration) time.Duration {
	if !v.set() {
		return fallback
	}
	text := v.text()
	d, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		d = time.Duration(n) * day
	}
	if err != nil || d <= 0 {
		v.fail("expected a length of time with its unit, such as 30s, 5m, 12h or 35d")
	}
	return d
}

func quoted(word string) string {
	if !plainWord.MatchString(word) {
		return ""
	}
	return fmt.Sprintf(" %q", word)
}

// suggest returns a hint for an error: the choice that word is probably a typo of, or else all
// choices.
func suggest(word string, choices []string) string {
	best, least := "", 3
	for _, choice := range choices {
		if word == "" || len(word) > 100 {
			break
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); d < least && d < len(choice) {
			best, least = choice, d
		}
	}
	if best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "use one of: " + strings.Join(choices, ", ")
}
