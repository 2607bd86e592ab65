package plan

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/erasure"
	"unrecall/internal/plan/finding"
	"unrecall/internal/text/repeat"
)

// sources returns the newest items of the records that an item derives from.
func (m *manifest) sources(it *Item) (records []*Item) {
	for _, key := range it.Facts.Sources {
		linked := m.linked[link{it.CollectionRef(), key}]
		if len(linked) == 0 {
			linked = m.linked[link{it.CollectionRef(), otherCase(key)}]
		}
		for _, record := range linked {
			if record.Ref != it.Ref && !slices.Contains(records, record) {
				records = append(records, record)
			}
		}
	}
	return records
}

// otherCase returns a lower-case UUID in upper case, and the reverse, because clients write it either way.
func otherCase(value string) string {
	end := strings.LastIndexByte(value, 0) + 1 // the end of the link's tag
	switch tag, key := value[:end], value[end:]; {
	case uuid.Validate(key) != nil:
		return value
	case strings.ToLower(key) != key:
		return tag + strings.ToLower(key)
	default:
		return tag + strings.ToUpper(key)
	}
}

// parents returns the item's sources in the manifest, except those whose change has already been applied to
// the item.
func (s *settler) parents(it *Item, own ownFindings) (parents []*Item) {
	earlier := s.rewritten(it)
	for _, record := range s.sources(it) {
		p := s.current(record)
		if p == nil {
			continue
		}
		renewed := p.State == Done && p.Action.Rewrites() && p.Pass < it.Pass && (it.Rebuilt || it.Copies(p)) ||
			earlier != nil && slices.Contains(earlier.Parents, p.N)
		if !renewed || own.class != "" {
			parents = append(parents, p)
		}
	}
	return parents
}

// outdated reports whether a finished rewrite must be planned again, because its source was planned again or
// another record that it points to is now being deleted. It covers rewrites that did not change the record's
// version, which a search would not notice.
func (s *settler) outdated(it *Item) bool {
	return it.Action.Rewrites() && it.Version == it.Expected && (slices.ContainsFunc(s.parents(it, ownFindings{}), func(p *Item) bool {
		return !it.Facts.Original && p.Round > it.Round && (p.waits() || p.acts() && p.Action != Clear)
	}) || slices.ContainsFunc(s.targets(it), func(n int) bool { return !slices.Contains(it.Targets, n) && s.byNumber[n].Seen <= it.Seen }))
}

// Copies reports whether the item contains a complete text of its source.
func (it *Item) Copies(source *Item) bool {
	f, texts := &it.Facts, source.Facts.Texts
	return f.Main != 0 && slices.Contains(texts, f.Main) ||
		len(f.Parts) > 0 && !slices.ContainsFunc(f.Parts, func(part uint64) bool { return !slices.Contains(texts, part) })
}

// stale reports whether the app has changed a source's text since the item was found.
func (s *settler) stale(it, source *Item) bool {
	return !it.Facts.Original && it.Pass < source.Pass && !it.Copies(source) && slices.ContainsFunc(s.versions[source.Ref], func(v *Item) bool {
		return v.State == Changed && slices.ContainsFunc(v.Facts.Texts, func(text uint64) bool { return !slices.Contains(source.Facts.Texts, text) })
	})
}

// losesText reports whether a redaction changes what the record says, and not only its tags and references.
func (it *Item) losesText() bool {
	return it.acts() && it.Action != Clear && it.Action != Retain && (it.Own() || it.Facts.Certain || len(it.Facts.Forms)+len(it.Facts.Echoes) > 0 || it.Reworded)
}

// affects reports whether what is done to a source must also be done to the item. A redacted source affects
// only items that may repeat the removed text, and not the rest of someone else's conversation.
func (s *settler) affects(source, it *Item, own ownFindings) bool {
	f, from := &it.Facts, &source.Facts
	switch {
	case source.deleted():
		return true
	case s.stale(it, source):
		return source.State != Held
	case source.acts() && source.Action == Retain:
		return !f.Original
	case !source.losesText():
		return false
	case f.Original && source.Own():
		return !f.foreign() && !s.shared(it)
	case f.Original:
		return !f.Owned && it.Copies(source)
	}
	excerpt := own.class == "" && !source.Reworded && !f.EmbedsSource && len(f.Words) > 1 && repeat.Shared(f.Words, from.Left) == len(f.Words)
	return !excerpt
}

// derived plans a record according to its sources. It returns false if they do not affect it.
func (s *settler) derived(it *Item, own ownFindings) (Verdict, bool) {
	var acting, staying []*Item
	for _, p := range s.parents(it, own) {
		switch {
		case p.unsettled() && it.Decision == "" && (!it.Facts.Original || !it.Facts.Owned || p.Own()):
			// The source p is undecided, so wait for it. Give no class yet to a record that may turn out to be unaffected.
			if it.Facts.Original && own.class == "" && (it.Facts.foreign() || !p.Own()) {
				return Verdict{State: Following, Lead: p.Head()}, true
			}
			return follow(p, finding.Derived), true
		case s.affects(p, it, own):
			acting = append(acting, p)
		default:
			staying = append(staying, p)
		}
	}
	var v Verdict
	var ok bool
	if len(acting) == 0 {
		v, ok = s.ofStaying(it, own, staying)
		acting = slices.DeleteFunc(staying, func(p *Item) bool { return !v.Findings.Any(finding.Repeats) || !p.acts() })
	} else {
		v, ok = s.ofActing(it, own, acting, len(staying) > 0)
	}
	for _, p := range acting {
		v.Parents = append(v.Parents, p.N)
	}
	return v, ok
}

// Repeats reports whether the record may repeat text removed from its sources, so that redaction removes
// those sentences too.
func (it *Item) Repeats() bool { return it.has(finding.Repeats | finding.SharedSource) }

// SharesSources reports whether the record derives from someone else's records too.
func (it *Item) SharesSources() bool { return it.has(finding.SharedSource) }

// ofStaying plans a record whose sources are kept, or are changed in a way that does not affect it.
func (s *settler) ofStaying(it *Item, own ownFindings, staying []*Item) (Verdict, bool) {
	if len(staying) == 0 {
		return Verdict{}, false
	}
	f, p := &it.Facts, staying[0]
	switch {
	case p.State == Gone && own.class == "" && !f.foreign(): // the app removed the source before any decision, so treat the record as doubtful
		it.Empty = it.Empty || it.Decision.Rewrites()
		return s.decide(it, finding.Doubtful|finding.SourceGone), true
	case p.State == Gone:
	case (p.Action == Retain || p.has(finding.StaysByLaw)) && own.class == "" && !f.foreign() && f.Retained:
		return Verdict{State: Ready, Class: erasure.Sole, Action: Retain, Findings: finding.StaysByLaw, Lead: p.Head()}, true
	case (p.Action == Retain || p.has(finding.StaysByLaw)) && own.class == "" && !f.foreign():
		return Verdict{State: Kept, Class: erasure.Sole, Findings: finding.StaysByLaw, Lead: p.Head()}, true
	case p.losesText() && p.Own() && p.Action != Anonymize && f.Part && !f.foreign() && own.class == "" && s.rewritten(it) == nil:
		// The source is the subject's, but this record has no owner and others write there too. So treat it as doubtful.
		return s.decide(it, finding.Doubtful|finding.Derived|finding.OwnWords), true
	case p.losesText() && f.Original && !f.Owned && repeat.Shared(f.Words, p.Facts.Lost) > 0 && (own.class != "" || s.rewritten(it) == nil):
		// The record shares words with the text removed from its source. That may be chance, so it is doubtful without other evidence.
		sure := f.Certain && own.class == erasure.Mixed || own.class == erasure.Sole
		return s.decide(it, own.is|finding.Repeats|finding.If(sure, mixed)|finding.If(!sure && (own.is == 0 || own.class == erasure.Mixed), finding.Doubtful)), true
	case p.Facts.OtherOwner && !p.Facts.Owned && !f.Original && own.class == erasure.Sole && f.Owned:
		// The subject owns the record, but someone else owns its source, so treat the record as mixed.
		return s.decide(it, mixed|finding.Derived|finding.OtherOwner), true
	case p.acts() || p.unsettled() || it.Decision != "" || p.has(finding.Unaffected):
	case f.Original && p.State == Kept && (own.class != "" || f.Refers || len(f.Keys) > 0) && !it.Copies(p):
	// Keeping a source normally keeps what derives from it. This record has more than the source, so plan it
	// separately.
	case own.class == "" || own.class == erasure.Uncertain || p.Class != erasure.Uncertain:
		return follow(p, finding.Derived), true
	}
	return Verdict{}, false
}

// ofActing plans a record that has a source which is deleted, or changed in a way that affects the record.
func (s *settler) ofActing(it *Item, own ownFindings, acting []*Item, someStay bool) (Verdict, bool) {
	f, first := &it.Facts, acting[0]
	review := func(why finding.Set) (Verdict, bool) { return s.decide(it, mixed|f.repeats()|why), true }
	rewritten := slices.IndexFunc(acting, func(p *Item) bool { return !p.deleted() })
	gone := slices.IndexFunc(acting, (*Item).deleted)
	theirs := first.Own() && !f.foreign() && f.Original
	switch remaining, held := someStay || s.otherSources(it, acting), s.heldByOthers(it, acting); {
	case held && own.class == "":
		return Verdict{}, false
	case remaining && !held && own.class == erasure.Sole:
		return Verdict{}, false
	case held, remaining && (f.Main != 0 || f.EmbedsSource || own.class != ""):
		return review(finding.SharedSource)
	case remaining && gone < 0:
		return Verdict{}, false
	case remaining && it.Refusal != "":
		return review(finding.SharedSource)
	case remaining:
		v := follow(acting[gone], finding.SharedSource)
		v.Action = Redact // the record has no text, and only loses the link
		return v, true
	case !it.Rebuilt && slices.ContainsFunc(acting, func(p *Item) bool { return ofWhatStays(it, p, own.class, gone >= 0) }):
		return review(finding.Derived | finding.Repeats | finding.If(gone >= 0, finding.SharedSource))
	case f.foreign() && f.Original && !f.Owned && (rewritten < 0 || !it.Copies(acting[rewritten])):
		return review(finding.Derived | finding.Repeats)
	case theirs && (it.Decision != "" || it.Refusal != "" || f.states() && !it.Copies(first) && !extracted(it, first) && s.byNumber[first.Head()].Decision != erasure.Delete):
		return review(finding.Derived | finding.OwnWords)
	case (f.Serves || f.has(TiesOther) && theirs) && first.Own():
		return review(finding.Derived | finding.OwnWords)
	case it.Decision != "" || it.Refusal != "" || f.Serves || f.has(TiesOther) || f.OtherOwner && !s.reviewed(first):
		return review(finding.Derived)
	}
	v := follow(first, finding.Derived)
	v.State, v.Action = Ready, Delete
	if rewritten >= 0 && !it.Empty && first.Action != Retain {
		if p := acting[rewritten]; it.Rebuilt || f.EmbedsSource && len(acting) == 1 || it.Copies(p) {
			v = follow(p, finding.Derived)
			if v.State = Ready; v.Action != Anonymize {
				v.Action = Redact
			}
		}
	}
	if theirs {
		v.Findings |= finding.OwnWords
	}
	return v, true
}

// extracted reports whether the item was generated from the source's text, like an extracted fact, and is not
// another message by the same writer.
func extracted(it, source *Item) bool {
	const fewestWords = 5 // a source with fewer words is probably a title
	f := &it.Facts
	return len(f.Conversations) == 0 && len(source.Facts.Lost) >= fewestWords && repeat.Shared(f.Words, source.Facts.Lost) > 0
}

// ofWhatStays reports whether the item is about the text that remains in another customer's redacted source,
// so that deleting it would harm that customer. It may still paraphrase the removed text, so a person
// decides.
func ofWhatStays(it, source *Item, class erasure.Class, merged bool) bool {
	f, from := &it.Facts, &source.Facts
	if source.deleted() || !source.losesText() || source.Own() || source.Reworded || f.EmbedsSource || it.Copies(source) ||
		repeat.Shared(f.Words, from.Left) == 0 || class == erasure.Sole {
		return false
	}
	inGraph := it.Layer == config.Node || it.Layer == config.Edge
	return merged || class != "" && !inGraph || class == "" && repeat.Shared(f.Words, from.Lost) == 0
}

// otherSources reports whether the item names a source besides these.
func (s *settler) otherSources(it *Item, these []*Item) bool {
	return slices.ContainsFunc(it.Facts.Sources, func(key string) bool {
		return !slices.ContainsFunc(these, func(p *Item) bool {
			links := p.Facts.Links[datamap.Link(it.CollectionRef())]
			return slices.Contains(links, key) || slices.Contains(links, otherCase(key))
		})
	})
}

// heldByOthers reports whether a record that stays links to the item with the same value as these do, as when
// two rows name one file. The item is deleted only with the last such record.
func (s *settler) heldByOthers(it *Item, these []*Item) bool {
	return slices.ContainsFunc(s.sources(it), func(other *Item) bool {
		p := s.current(other)
		return !slices.Contains(these, p) && (p == nil && !other.Reused && other.Seen >= it.Seen || p != nil && p.State != Gone) &&
			slices.ContainsFunc(these, func(p *Item) bool {
				name := datamap.Link(it.CollectionRef())
				return slices.ContainsFunc(p.Facts.Links[name], func(key string) bool {
					return slices.Contains(it.Facts.Sources, key) && slices.Contains(other.Facts.Links[name], key)
				})
			})
	})
}
