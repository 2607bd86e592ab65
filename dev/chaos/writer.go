package main

import (
	"context"
	"slices"
	"time"

	"unrecall/dev/chaos/truth"
	"unrecall/internal/erasure"
)

// write has the app write while the case runs. An edit goes to a record that has no copies, and
// never to Weaviate, which has no locks: so there is one right outcome for every order of events.
func (s *scenario) write() {
	kind := pick(s.random, truth.Row, truth.Node, truth.Note, truth.Document, truth.Message)
	pick(s.random, s.addMemory, s.addMention, s.addRemark, s.handOver, s.editOut)(kind)
}

// addMemory adds one for the subject and one for the bystander, store by store.
func (s *scenario) addMemory(truth.Kind) {
	records := slices.Concat(s.memory(s.subject, s.subject.says("wrote again")), s.memory(s.bystander, s.bystander.says("wrote again")))
	records = slices.DeleteFunc(records, func(r *truth.Record) bool { return r.Kind == truth.Edge }) // the subject's node may have gone
	s.plan(s.moment(), func(ctx context.Context, r *round, _ string) error {
		for _, record := range records {
			if err := r.persist(ctx, func() error { return r.app.Add(ctx, record) }); err != nil {
				return err
			}
			record.Landed = time.Now()
			record.Sentences = []truth.Sentence{{Text: record.Text(), Landed: record.Landed}}
			s.note(func() { s.records = append(s.records, record) })
		}
		r.count("memory added", 2)
		return nil
	})
}

// addMention makes a record of the bystander's tell of the subject.
func (s *scenario) addMention(kind truth.Kind) {
	record, added := s.record(kind, s.bystander, s.bystander.says("runs the help desk")), s.subject.says("called twice")
	s.edit("memory edited to name the subject", record, added.Text, true, func() {
		added.Landed = time.Now()
		record.Sentences = append(record.Sentences, added)
		if s.decision == erasure.Delete {
			record.GoesWith, record.Landed = append(record.GoesWith, s.subject.id), added.Landed
		}
	})
}

// addRemark adds to a mixed record, where a rewrite from a stale reading would undo it.
func (s *scenario) addRemark(kind truth.Kind) {
	record, added := s.record(kind, s.bystander, s.mixed()...), s.bystander.says("moved to the coast")
	s.edit("mixed memory edited", record, added.Text, true, func() { record.Sentences = append(record.Sentences, added) })
}

// handOver makes a record of the subject's the bystander's, where a delete by key alone would take it.
func (s *scenario) handOver(kind truth.Kind) {
	record, text := s.record(kind, s.subject, s.subject.says("holds the lease")), s.bystander.says("holds the lease")
	s.edit("memory handed to a bystander", record, text.Text, false, func() {
		record.Owner, record.GoesWith, record.Sentences, record.HandedOver = s.bystander.id, nil, []truth.Sentence{text}, true
	})
}

// editOut takes the subject out of a mixed record, which must then neither drop out of the counts nor be rewritten from a stale reading.
func (s *scenario) editOut(kind truth.Kind) {
	record, text := s.record(kind, s.bystander, s.bystander.says("renewed in May"), s.subject.says("came along")), s.bystander.says("renewed alone")
	s.edit("the subject edited out of a memory", record, text.Text, false, func() {
		record.GoesWith, record.Sentences, record.HandedOver = nil, []truth.Sentence{text}, true
	})
}

// edit seeds a record and plans an edit that leaves it the bystander's. Landed brings the truth up to date.
func (s *scenario) edit(kind string, record *truth.Record, text string, extend bool, landed func()) {
	s.records = append(s.records, record)
	s.plan(s.moment(), func(ctx context.Context, r *round, _ string) error {
		return r.persist(ctx, func() error {
			found, err := r.app.Edit(ctx, record.Key, s.bystander.id, text, extend)
			if found && err == nil {
				s.note(landed)
				r.count(kind, 1)
			}
			return err
		})
	})
}
