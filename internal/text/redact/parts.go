package redact

import (
	"slices"

	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
)

// Part is one text inside a value.
type Part struct {
	Text    string
	Own     bool   // the subject wrote it
	Speaker string // otherwise the writer's id, name or role, if the value gives one
}

// Parts returns the texts inside a value in order, each with its writer. In a JSON conversation, each message
// names its own writer. own says whether the value as a whole is the subject's.
func Parts(m *match.Matcher, value []byte, own bool) (parts []Part) {
	rewriter{m: m}.parts(value, 0, Part{Own: own}, func(p Part) { parts = append(parts, p) })
	return parts
}

func (r rewriter) parts(value []byte, layer int, by Part, visit func(Part)) {
	roots := decode.Outline(value)
	if roots == nil || layer > decode.MaxLayers {
		decode.Texts(value, func(text []byte) { visit(Part{string(text), by.Own, by.Speaker}) })
		return
	}
	d := document{rewriter: r, text: value, layer: layer}
	var walk func(n *decode.Node, by Part)
	walk = func(n *decode.Node, by Part) {
		n = n.Open(value)
		switch whose, _ := identifying(n.Name); {
		case n.Kind == '"' && !whose && !Structural(n.Name):
			r.parts([]byte(n.Text(value)), layer+1, by, visit)
		case n.Kind == '{':
			by = d.writer(n, by)
		}
		for i := range n.Children {
			walk(&n.Children[i], by)
		}
	}
	for i := range roots {
		walk(&roots[i], by)
	}
}

// writer returns who wrote object n. outer is the writer of the enclosing value.
func (d document) writer(n *decode.Node, outer Part) Part {
	outerVoice := anyones
	if outer.Own {
		outerVoice = own
	}
	// Check the role first, because a model's reply may carry the id of the user that it answers.
	if slices.ContainsFunc(n.Children, func(m decode.Node) bool { return m.Name == "role" && m.Kind == '"' && m.Text(d.text) == "assistant" }) {
		return Part{Speaker: "assistant"}
	}
	if d.whose(n, outerVoice) == own {
		return Part{Own: true}
	}
	by := Part{Speaker: outer.Speaker}
	for i := range n.Children {
		member := &n.Children[i]
		if whose, speaker := identifying(member.Name); member.Kind == '"' && (speaker || whose && member.Name == "name") {
			return Part{Speaker: member.Text(d.text)}
		} else if member.Name == "role" {
			by.Speaker = member.Text(d.text)
		}
	}
	return by
}
