package casefile_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/text/match"
)

// ends files a request, and closes its case as one that found this subject and deleted so many records.
func (r *rig) ends(request erasure.Request, found match.Party, state erasure.State, deleted int) (c *casefile.Case, inherited casefile.Parties) {
	r.t.Helper()
	request.Trigger = erasure.GDPR
	c, _, err := r.file.Create(r.t.Context(), casefile.Opening{Request: request})
	must(r.t, err)
	must(r.t, c.ChangeParties(r.t.Context(), func(p *casefile.Parties) error {
		inherited, p.Subject = *p, found
		return nil
	}))
	must(r.t, c.Close(r.t.Context(), erasure.Status{Case: c.ID, State: state, Trigger: erasure.GDPR, Destinations: []erasure.Destination{{Deleted: deleted}}}, "entry"))
	c, err = r.file.Case(r.t.Context(), c.ID)
	must(r.t, err)
	return c, inherited
}

func TestOnlyHerOwnErasureMeetsHerRequest(t *testing.T) {
	const name = "Ilsa Varnhagen"
	hers := []string{"ilsa@v.example"}
	ilsa, tobin := match.Party{ID: "u_1001", Name: name, Emails: hers}, match.Party{ID: "u_1002", Name: "Tobin Okwuosa", Emails: []string{"tobin@o.example"}}
	byID, byEmail, byName := match.Party{ID: ilsa.ID}, match.Party{Emails: hers}, match.Party{Name: name}
	mistyped, namesake := match.Party{ID: tobin.ID, Emails: hers}, match.Party{ID: "u_7007", Name: name}
	r := newRig(t)
	r.create()
	for _, c := range []struct {
		what                 string
		asked, found         match.Party
		state                erasure.State
		deleted              int
		then, erased         match.Party
		met, hasID, approval bool
	}{
		{"stopped, and filed again", byEmail, ilsa, erasure.Cancelled, 1, byEmail, ilsa, true, true, false},
		{"stopped, and filed by the id that it found", byEmail, ilsa, erasure.Cancelled, 1, byID, ilsa, true, true, false},
		{"stopped, and filed without its typed id", ilsa, ilsa, erasure.Cancelled, 1, byEmail, ilsa, true, true, true},
		{"a dry run, and the real one", byEmail, ilsa, erasure.Planned, 0, byEmail, ilsa, true, true, false},
		{"a dry run with a wrong id, corrected", mistyped, mistyped, erasure.Planned, 0, byEmail, ilsa, true, false, false},
		{"a dry run with a wrong id, whose owner is erased", mistyped, mistyped, erasure.Planned, 0, match.Party{ID: tobin.ID}, tobin, false, true, false},
		{"refused for a wrong id, whose owner is erased", mistyped, mistyped, erasure.Refused, 0, match.Party{ID: tobin.ID}, tobin, false, true, false},
		{"refused for a wrong id, corrected", mistyped, mistyped, erasure.Refused, 0, ilsa, ilsa, true, true, false},
		{"refused for a name of two, and the other is erased", byName, byName, erasure.Refused, 0, match.Party{ID: namesake.ID}, namesake, false, true, false},
		{"stopped, and a namesake is erased", byName, ilsa, erasure.Cancelled, 1, namesake, namesake, false, true, false},
		{"nothing found, and another is erased", byName, byName, erasure.NothingFound, 0, tobin, tobin, false, true, false},
	} {
		_, err := r.conn.Exec(t.Context(), "TRUNCATE cases CASCADE")
		must(t, err)
		first, _ := r.ends(erasure.Request{Subject: c.asked, ReceivedAt: "2025-01-31"}, c.found, c.state, c.deleted)
		if s := first.Status.At(time.Now()); !s.Overdue || first.Sealed() != (c.state == erasure.Planned) {
			t.Errorf("%s: the first case is %+v", c.what, s)
		}
		second, inherited := r.ends(erasure.Request{Subject: c.then}, c.erased, erasure.Erased, 1)
		first, err = r.file.Case(t.Context(), first.ID)
		must(t, err)
		_, err = first.Kept(t.Context())
		if s := first.Status.At(time.Now()); s.Met != c.met || s.Overdue == c.met || (s.FollowedBy == second.ID) != c.met || errors.Is(err, casefile.ErrNoKey) != c.met {
			t.Errorf("%s: the first case is then %+v, and what it kept gives %v", c.what, s, err)
		}
		if c.met && second.Status.DueAt.Format(time.DateOnly) != "2025-02-28" {
			t.Errorf("%s: the second case is due %s", c.what, second.Status.DueAt)
		}
		if ids := inherited.Subject.AllIDs(); slices.Equal(ids, c.erased.AllIDs()) != c.hasID || !c.hasID && len(ids) > 0 || (inherited.Guess != "") != c.approval {
			t.Errorf("%s: the second case began with %+v", c.what, inherited)
		}
	}
}

func TestAScopeIsOneRequestAndGoesWithItsOwner(t *testing.T) {
	r, owner := newRig(t), match.Party{ID: "u_1001"}
	forget := func(key string) erasure.Request {
		return erasure.Request{Scope: &erasure.Scope{Records: []erasure.Named{{In: "app/messages", Key: key}}}}
	}
	stands := func(c *casefile.Case) erasure.Status {
		c, err := r.file.Case(t.Context(), c.ID)
		must(t, err)
		return c.Status.At(time.Now())
	}
	whole, _ := r.ends(erasure.Request{Subject: owner}, owner, erasure.Planned, 0)
	one, _ := r.ends(forget("1"), owner, erasure.Planned, 0)
	two, _ := r.ends(forget("2"), owner, erasure.Cancelled, 0)
	done, _ := r.ends(forget("1"), owner, erasure.Erased, 1)
	if stands(one).FollowedBy != done.ID || !stands(two).Outstanding() || !stands(whole).Outstanding() {
		t.Errorf("with one record forgotten: %+v, %+v and %+v", stands(one), stands(two), stands(whole))
	}
	if r.ends(erasure.Request{Subject: owner}, owner, erasure.Erased, 1); !stands(two).Met || !stands(whole).Met {
		t.Errorf("with the owner erased: %+v and %+v", stands(two), stands(whole))
	}
}

func TestNothingFoundMeetsOnlyARepeat(t *testing.T) {
	r, tobin := newRig(t), match.Party{ID: "u_1002", Name: "Tobin Okwuosa"}
	r.ends(erasure.Request{Subject: tobin}, tobin, erasure.Erased, 1)
	for name, met := range map[string]bool{"": true, tobin.Name: true, "Ilsa Varnhagen": false} {
		subject := match.Party{ID: tobin.ID, Name: name}
		if c, _ := r.ends(erasure.Request{Subject: subject}, subject, erasure.NothingFound, 0); c.Status.At(time.Now()).Outstanding() == met {
			t.Errorf("with the name %q: %+v", name, c.Status)
		}
		_, err := r.conn.Exec(t.Context(), `UPDATE cases SET stated = stated || '{"met": true}'`) // so that the next does not join it
		must(t, err)
	}
}

func TestAnOpenRequestOutlivesARotationOfTheKey(t *testing.T) {
	r := newRig(t)
	c, _ := r.ends(request, request.Subject, erasure.Cancelled, 1)
	next := keyring.NewKey()
	must(t, r.open(next, r.key).Rewrap(t.Context()))
	c, err := r.open(next).Case(t.Context(), c.ID)
	must(t, err)
	if kept, err := c.Kept(t.Context()); err != nil || kept.Parties.Subject.Name != request.Subject.Name {
		t.Errorf("it kept %+v: %v", kept, err)
	}
}
