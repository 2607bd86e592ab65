package casefile

import (
	"context"
	"errors"
	"slices"

	"unrecall/internal/casefile/internal/query"
	"unrecall/internal/config"
	"unrecall/internal/datamap"
	"unrecall/internal/keyring"
	"unrecall/internal/search/find"
	"unrecall/internal/search/recheck"
	"unrecall/internal/text/match"
)

// ScopeKind stands for the kind of the subject, and for the role of each term, in a case with a scope.
const ScopeKind = "scope"

// Parties are the subject, as resolved so far, and the other customers who bear on the case.
type Parties struct {
	Subject match.Party `json:"subject"`
	// scoped is true if the subject only owns what is to go.
	scoped bool
	// Others are the directory's entries that have something of the subject's, or that the manifest's records tell of.
	Others []match.Party `json:"others,omitempty"`
	// Listed is true once the directory has been read for the case, so that its scans need it too.
	Listed bool `json:"listed,omitempty"`
	// Shared are contacts who may be someone else's too, and namesakes in the people tables. They are
	// apart from Others, which a later run reads again, when the records that showed this may have gone.
	Shared []match.Party `json:"shared,omitempty"`
	// Ties say where the subject's ids hold, and how the records of each database point to each other.
	Ties datamap.Ties `json:"ties,omitzero"`
	// Guess says how the subject's id was arrived at, where a person must approve that.
	Guess string `json:"guess,omitempty"`
	// Cautious is true once the case has gone beyond what was asked and when: a reviewer added an
	// alias, or a hold ended. From then on nothing new is deleted unreviewed.
	Cautious bool `json:"cautious,omitempty"`
	// ReviewCommon is true once a reviewer has asked for what was passed over as too common.
	ReviewCommon bool `json:"review_common,omitempty"`
	// AliasesBy are the reviewers who added aliases.
	AliasesBy []string `json:"aliases_by,omitempty"`
	// Added are those aliases, while they stand. WithdrawnBy are the reviewers who took one back.
	Added       []Alias  `json:"added,omitempty"`
	WithdrawnBy []string `json:"withdrawn_by,omitempty"`
}

// Alias is a name that a reviewer added, when the last item had the number After.
type Alias struct {
	Name  string `json:"name"`
	After int    `json:"after"`
}

// Wanted returns the subject among the others, as a search looks for them. With a scope that is nobody, since the owner stays.
func (p Parties) Wanted(cfg *config.Config) *find.Subject {
	if p.scoped {
		return find.NewSubject(cfg, match.Party{}, nil, p.Ties)
	}
	return p.Named(cfg)
}

// Named returns the subject whom no label may name, scope or not.
func (p Parties) Named(cfg *config.Config) *find.Subject {
	return find.NewSubject(cfg, p.Subject, slices.Concat(p.Others, p.Shared), p.Ties)
}

// Parties returns the subject and the others.
func (c *Case) Parties(ctx context.Context) (p Parties, err error) {
	p.scoped, err = c.Scoped(), c.Note(ctx, noteParties, &p)
	return p, err
}

// ChangeParties changes the subject or the others, with no other change in between.
func (c *Case) ChangeParties(ctx context.Context, change func(*Parties) error) error {
	return c.write(ctx, func(q *query.Queries) error { return c.changeParties(ctx, q, change) })
}

// Locate is ChangeParties, with a note of the scope that shows who they are.
func (c *Case) Locate(ctx context.Context, note string, scope any, change func(*Parties) error) error {
	return c.write(ctx, func(q *query.Queries) error {
		return errors.Join(c.setNote(ctx, q, note, scope), c.changeParties(ctx, q, change))
	})
}

func (c *Case) changeParties(ctx context.Context, q *query.Queries, change func(*Parties) error) error {
	p := Parties{scoped: c.Scoped()}
	if err := c.note(ctx, q, noteParties, &p); err != nil {
		return err
	}
	if err := change(&p); err != nil {
		return err
	}
	return c.setParties(ctx, q, p)
}

func (c *Case) setParties(ctx context.Context, q *query.Queries, p Parties) error {
	if err := c.setNote(ctx, q, noteParties, p); err != nil {
		return err
	}
	if err := c.setNote(ctx, q, noteSubject, p.Subject); err != nil {
		return err
	}
	terms := append(match.Terms(p.Subject), p.Ties.Terms()...)
	if c.Scoped() { // the owner's terms find the case, and no query takes it for their erasure
		p.Subject.Kind, terms = ScopeKind, append(terms, match.Term{Canonical: "\x00" + c.ID})
		for i := range terms {
			terms[i].Role = ScopeKind
		}
	}
	roles, digests := column(terms, func(t match.Term) string { return t.Role }), termDigests(c.Digests, terms)
	if !c.Scoped() {
		for _, opening := range recheck.Openings(c.Digests, terms) {
			roles, digests = append(roles, recheck.OpeningRole), append(digests, opening)
		}
	}
	return q.Revise(ctx, query.ReviseParams{ID: c.ID, Kind: p.Subject.Kind, Roles: roles, Digests: digests})
}

func termDigests(digests keyring.Key, terms []match.Term) []keyring.Digest {
	out, digest := make([]keyring.Digest, len(terms)), digests.Quick()
	for i, term := range terms {
		out[i] = digest([]byte(term.Canonical))
	}
	return out
}
