package redact

import (
	"regexp"
	"slices"
	"strings"

	"unrecall/internal/text/decode"
)

// voice says who wrote a part of a value, which decides how much of it is removed.
type voice uint8

const (
	anyones    voice = iota // not the subject's: remove only what is about the subject
	own                     // the subject's: keep only statements about other parties
	aboutOther              // the subject's notes on another party: treated as own if they say "I" or "you"
)

// wrappers are members that hold their object's real content, like "fields" in a Redis stream entry.
var wrappers = set(`fields data kwargs payload metadata meta properties value`)

var namePart = regexp.MustCompile(`(?i)^(?:first|last|given|family|sur|fore)[_ -]?(?:name)?$`)

// claim is what an object's members say about who owns the object.
type claim struct {
	subject, other bool
	speaker        bool // the other party wrote it
	stranger       bool // its writer is an id that is not known
	byID           bool
}

// whose returns the voice of object n. outer is the voice of the enclosing value.
func (d document) whose(n *decode.Node, outer voice) voice {
	var c claim
	d.claims(n, &c, 0)
	switch {
	case c.subject && !c.other && (c.byID || !c.stranger):
		return own
	case !c.other || outer == anyones || c.subject && !c.speaker:
		return outer
	case c.speaker:
		return anyones
	}
	return aboutOther
}

func (d document) claims(n *decode.Node, c *claim, depth int) {
	const longest = 300
	var name []string // from separate members such as first_name and last_name
	hasRole := slices.ContainsFunc(n.Children, func(m decode.Node) bool { return m.Name == "role" })
	for i := range n.Children {
		member := &n.Children[i]
		if member.Kind != '{' && (member.Kind != '"' || member.End-member.Start > longest) {
			continue
		}
		whose, speaker := identifying(member.Name)
		if member.Kind == '{' {
			var inner claim
			if depth == 0 && (speaker && d.hasContent(n) || wrappers[member.Name] && !d.hasContent(n) || member.Name == "name") {
				d.claims(member.Open(d.text), &inner, 1)
			}
			c.subject, c.other, c.byID = c.subject || inner.subject, c.other || inner.other, c.byID || inner.byID
			c.speaker = c.speaker || inner.other && (speaker || inner.speaker)
			continue
		}
		switch value := member.Text(d.text); {
		case namePart.MatchString(member.Name):
			name = append(name, value)
		case !whose || value == "" || strings.HasSuffix(strings.ToLower(member.Name), "by") && !d.hasContent(n):
		case d.m.Owns(value) || speaker && d.m.Identifies(value):
			c.subject, c.byID = true, c.byID || speaker
		case d.m.Lists(value):
			c.other, c.speaker = true, c.speaker || speaker || hasRole
		case speaker && Structural(member.Name) && len(d.m.Subject().AllIDs()) > 0:
			c.stranger = true
		}
	}
	if len(name) == 2 {
		c.subject = c.subject || d.m.Owns(name[0]+" "+name[1]) || d.m.Owns(name[1]+" "+name[0])
	}
}

// hasContent reports whether an object has a text of its own, as a message does.
func (d document) hasContent(n *decode.Node) bool {
	return slices.ContainsFunc(n.Children, func(m decode.Node) bool { return m.Kind == '"' && contents[m.Name] })
}

// refers reports whether an object belongs to another party and only refers to the subject, as in {"id":
// "u_1002", "invited_by": "u_1001"}.
func (d document) refers(n *decode.Node) bool {
	var c claim
	d.claims(n, &c, 0)
	if c.subject {
		return c.other && c.speaker && !c.byID
	}
	return c.other || c.stranger || slices.ContainsFunc(n.Children, func(m decode.Node) bool {
		return slices.ContainsFunc(nameWords(m.Name), func(w string) bool { return references[w] }) && d.m.Identifies(m.Text(d.text))
	})
}

var references = set(`to recipient receiver cc bcc assignee assigned by manager mention mentioned parent reply target referrer reviewer`)
