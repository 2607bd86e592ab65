package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/search/recheck"
	"unrecall/internal/text/match"
)

// pastRecords is how many rows each past case deleted: a usual case's share of one store.
const pastRecords = 50

// recheck measures the search for many erased subjects beside the search for one of them.
func (b *bench) recheck(ctx context.Context) error {
	records, past := b.scaled(50_000), max(2, int(1000*b.scale))
	work := sprintf("A recheck of %d Postgres rows for %d past cases", records, past)
	return b.at(ctx, []opener{openPostgres}, func(s *site) (err error) {
		if err := s.start(ctx, ""); err != nil {
			return err
		}
		var one string
		for n := range past {
			if one, err = s.pastCase(ctx, n); err != nil {
				return err
			}
		}
		held := records / 10
		if err := s.load(ctx, others, 0, held); err != nil {
			return err
		}
		_, tenth, err := s.time(ctx, "", s.inVain(ctx, "", past, held))
		if err != nil {
			return err
		}
		if err := s.load(ctx, others, held, records); err != nil {
			return err
		}
		held = records
		times, full, err := s.time(ctx, "", s.inVain(ctx, "", past, held), s.inVain(ctx, one, 1, held))
		if err != nil {
			return err
		}
		b.table.within(work, times[0], "for one case", times[1], 2)
		b.table.flat(work, tenth, full)

		// The cases of earlier releases have no openings, so every run of words is tried.
		conn, err := pgx.Connect(ctx, s.casefile.url)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close(ctx) }()
		if _, err := conn.Exec(ctx, "DELETE FROM terms WHERE role = $1", recheck.OpeningRole); err != nil {
			return err
		}
		earlier, _, err := s.time(ctx, "", s.inVain(ctx, "", past, held))
		if err == nil {
			b.table.aside("The same for the cases of an earlier release", earlier[0], "for this release's", times[0])
		}
		return err
	})
}

// inVain times a recheck of one case, or of all if the id is empty. It must read so many records for so many cases, and find nobody.
func (s *site) inVain(ctx context.Context, id string, cases, records int) timing {
	return clocked(func() error {
		report, err := s.service.Recheck(ctx, id)
		if err == nil && (report.Rechecked != cases || report.Searched != records || len(report.Returned) > 0) {
			err = fmt.Errorf("%d rows should have been searched in vain for %d cases, but the report is %+v", records, cases, report)
		}
		return err
	})
}

// pastCase leaves in the casefile what an erasure does, in a small part of the time.
func (s *site) pastCase(ctx context.Context, n int) (id string, err error) {
	party := match.Party{
		ID: fmt.Sprint("cus_past", n), Emails: []string{fmt.Sprintf("past%d@example.org", n)},
		Name: fmt.Sprintf("%s Varn%c%c%cen", firstNames[n%len(firstNames)], 'a'+n%26, 'a'+n/26%26, 'a'+n/676%26),
	}
	c, _, err := s.service.Casefile.Create(ctx, casefile.Opening{Request: erasure.Request{Subject: party, Trigger: erasure.GDPR, RequestedBy: "bench"}})
	if err != nil {
		return "", err
	}
	collection := s.service.Config.Collections()[0]
	hits, planned := make([]casefile.Hit, pastRecords), make([]casefile.Planned, pastRecords)
	items := make([]*plan.Item, pastRecords)
	for i := range items {
		rowKey := key(party.ID+"/", i).String()
		items[i] = &plan.Item{
			N: i + 1, Destination: collection.Destination, Collection: collection.Name, Layer: collection.Layer,
			Ref: record.Ref(c.Digests, collection, rowKey), Version: c.Digests.Digest("version", rowKey), Intended: true,
			Verdict: plan.Verdict{State: plan.Ready, Class: erasure.Sole, Action: plan.Delete},
		}
		hits[i], planned[i] = casefile.Hit{Item: items[i]}, casefile.Planned{N: i + 1, Standing: items[i].Standing(), Was: plan.Found}
	}
	if err := c.SaveHits(ctx, 1, hits, true); err != nil {
		return "", err
	}
	if err := c.SavePlan(ctx, planned, nil, nil); err != nil {
		return "", err
	}
	for _, it := range items {
		it.State = plan.Done
	}
	if err := c.Finish(ctx, items); err != nil {
		return "", err
	}
	c.Status.State = erasure.Erased
	if err := c.Close(ctx, c.Status, ""); err != nil {
		return "", err
	}
	traces, err := s.service.Casefile.Traces(ctx, c.ID, "", collection)
	if err == nil && len(traces) != 1 {
		err = fmt.Errorf("case %s left no trace for a recheck to look for", c.ID)
	}
	return c.ID, err
}
