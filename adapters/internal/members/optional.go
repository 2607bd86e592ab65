package members

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/names"
	"unrecall/adapters/internal/result"
)

// mostFixes is the largest number of fixes that doctor lists for one problem.
const mostFixes = 3

var _ interface {
	adapters.Relational
	adapters.BatchRewriter
	adapters.Querier
	adapters.Tidier
	adapters.Examiner
	adapters.Nearest
	adapters.VectorScanner
	adapters.Transactional
	adapters.Purger
	adapters.Compressor
} = searchable{}

type searchable struct {
	*store
	index adapters.Nearest
}

// Nearest searches only the member that the key belongs to.
func (s searchable) Nearest(ctx context.Context, collection, key string, vector adapters.Vector, n int) (keys []string, err error) {
	err = s.each(ctx, collection, []string{key}, func(ctx context.Context, p *part) error {
		found, err := s.index.Nearest(ctx, p.name, p.keys[0], vector, n)
		for _, own := range found {
			keys = append(keys, p.key(own))
		}
		return err
	})
	return keys, err
}

// ScanVectors streams the vectors of only the member that the key belongs to.
func (s searchable) ScanVectors(ctx context.Context, collection, key, name string, visit func(string, []float32) error) error {
	scanner, ok := s.index.(adapters.VectorScanner)
	if !ok {
		return adapters.Faultf(adapters.Unsupported, nil, "this store searches its vectors itself")
	}
	return s.each(ctx, collection, []string{key}, func(ctx context.Context, p *part) error {
		return scanner.ScanVectors(ctx, p.name, p.keys[0], name, func(own string, values []float32) error { return visit(p.key(own), values) })
	})
}

func (s *store) Query(ctx context.Context, query string, visit func(*adapters.Record) error) error {
	if querier, ok := s.Source.(adapters.Querier); ok {
		return querier.Query(ctx, query, visit)
	}
	return adapters.Faultf(adapters.Unsupported, nil, "this store runs no queries; keep the directory in a table")
}

// Tidy tidies every member, because another worker may have changed any of them.
func (s *store) Tidy(ctx context.Context, collection string) error {
	if s.plain(collection) {
		return s.TidyMembers(ctx, collection, nil)
	}
	existing, err := s.members(ctx, collection)
	if err != nil {
		return err
	}
	return s.TidyMembers(ctx, collection, existing)
}

func (s *store) TidyMembers(ctx context.Context, collection string, members []string) (left error) {
	tidier, ok := s.Source.(adapters.Tidier)
	if !ok {
		return nil
	} else if s.plain(collection) {
		return tidier.Tidy(ctx, collection)
	}
	if whole, ok := tidier.(adapters.MemberTidier); ok {
		return whole.TidyMembers(ctx, collection, members)
	}
	for _, name := range members {
		err := member{collection, name}.fault(tidier.Tidy(ctx, name))
		if adapters.HasCode(err, adapters.Unsupported) {
			left = err
		} else if err != nil {
			return err
		}
	}
	return left
}

// Examine merges doctor's findings for members that have the same problem. A fix keeps the member's real name, because
// the operator has to run it. Only doctor shows fixes.
func (s *store) Examine(ctx context.Context) (findings []adapters.Finding, err error) {
	existing, err := s.Names(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range s.list.Collections {
		switch {
		case s.plain(c.Name):
		case !names.IsPattern(c.Name):
			findings = append(findings, adapters.Finding{Collection: c.Name, Problem: "an earlier pattern covers it, so this entry is never used", Fix: "list it before " + s.list.Label(c.Name)})
		case !c.Optional && len(s.list.Members(c.Name, existing)) == 0:
			findings = append(findings, adapters.Finding{Collection: c.Name, Problem: "nothing belongs to this pattern now", Fix: "check its spelling, and whether a wider one comes before it"})
		}
	}
	examiner, ok := s.Source.(adapters.Examiner)
	if !ok {
		return findings, nil
	}
	own, err := examiner.Examine(ctx)
	var order []adapters.Finding
	fixes, seen := map[adapters.Finding][]string{}, map[adapters.Finding]bool{}
	for _, f := range own {
		m := member{s.list.Label(f.Collection), f.Collection}
		shared := adapters.Finding{Collection: m.collection, Blocks: f.Blocks, Problem: m.mask(f.Problem)}
		if fixes[shared] == nil {
			order = append(order, shared)
		}
		whole := shared
		if whole.Fix = f.Fix; !seen[whole] {
			seen[whole], fixes[shared] = true, append(fixes[shared], f.Fix)
		}
	}
	for _, f := range order {
		list := fixes[f]
		if f.Fix = strings.Join(list[:min(len(list), mostFixes)], " "); len(list) > mostFixes {
			f.Fix += fmt.Sprintf(" (and likewise for %d more)", len(list)-mostFixes)
		}
		findings = append(findings, f)
	}
	return findings, err
}

func (s *store) Mark(ctx context.Context) (string, error) {
	if t, ok := s.Source.(adapters.Transactional); ok {
		return t.Mark(ctx)
	}
	return "", nil
}

func (s *store) AwaitWriters(ctx context.Context, mark string) error {
	if t, ok := s.Source.(adapters.Transactional); ok {
		return t.AwaitWriters(ctx, mark)
	}
	return nil
}

// PurgeSteps returns the steps for the members that changed. The steps' texts show the pattern instead of a member's
// name.
func (s *store) PurgeSteps(ctx context.Context, changes adapters.Changes) ([]adapters.PurgeStep, error) {
	purger, ok := s.Source.(adapters.Purger)
	if !ok {
		return nil, nil
	}
	own := adapters.Changes{Marks: changes.Marks}
	for _, collection := range changes.Collections {
		if s.plain(collection) {
			own.Collections = append(own.Collections, collection)
			continue
		}
		existing, err := s.members(ctx, collection)
		if err != nil {
			return nil, err
		}
		own.Collections = append(own.Collections, slices.DeleteFunc(existing, func(name string) bool { return !changes.Member(collection, name) })...)
	}
	steps, err := purger.PurgeSteps(ctx, own)
	for i, step := range steps {
		m := member{s.list.Label(step.Collection), step.Collection}
		steps[i].Collection, steps[i].What, steps[i].Obstacle = m.collection, m.mask(step.What), m.mask(step.Obstacle)
		steps[i].Run = func(ctx context.Context) error { return m.fault(step.Run(ctx)) }
	}
	return steps, err
}

func (s *store) Compresses(ctx context.Context) (bool, error) {
	if c, ok := s.Source.(adapters.Compressor); ok {
		return c.Compresses(ctx)
	}
	return false, nil
}

func (s *store) Schema(ctx context.Context) (adapters.Schema, error) {
	if relational, ok := s.Source.(adapters.Relational); ok {
		return relational.Schema(ctx)
	}
	return adapters.Schema{}, nil
}

func (s *store) Referenced(ctx context.Context, fk adapters.ForeignKey, keys []string) (found []string, err error) {
	relational, ok := s.Source.(adapters.Relational)
	if !ok {
		return nil, nil
	}
	err = s.each(ctx, fk.To, keys, func(ctx context.Context, p *part) error {
		if p.name != cmp.Or(fk.ToMember, fk.To) {
			return nil
		}
		own, err := relational.Referenced(ctx, fk, p.keys)
		for _, key := range own {
			found = append(found, p.key(key))
		}
		return member{fk.From, cmp.Or(fk.FromMember, fk.From)}.fault(err)
	})
	return found, err
}

func (s *store) DeleteTogether(ctx context.Context, keys map[string][]string, guard func(string, *adapters.Record) bool) (adapters.Result, error) {
	relational, ok := s.Source.(adapters.Relational)
	if !ok {
		return result.Refused("this store cannot delete several records in one transaction; delete them one by one"), nil
	}
	own, involved := map[string][]string{}, map[string]member{}
	for collection, list := range keys {
		parts, err := s.divide(ctx, collection, list)
		if err != nil {
			return adapters.Result{}, err
		}
		for _, p := range parts {
			own[p.name], involved[p.name] = p.keys, p.member
		}
	}
	outcome, err := relational.DeleteTogether(ctx, own, func(name string, r *adapters.Record) bool {
		return guard(involved[name].collection, involved[name].record(r, nil))
	})
	for _, m := range involved {
		outcome.Reason, err = m.mask(outcome.Reason), m.fault(err)
	}
	return outcome, err
}
