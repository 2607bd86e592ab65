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

// ScopeKind is stored as the subject's kind, and as the role of each of its terms, when a case has a scope.
const ScopeKind = "scope"

// Parties are the subject (the customer being erased), as resolved so far, and the other customers who affect the case.
type Parties struct {
	Subject match.Party `json:"subject"`
	// scoped is true if the case erases only some of the subject's records, and the subject stays.
	scoped bool
	// Others are the customers in the directory who share a name or an address with the subject, or are mentioned in
	// the items.
	Others []match.Party `json:"others,omitempty"`
	// Listed is true once the case has read the directory. From then on, its scans must use the directory too.
	Listed bool `json:"listed,omitempty"`
	// Shared are contacts who may also be another customer's, and namesakes from the people tables. Unlike Others, they
	// are carried over to later cases, because the records that revealed them may have been deleted.
	Shared []match.Party `json:"shared,omitempty"`
	// Ties say in which tables the subject's ids mean the subject, and how the records of each database refer to each
	// other.
	Ties datamap.Ties `json:"ties,omitzero"`
	// Guess says how the subject's id was guessed. If it is set, a person must approve the plan.
	Guess string `json:"guess,omitempty"`
	// Cautious is true once a reviewer has added an alias, or a hold has ended. From then on, no newly found record is
	// deleted without review.
	Cautious bool `json:"cautious,omitempty"`
	// ReviewCommon is true once a reviewer has asked to see the matches that were skipped as too common, such as a
	// frequent first name.
	ReviewCommon bool `json:"review_common,omitempty"`
	// AliasesBy are the reviewers who added aliases.
	AliasesBy []string `json:"aliases_by,omitempty"`
	// Added are the aliases that reviewers added and have not withdrawn. WithdrawnBy are the reviewers who withdrew
	// one.
	Added       []Alias  `json:"added,omitempty"`
	WithdrawnBy []string `json:"withdrawn_by,omitempty"`
}

// Alias is a name that a reviewer added. After is the highest item number at that time.
type Alias struct {
	Name  string `json:"name"`
	After int    `json:"after"`
}

// Wanted returns the subject that searches look for. With a scope it is an empty subject, since the customer is not
// erased.
func (p Parties) Wanted(cfg *config.Config) *find.Subject {
	if p.scoped {
		return find.NewSubject(cfg, match.Party{}, nil, p.Ties)
	}
	return p.Named(cfg)
}

// Named returns the subject even if the case has a scope. It is used to keep their name out of labels and receipts.
func (p Parties) Named(cfg *config.Config) *find.Subject {
	return find.NewSubject(cfg, p.Subject, slices.Concat(p.Others, p.Shared), p.Ties)
}

// Parties returns the people saved for this case: the subject, and the others whom matching must tell apart from them.
func (c *Case) Parties(ctx context.Context) (p Parties, err error) {
	p.scoped, err = c.Scoped(), c.Note(ctx, noteParties, &p)
	return p, err
}

// ChangeParties reads, changes and stores the parties in one transaction.
func (c *Case) ChangeParties(ctx context.Context, change func(*Parties) error) error {
	return c.write(ctx, func(q *query.Queries) error { return c.changeParties(ctx, q, change) })
}

// Locate is ChangeParties, and also stores the located scope as a note in the same transaction.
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
	if c.Scoped() { // mark the terms, so that the case can be found by customer but never counts as their erasure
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
