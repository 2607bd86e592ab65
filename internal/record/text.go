package record

import (
	"slices"
	"strings"
	"unicode"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

// isIdentifier reports whether text is a machine-made token: ASCII with no space, and with a digit or
// underscore, or long hex.
func isIdentifier(text string) bool {
	marked, hex := false, len(text) >= 16
	for _, c := range []byte(text) {
		if c < '!' || c > '~' {
			return false
		}
		marked, hex = marked || c-'0' < 10 || c == '_', hex && c-'a' < 6
	}
	return marked || hex
}

// Texts returns the human-readable texts in a record. It leaves out keys, ids, times, owners, sources and
// twins (fields computed from another field).
func Texts(r *adapters.Record, c *config.Collection) []string {
	skip := Select(r, slices.Concat(c.Owner, c.Refers, c.Conversation, c.SourceFields()))
	bare := WithoutTwins(c)
	var texts []string
	for i := range r.Fields {
		f := &r.Fields[i]
		if f.Kind == adapters.Scalar || f.Name != adapters.FieldValue && strings.HasPrefix(f.Name, "$") {
			continue
		}
		for _, text := range match.Texts(Searched(r, f, bare)) {
			if strings.ContainsFunc(text, unicode.IsLetter) && !isIdentifier(text) && !isCounterOrTime(text) && !slices.Contains(skip, text) {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// WithoutTwins returns a copy of the collection that also ignores its twins (fields computed from another
// field).
func WithoutTwins(c *config.Collection) *config.Collection {
	bare := *c
	bare.Ignore = slices.Clone(c.Ignore)
	for _, twin := range c.Twins {
		bare.Ignore = append(bare.Ignore, twin.Field)
	}
	return &bare
}

// Main returns a record's main text: the field that its vector embeds, or else the longest of its texts.
func Main(r *adapters.Record, c *config.Collection, texts []string) string {
	for _, vector := range c.Vectors {
		if text, _ := Text(r, vector.Of); text != "" {
			return text
		}
	}
	main := ""
	for _, text := range texts {
		if len(text) > len(main) {
			main = text
		}
	}
	return main
}

// Embedded returns the text that a vector embeds, and whether the record has the vector's field. A template
// line is skipped if the record has none of that line's fields. If the vector's field is empty, so is the
// text.
func Embedded(r *adapters.Record, v config.Vector) (string, bool) {
	text, has := Text(r, v.Of)
	if v.Template != "" && text != "" {
		var lines []string
		for line := range strings.SplitSeq(v.Template, "\n") {
			fields, filled := 0, 0
			line = config.Placeholder.ReplaceAllStringFunc(line, func(braced string) string {
				value, has := Text(r, braced[1:len(braced)-1])
				if fields++; has {
					filled++
				}
				return value
			})
			if filled > 0 || fields == 0 && (line != "" || len(lines) > 0) {
				lines = append(lines, line)
			}
		}
		text = strings.Join(lines, "\n")
	}
	if v.OneLine {
		text = strings.ReplaceAll(text, "\n", " ")
	}
	return text, has
}

// EmbedsSource reports whether one of the record's vectors embeds a field that only its source record has.
func EmbedsSource(r *adapters.Record, c *config.Collection) bool {
	return len(c.Sources) > 0 && slices.ContainsFunc(c.Vectors, func(v config.Vector) bool {
		_, own := Text(r, v.Of)
		return !own
	})
}

// Says reports whether a field can hold text that someone wrote, unlike a key, number or label.
func Says(f *adapters.Field) bool {
	return f.Kind != adapters.Scalar && !f.Fixed && !f.Typed && string(f.Value) != "null" && !redact.Structural(f.Name) && (f.Name == adapters.FieldValue || !strings.HasPrefix(f.Name, "$"))
}
