package plan

import (
	"cmp"
	"slices"

	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
)

// CommonAbove is the number of records above which an uncertain name form, such as "Ann", is too common to
// review.
const CommonAbove = 200

// itself returns the findings (the decision table's inputs) that follow from a record's own facts, ignoring its links.
func (s *settler) itself(f *Facts, layer config.Layer) finding.Set {
	described := f.About || f.Details
	sure := f.Owned || f.Certain || f.IsSubject || described
	shared := f.OtherOwner
	switch {
	case f.IsSubject:
	case f.Owned, f.About && !f.foreign():
		shared = shared || f.states() || f.Serves
	default: // a graph node that only mentions the subject is about something else, so it counts as shared
		shared = described || len(f.Others) > 0 || f.General || f.Part || f.Serves || f.foreign() || layer == config.Node
	}
	is := finding.If(sure, finding.Sure) | finding.If(sure && shared, finding.Shared) | f.repeats() |
		finding.If(f.has(TiesSubject), finding.Unmapped) |
		finding.If(f.Unsure && !described && !f.IsSubject && (!sure || f.Authored || !f.OtherOwner && !f.Claimed), finding.Doubtful) |
		finding.If(f.Details && !f.Owned && !f.OtherOwner, finding.Doubtful) | // with no owner, the details may be anyone's
		finding.If(s.possible(f), finding.Possible)
	switch {
	case is != 0:
	case f.Was != nil:
		is = map[erasure.Class]finding.Set{erasure.Sole: sole, erasure.Mixed: mixed, erasure.Uncertain: finding.Doubtful}[f.Was.Class]
	case f.Orphan:
		is = finding.Doubtful
	}
	if is |= finding.If(f.Unread && is != 0, finding.Unread); s.Reader {
		is &^= finding.Unread
	}
	return is
}

// repeats returns the findings (the decision table's inputs) that follow from text in which a record repeats the subject's words.
func (f *Facts) repeats() (is finding.Set) {
	for _, e := range f.Echoes {
		is |= finding.If(!e.Copy, finding.Echo) | finding.If(e.Copy, finding.Copy) | finding.If(e.Apart, finding.Apart) |
			finding.If(e.Unread, finding.Unread) | finding.If(e.Misread, finding.Misread)
	}
	return is
}

// possible reports whether a record's uncertain name forms count. A common form counts only if the record
// shares an owner or conversation with a certain match, or has the full name and no other owner.
func (s *settler) possible(f *Facts) bool {
	if len(f.Forms) > 0 && (s.ReviewCommon || !f.OtherOwner && f.namesake()) {
		return true
	}
	return slices.ContainsFunc(f.Forms, func(form string) bool { return s.formCount[form] <= CommonAbove && !slices.Contains(s.Common, form) }) ||
		len(f.Forms) > 0 && slices.ContainsFunc(f.Scopes, func(scope string) bool { return s.certainScopes[scope] })
}

// namesake reports whether the matcher found a full name, e-mail or phone that another customer has too.
func (f *Facts) namesake() bool { return slices.Contains(f.Matched, "shared_name") }

// NamesakesAccount reports whether the record is another person's row in a table of people, and may only share a name with the subject.
func (f *Facts) NamesakesAccount() bool {
	return f.Person && f.OtherOwner && !f.Certain && len(f.Forms) > 0
}

// OnlyPossible reports whether a record's only link to the subject is uncertain name forms, none of them a
// full name or address.
func (f *Facts) OnlyPossible() bool {
	return len(f.Forms) > 0 && !f.Certain && !f.Owned && !f.IsSubject && !f.Unsure && !f.Refers && !f.Orphan && f.Was == nil && f.Whole == "" &&
		len(f.Keys)+len(f.Echoes) == 0 && !f.namesake()
}

// explain returns a verdict's reason codes. An item that follows another gets only the codes for why it
// follows.
func explain(f *Facts, v Verdict) (why []string) {
	is := v.Findings
	if v.Lead != 0 || v.Class == "" || v.Action == Clear || is.Any(finding.Unaffected) {
		return is.Codes()
	}
	why, shared := slices.Clone(f.Matched), is.Any(finding.Shared)
	for _, reason := range []struct {
		holds bool
		code  string
	}{
		{f.Owned && !f.Scoped, "owner"}, {f.Owned && f.Scoped, "scope"}, {f.Unsure, "unsure_id"}, {f.About, "about_them"}, {f.Details, "particulars"}, {f.IsSubject, "subject_node"},
		{f.Was != nil, "returned"}, {shared && len(f.Others) > 0, "other_party"}, {f.Serves, "serves_other"},
		{shared && !f.Owned && f.General, "general"}, {shared && !f.Owned && f.Part, "part_of_other"},
	} {
		if reason.holds {
			why = append(why, reason.code)
		}
	}
	is |= finding.If(f.Refers, finding.Refers) | finding.If(f.Orphan, finding.SourceGone) | finding.If(shared && f.foreign(), finding.OtherOwner)
	return append(why, slices.DeleteFunc(is.Codes(), func(code string) bool { return slices.Contains(why, code) })...)
}

// merged combines the facts of a conversation's records, as if they were one record.
func merged(members []*Item) Facts {
	all := Facts{Ownership: Ownership{InPassing: true}}
	for _, m := range members {
		f := m.Facts
		all.Was = cmp.Or(all.Was, f.Was)
		all.Owned = all.Owned || f.Owned
		all.OtherOwner = all.OtherOwner || f.OtherOwner
		all.Certain = all.Certain || f.Certain
		all.General, all.Unread = all.General || f.General, all.Unread || f.Unread
		all.Forms = append(all.Forms, f.Forms...)
		all.Matched = append(all.Matched, f.Matched...)
		all.Echoes = append(all.Echoes, f.Echoes...)
		all.Unsure = all.Unsure || f.Unsure
		all.Others = append(all.Others, f.Others...)
		all.InPassing = all.InPassing && !f.states()
		all.Scopes = append(all.Scopes, f.Scopes...)
	}
	slices.Sort(all.Matched)
	all.Matched = slices.Compact(all.Matched)
	return all
}
