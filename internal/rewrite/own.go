package rewrite

import (
	"bytes"
	"net/netip"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/record"
	"unrecall/internal/text/redact"
)

// keepStatements empties a record that the subject wrote, except for its statements about other parties and
// its structural fields. It reports whether any such statement is left.
func (e Edit) keepStatements(before, r *adapters.Record) (stated bool) {
	c, layout := e.Collection, e.Layout(e.Collection, r)
	var links []string
	for _, twin := range c.Twins {
		links = append(links, twin.Field)
	}
	for _, s := range slices.Concat(c.Owner, c.Conversation, layout.Refers(), c.SourceFields()) {
		links = append(links, s.Path)
	}
	for _, fk := range layout.Out {
		links = append(links, fk.Fields...)
	}
	var theirs, others []string
	if e.Serves {
		others, theirs = e.Stakes(c, before)
		links = append(links, others...)
	}
	original, tags := shallow(r), e.ShortIDFields(c, r)
	r.Fields = r.Fields[:0]
	for i := range original.Fields {
		f := original.Fields[i]
		named := c.Layer == config.Node && f.Name == "name" // a node's name says whom the node is about, so it normally stays
		tag := slices.Contains(tags, f.Name)                // the field has the subject's id, which may be too short for the matcher to find
		value := e.reword(f.Value)
		switch {
		case f.Dynamic && e.mentions([]byte(f.Name)):
			continue
		case f.Fixed, slices.Contains(links, f.Name), (named || redact.Structural(f.Name) && isLabel(&f)) && !e.mentions(f.Value) && !tag:
		case e.Serves && !slices.Contains(theirs, f.Name) && isLabel(&f) && !e.mentions(f.Value) && !tag:
		case f.Dynamic && e.LikeAnID(f.Name): // this map entry is under another party's id, so keep it
			stated = true
		case e.Wording != nil && string(value) == e.Wording.New:
			f.Value, stated = value, true
		case e.Scoped && (f.Kind == adapters.Scalar || f.Typed): // keep the time, which orders the conversation
		case (f.Kind == adapters.Scalar || f.Typed) && !f.Required:
			continue
		case f.Kind == adapters.Scalar || f.Typed:
			f.Value = record.Blank(&f)
		case e.Scoped: // with a scope, blank the whole text, even its statements about other people
			f.Value = restore(&original, &original.Fields[i], record.Blank(&f), links)
		default:
			left, err := redact.Value(e.Matcher, value, redact.Options{Own: true, Drop: e.Drop})
			stated = stated || redact.States(e.Matcher, record.Searched(&original, &original.Fields[i], record.WithoutTwins(c))) &&
				(len(e.Drop) == 0 || len(e.Matcher.Read(left).Others) > 0)
			if err != nil || len(left) == 0 {
				left = record.Blank(&f)
			}
			f.Value = restore(&original, &original.Fields[i], left, links)
		}
		r.Fields = append(r.Fields, f)
	}
	return stated
}

// isLabel reports whether a field is a number, time, code or list of ids, and not text that someone wrote.
func isLabel(f *adapters.Field) bool {
	if _, notAddress := netip.ParseAddr(string(f.Value)); notAddress == nil || bytes.ContainsAny(f.Value, "@{") {
		return false
	}
	return f.Kind == adapters.Scalar || f.Typed || f.Kind != adapters.Binary && !datamap.HasWords(bytes.ReplaceAll(f.Value, []byte(", "), nil)) ||
		strings.Trim(string(f.Value), "0123456789-+:./ TZUC") == ""
}

// blankVectors returns a constant replacement for each vector whose text is gone or unknown. It removes those
// vectors from after, so that they are not embedded again.
func (e Edit) blankVectors(before, after *adapters.Record) (blank []adapters.Vector) {
	after.Vectors = slices.DeleteFunc(after.Vectors, func(v adapters.Vector) bool {
		embeddings, err := Embeddings(&adapters.Record{Fields: after.Fields, Vectors: []adapters.Vector{v}}, nil, e.Collection)
		if v.Auto || len(v.Values) == 0 || SameText(before, after, e.Collection) || err == nil && (len(embeddings) == 0 || embeddings[0].Text != "") {
			return false
		}
		values := make([]float32, len(v.Values))
		values[0] = 1 // a cosine index rejects an all-zero vector
		blank = append(blank, adapters.Vector{Name: v.Name, Values: values})
		return true
	})
	return blank
}
