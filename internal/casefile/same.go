package casefile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/text/match"
)

// These are the roles of the terms that identify a subject.
const (
	byID    = "id"
	byEmail = "email"
	byPhone = "phone"
	byName  = "name"
)

// identity is the digests of a subject's terms, by role.
type identity map[string][]keyring.Digest

func identityOf(digests keyring.Key, p match.Party) identity {
	who, terms := identity{}, match.Terms(p)
	for i, digest := range termDigests(digests, terms) {
		who.add(terms[i].Role, digest)
	}
	return who
}

func (a identity) add(role string, digest keyring.Digest) {
	if a[role] = append(a[role], digest); role == "alias" {
		a[byName] = append(a[byName], digest)
	}
}

func (a identity) sure() []keyring.Digest { return slices.Concat(a[byID], a[byEmail]) }

func (a identity) all() []keyring.Digest { return slices.Concat(a.sure(), a[byPhone], a[byName]) }

func (a identity) agrees(b identity, roles ...string) bool {
	return slices.ContainsFunc(roles, func(role string) bool {
		return slices.ContainsFunc(a[role], func(d keyring.Digest) bool { return slices.Contains(b[role], d) })
	})
}

func (a identity) differs(b identity, role string) bool {
	return len(a[role]) > 0 && len(b[role]) > 0 && !a.agrees(b, role)
}

// lacks reports whether b has a term that a does not have. Terms in the spared roles are ignored.
func (a identity) lacks(b identity, spared ...string) bool {
	for role, digests := range b {
		if !slices.Contains(spared, role) && slices.ContainsFunc(digests, func(d keyring.Digest) bool { return !slices.Contains(a[role], d) }) {
			return true
		}
	}
	return false
}

// contradicts reports whether a different name or e-mail shows that b is someone else. A matching id alone does not
// override that.
func (a identity) contradicts(b identity) bool {
	if a.agrees(b, byID) && a.agrees(b, byName, byEmail) { // the id and one more detail agree, so a mismatch is only a misspelling or a second address
		return false
	}
	return a.differs(b, byName) || a.differs(b, byEmail)
}

// filed is a case of an open request. Asked is the subject as filed, and found is the subject as the case resolved
// them.
type filed struct {
	*Case
	// kept is nil if the case's saved subject can no longer be read.
	kept         *Kept
	asked, found identity
}

// isFor reports whether the case was for this subject. It is strict, since a false match would close another customer's
// request.
func (e filed) isFor(who identity) bool {
	if e.Scoped() || e.asked.contradicts(who) {
		return false
	}
	// A case that was refused or found nothing may have had a mistyped id. So compare its e-mail, phone and name, and use its id only if
	// the request gave nothing else.
	if state := e.Status.State; state == erasure.Refused || state == erasure.NothingFound {
		return e.asked.agrees(who, byEmail, byPhone, byName) || len(e.asked.all()) == len(e.asked[byID]) && e.asked.agrees(who, byID)
	}
	nameAlone := len(e.asked.all()) == len(e.asked[byName])
	return !e.found.differs(who, byID) && (e.found.agrees(who, byID, byEmail, byPhone) || nameAlone && e.asked.agrees(who, byName))
}

// unmet returns the other cases of open requests that share this case's scope, one of who's terms, or the request,
// newest first.
func (c *Case) unmet(ctx context.Context, q *query.Queries, who identity, request string) (all []filed, err error) {
	p := query.UnmetParams{Scope: c.scope, Request: request}
	if !c.Scoped() {
		p.Terms = who.all()
	}
	ids, err := q.Unmet(ctx, p)
	if err != nil {
		return nil, err
	}
	cases, err := c.file.openAll(ctx, q, c.Digests, slices.DeleteFunc(ids, func(id string) bool { return id == c.ID }))
	if err != nil {
		return nil, err
	}
	for _, other := range cases {
		e := filed{Case: other, found: identity{}}
		kept, err := other.keptIn(ctx, q)
		if err == nil {
			e.kept, e.asked, e.found = &kept, identityOf(c.Digests, kept.Request.Subject), identityOf(c.Digests, kept.Parties.Subject)
		} else if errors.Is(err, ErrNoKey) {
			var terms []query.TermsOfRow
			terms, err = q.TermsOf(ctx, other.ID)
			for _, t := range terms {
				e.found.add(t.Role, t.Digest)
			}
			e.asked = e.found
		}
		if err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	return all, nil
}

func (c *Case) sameScope(other *Case) bool {
	return c.scope != nil && other.scope != nil && *c.scope == *other.scope
}

// scopeDigest is equal for two requests that forget the same data. A conversation id or a topic may be used by several
// customers, so the subject is then included in the digest.
func scopeDigest(digests keyring.Key, r erasure.Request) *keyring.Digest {
	if r.Scope == nil {
		return nil
	}
	parts := slices.Clone(r.Scope.Conversations)
	if len(parts) > 0 || r.Scope.Topic != "" {
		owner, _ := json.Marshal(match.Terms(r.Subject)) // strings always encode
		parts = append(parts, "\x00"+string(owner))
	}
	for _, n := range r.Scope.Records {
		parts = append(parts, "\x00"+n.In+"\x00"+n.Key)
	}
	if len(parts) == 0 && !r.Scope.Expired {
		return nil
	}
	slices.Sort(parts)
	return new(digests.Digest("scope", fmt.Sprintf("%q %q", parts, r.Scope.Topic)))
}
