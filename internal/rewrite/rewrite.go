// Package rewrite computes what redacting or anonymizing does to one record. It does no I/O, and depends on
// internal/text and packages record, find, datamap and plan.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/find"
	"unrecall/internal/text/echo"
	"unrecall/internal/text/redact"
	"unrecall/internal/text/repeat"
)

// Edit is a rewrite to carry out.
type Edit struct {
	*find.Subject
	Collection *config.Collection
	Action     plan.Action
	// Own is true if the record is the subject's own, so that a redaction keeps only what it states about others.
	Own bool
	// Serves is true if another customer uses the record, such as a gift card. It then stays, with its
	// numbers and codes.
	Serves bool
	// Wording, if set, is a reviewer's replacement for one text.
	Wording *Wording
	// Unlink holds the keys of erased sources. Keys holds erased records' distinctive keys, and Cut the
	// foreign keys to them.
	Unlink, Keys []string
	Cut          []plan.Pointer
	// Drop holds the clauses to remove because they repeat the subject: the record's own, or those of the source that it copies.
	Drop []string
	// Erased are the words of the record's deleted sources. Lost are the words redacted from its other
	// sources.
	Erased, Lost []uint32
	// Merged is true if the record also derives from someone else's records.
	Merged bool
	// Scoped is true if the request has a scope. Subject is then empty, so that no names or owner fields are
	// removed.
	Scoped bool
}

// For returns the edit for an item. related holds the item's lead, parents and targets, by number.
func For(subject *find.Subject, c *config.Collection, it *plan.Item, related map[int]*plan.Item, wording *Wording) Edit {
	e := Edit{Subject: subject, Collection: c, Action: it.Action, Own: it.Own(), Serves: it.Facts.Serves, Wording: wording, Drop: echo.Clauses(it.Facts.Echoes)}
	if head := related[it.Lead]; head != nil {
		e.Own = head.Own() && head.Action.Rewrites() || e.Own && it.Facts.Original
	}
	for _, n := range it.Parents {
		p := related[n]
		if p != nil && p.Action == plan.Delete && (it.Action != plan.Shell || it.SharesSources()) {
			e.Unlink = append(e.Unlink, p.Facts.Links[datamap.Link(c.Ref())]...)
		}
		if p != nil && it.Lead != 0 {
			e.Drop = append(e.Drop, echo.Clauses(p.Facts.Echoes)...)
		}
		switch {
		case p == nil || !it.Repeats() || it.Lead != 0:
		case p.Action == plan.Delete || p.Own():
			e.Erased = append(e.Erased, p.Facts.Lost...)
		default:
			e.Lost = append(e.Lost, p.Facts.Lost...)
		}
	}
	e.Drop = slices.DeleteFunc(e.Drop, func(clause string) bool { return wording != nil && slices.Contains(wording.Keeps, clause) })
	slices.Sort(e.Erased)
	slices.Sort(e.Lost)
	e.Merged, e.Scoped = it.SharesSources(), it.Facts.Scoped
	for _, n := range it.Targets {
		target := related[n]
		if target == nil || it.Action == plan.Shell && !target.Facts.Person && e.Own {
			continue
		}
		for _, p := range it.Facts.Pointers {
			if p.Cut && slices.Contains(target.Facts.Links[p.Link], p.Value) {
				e.Cut = append(e.Cut, p)
			}
		}
		if target.Facts.Token != "" && len(it.Facts.Keys) > 0 { // any target counts, since Keys may have the number of its earlier version
			e.Keys = append(e.Keys, find.Spellings(target.Facts.Token)...)
		}
	}
	return e
}

// Wording is a reviewer's own text, and the text that it replaces.
type Wording struct {
	Old string `json:"old"`
	New string `json:"new"`
	// Keeps are the clauses in Drop that the reviewer chose to keep.
	Keeps []string `json:"keeps,omitempty"`
}

// Result is a record as it will be.
type Result struct {
	After adapters.Record
	// Change turns the original record into After. The caller adds the vectors.
	Change adapters.Change
	// Empty is true if nothing worth keeping is left, so that the record is deleted instead.
	Empty bool
}

// Apply computes the edited record. An error says why the edit is impossible, and holds no record content.
func (e Edit) Apply(before *adapters.Record) (Result, error) {
	if e.Collection.WholeConversation {
		return Result{}, errors.New("its conversation cannot be edited in part; delete takes the whole conversation")
	}
	if e.Scoped && e.Action == plan.Anonymize {
		return Result{}, errors.New("it is words that are to be forgotten, and not a name; choose redact")
	}
	if e.mayGo() && e.Action == plan.Redact && e.standsForSubject(before) {
		return Result{Empty: true}, nil
	}
	after := shallow(before)
	err := e.untag(&after)
	untagged := shallow(&after)
	stated := true
	switch {
	case err != nil && !e.own():
	case e.Action == plan.Retain:
		e.Retain(e.Collection, &after)
	case e.own():
		stated = e.keepStatements(before, &after)
	case e.Action != plan.Clear:
		blank(&after, append(e.Details(e.Collection, before), e.ShortIDFields(e.Collection, before)...))
		untagged = shallow(&after)
		err = e.redact(&after, e.share(before))
	}
	// If the subject is in the record's key, delete the record if it is the subject's own or is only a link
	// row.
	keyed := errors.Is(err, record.ErrKey) && (e.own() && e.Wording == nil || len(record.Texts(before, e.Collection)) == 0)
	if e.mayGo() && (keyed || !stated || err == nil && !e.own() && e.Action != plan.Clear && e.nothingLeft(&untagged, &after) && !e.sharesValue(before)) {
		return Result{Empty: true}, nil
	}
	if err != nil {
		return Result{}, err
	}
	if err := errors.Join(e.dropKeys(&after), e.renewTwins(before, &after), keepsShape(before, &after)); err != nil {
		return Result{}, err
	}
	change, err := difference(before, &after)
	if !e.mayGo() {
		change.Vectors = e.blankVectors(before, &after)
	}
	return Result{After: after, Change: change}, err
}

// shallow copies a record but shares its values, which may be large. Edits replace values and never modify
// them.
func shallow(r *adapters.Record) adapters.Record {
	return adapters.Record{Key: r.Key, Fields: slices.Clone(r.Fields), Ends: r.Ends, Vectors: slices.Clone(r.Vectors)}
}

// blank makes the values at these paths null, or empty if they cannot be.
func blank(r *adapters.Record, paths []string) {
	for _, path := range paths {
		switch f, inner := record.Locate(r, path); {
		case f == nil:
		case inner != "":
			f.Value, _ = sjson.SetBytes(f.Value, inner, nil) // cannot fail: the path was just read
		case f.Required:
			f.Value = record.Blank(f)
		default:
			record.Drop(r, path)
		}
	}
}

func (e Edit) own() bool { return e.Own && (e.Action == plan.Redact || e.Action == plan.Shell) }

func (e Edit) mayGo() bool { return e.Action != plan.Shell && e.Action != plan.Retain && !e.Serves }

func (e Edit) redact(r *adapters.Record, share repeat.Share) error {
	e.dropMembers(r)
	// Set ignored fields and twins aside, and restore them unchanged. renewTwins recomputes the twins later.
	bare := record.WithoutTwins(e.Collection)
	original := shallow(r)
	r.Fields = r.Fields[:0]
	for i := range original.Fields {
		f := &original.Fields[i]
		value := record.Searched(&original, f, bare)
		reworded := e.dropShortIDs(&original, f, e.dropRepeats(f, e.reword(value), share))
		switch mentioned := value != nil && (e.mentions(reworded) || len(e.Drop) > 0 && record.Says(f)); {
		case value != nil && f.Dynamic && e.mentions([]byte(f.Name)):
		case !mentioned && bytes.Equal(reworded, value):
			r.Fields = append(r.Fields, *f)
		case f.Fixed:
			return fixedError(f)
		case f.Kind != adapters.Scalar:
			redacted, err := redact.Value(e.Matcher, reworded, redact.Options{Anonymize: e.Action == plan.Anonymize, Drop: e.Drop})
			if err != nil {
				return fmt.Errorf("%s cannot be rewritten: %w", record.FieldName(f), err)
			}
			if r.Fields = append(r.Fields, *f); bytes.Equal(redacted, value) {
				continue
			}
			if len(redacted) == 0 && f.Typed && !f.Required {
				r.Fields = r.Fields[:len(r.Fields)-1]
			} else {
				r.Fields[len(r.Fields)-1].Value = restore(&original, f, redacted, bare.Ignore)
			}
		}
	}
	return nil
}

func (e Edit) mentions(value []byte) bool {
	return e.Matcher.Mentions(value) || e.Action != plan.Anonymize && redact.HasPassage(value, e.Drop)
}

func (e Edit) reword(value []byte) []byte {
	if e.Wording == nil {
		return value
	}
	return replaceText(value, e.Wording.Old, e.Wording.New)
}

// nothingLeft reports whether all of the record's text was about the subject. A record that still has a
// sentence or a name stays, because it may be another customer's own row.
func (e Edit) nothingLeft(before, after *adapters.Record) bool {
	c := e.Collection
	if left := members(after); left < members(before) {
		return left == 0 // keep the record if any member is left, since that member may be someone else's
	}
	for _, vector := range c.Vectors {
		if old, _ := record.Text(before, vector.Of); old != "" {
			text, _ := record.Text(after, vector.Of)
			return strings.TrimSpace(text) == ""
		}
	}
	if len(e.Members(after)) > 0 {
		return false
	}
	was, is := record.Texts(before, c), record.Texts(after, c)
	if len(is) >= len(was) {
		return e.lostItsName(before, after, is)
	}
	main := record.Main(before, c, was)
	// If only a label was removed and not the main text, the record counts as empty only if nothing else is
	// in it.
	if !e.Matcher.Read([]byte(main)).Prose || slices.Contains(is, main) {
		return len(is) == 0 && len(before.Ends) == 0 && !slices.ContainsFunc(after.Fields, func(f adapters.Field) bool {
			return f.Dynamic && f.Kind != adapters.Scalar && len(f.Value) > 0
		}) && len(record.Select(after, c.Owner)) == 0
	}
	return !slices.ContainsFunc(is, func(text string) bool {
		reading := e.Matcher.Read([]byte(text))
		return reading.Prose || len(reading.Others) > 0 || !slices.Contains(was, text)
	})
}

func difference(before, after *adapters.Record) (adapters.Change, error) {
	var change adapters.Change
	left := make(map[string]*adapters.Field, len(after.Fields))
	for i := range after.Fields {
		left[after.Fields[i].Name] = &after.Fields[i]
	}
	for i := range before.Fields {
		was := &before.Fields[i]
		is := left[was.Name]
		switch {
		case is != nil && bytes.Equal(is.Value, was.Value):
		case was.Fixed:
			return change, fixedError(was)
		case is != nil:
			change.Set = append(change.Set, *is)
		case was.Required:
			return change, fmt.Errorf("%s cannot be null", record.FieldName(was))
		default:
			change.Clear = append(change.Clear, was.Name)
		}
	}
	return change, nil
}

func fixedError(f *adapters.Field) error {
	switch f.Name {
	case adapters.FieldLabels:
		return errors.New("a label holds the name, and cannot be changed")
	case adapters.FieldType:
		return errors.New("the relationship's type holds the name, and cannot be changed")
	case adapters.FieldKey, adapters.FieldTenant, adapters.FieldCollection:
		return errors.New("the key holds the name, and cannot be changed")
	}
	return fmt.Errorf("%s holds the name, and is part of the key or cannot be changed", record.FieldName(f))
}
