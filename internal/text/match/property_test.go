package match_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"unrecall/dev/testenv/clock"
	"unrecall/internal/text/match"
)

// candidates returns the subject's terms among a value's candidates, as they are written.
func candidates(subject match.Party, value []byte, byOpenings bool) (found []string) {
	terms := match.Terms(subject)
	c := match.Candidates{Visit: func(canonical, written []byte) {
		if slices.ContainsFunc(terms, func(t match.Term) bool { return t.Canonical == string(canonical) }) {
			found = append(found, string(written))
		}
	}}
	if byOpenings {
		c.Openings = new(match.Openings)
		for _, term := range terms {
			opening, _ := term.Opening()
			c.Openings.Add(opening)
		}
	}
	c.In(value)
	return found
}

func hasCandidate(subject match.Party, value []byte) bool {
	return candidates(subject, value, true) != nil
}

func checkProperties(t *testing.T, subject match.Party, m *match.Matcher, text string) {
	t.Helper()
	r := m.Read([]byte(text))
	hit, unreadable := m.Screen([]byte(text))
	if !hit && r.Class() != "none" || unreadable != r.Unreadable {
		t.Fatalf("%q: Screen says %v, %v, and Read %+v", text, hit, unreadable, r)
	}
	if r.Certain && !hasCandidate(subject, []byte(text)) {
		t.Fatalf("%q: no candidate is a term", text)
	}
	if got, want := candidates(subject, []byte(text), true), candidates(subject, []byte(text), false); !slices.Equal(got, want) {
		t.Fatalf("%q: the openings let %q through, and not %q", text, got, want)
	}
	at := 0
	for _, s := range m.Find(text) {
		if s.Start < at || s.End <= s.Start || utf8.ValidString(text) && !utf8.ValidString(text[s.Start:s.End]) {
			t.Fatalf("%q: bad span %+v", text, s)
		}
		at = s.End
	}
}

// TestProperties splices the pieces of the known cases into new texts.
func TestProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	glue := []string{"", " ", " ", " ", ". ", ", ", "\n", "-", "_", "(", ") ", `"`, "'s ", "\u0301", "%20", `\n`, "@", "2", "A", "é", "中", "ж", "\u093e", "a e ", " known as "}
	for _, c := range mentionCases {
		m := match.New(c.subject, c.others)
		pieces := strings.Fields(unmark.Replace(strings.Join(c.texts, " ")))
		for _, text := range c.texts {
			pieces = append(pieces, unmark.Replace(text))
		}
		for range 600 {
			var text string
			for range 1 + random.IntN(5) {
				text += pieces[random.IntN(len(pieces))] + glue[random.IntN(len(glue))]
			}
			checkProperties(t, c.subject, m, text)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range mentionCases {
		f.Add(c.subject.Name, c.subject.ID, unmark.Replace(strings.Join(c.texts, ". ")))
	}
	f.Fuzz(func(t *testing.T, name, id, text string) {
		for _, kind := range []string{match.Person, match.Organization} {
			subject := match.Party{Kind: kind, Name: name, Phones: ilsa.Phones, Emails: ilsa.Emails}
			checkProperties(t, subject, match.New(subject, []match.Party{tobin, {ID: id, Name: id}}), text)
			match.New(match.Party{ID: id}, []match.Party{subject}).Read([]byte(text))
			match.Same(name, text)
		}
	})
}

func TestTerms(t *testing.T) {
	var roles []string
	for _, term := range slices.Concat(match.Terms(ilsa), match.Terms(acme)) {
		roles = append(roles, term.Role)
	}
	want := []string{"id", "conversation", "name", "email", "hash", "phone", "id", "name", "contact_id", "contact", "contact_email", "contact_hash"}
	if roles = slices.Compact(roles); !slices.Equal(roles, want) {
		t.Errorf("got %q, want %q", roles, want)
	}
	for _, text := range []string{"cus_421", "CUS_42", "Acme", "u9", "xmaria@acme.example"} {
		if hasCandidate(acme, []byte(text)) {
			t.Errorf("%q passes for a term", text)
		}
	}
	if !hasCandidate(acme, []byte("cus_42_chat1")) {
		t.Error("a recheck would miss an id in a key")
	}
	long := org("The Worshipful Company of Makers of Playing Cards and Other Small Amusements")
	if !hasCandidate(long, []byte("at "+strings.ToUpper(long.Name))) {
		t.Error("a long name has no candidate")
	}
}

// TestLongTexts guards against work that grows with the square of the length.
func TestLongTexts(t *testing.T) {
	m := match.New(ilsa, []match.Party{tobin})
	for _, unit := range []string{"Ilsa ", "Ilsa Varnhagen met Tobin. ", "A ", "a-", ".", "1 ", "a", "A.", "<", "\n", "Ilsa (", "%41", "中", "\u0301", "a@", "Aa/"} {
		text, start := "Ilsa "+strings.Repeat(unit, 200_000/len(unit)), clock.Processor()
		if m.Read([]byte(text)).Class() == "none" && unit != "A " {
			t.Errorf("%q: the name is lost", unit)
		}
		if took := clock.Processor() - start; took > 5*time.Second {
			t.Errorf("%q: took %v", unit, took)
		}
	}
}
