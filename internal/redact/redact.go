// Package redact rewrites a value so that it no longer tells of the subject.
package redact

import (
	"slices"

	"unrecall/internal/match"
)

// Options say how to rewrite.
type Options struct{ Anonymize bool }

// Value rewrites one field's value.
func Value(m *match.Matcher, value []byte, opts Options) ([]byte, error) {
	text, with := string(value), "[removed]"
	if opts.Anonymize {
		with = "Customer A"
	}
	for _, s := range slices.Backward(m.Find(text)) {
		text = text[:s.Start] + with + text[s.End:]
	}
	return []byte(text), nil
}
