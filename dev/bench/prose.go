package main

import (
	"context"
	"log"
	"os"
	"strings"
	"time"
)

// realProse measures the search of Postgres where the text is the user's own, with its capitals, accents and numbers.
func (b *bench) realProse(ctx context.Context) error {
	if b.prose == "" {
		log.Println("the row prose needs -prose FILE")
		return nil
	}
	text, err := os.ReadFile(b.prose)
	if err != nil {
		return err
	}
	sentences, rows := strings.Split(strings.TrimSpace(string(text)), "\n"), b.scaled(1_000_000)
	return b.at(ctx, []opener{openPostgres}, func(s *site) error {
		err := s.load(ctx, func(n int) memory {
			m := others(n)
			if m.text = sentences[n%len(sentences)]; n%mentionEvery == 0 {
				m.text = "Referred by " + spellings[n/mentionEvery%len(spellings)] + ". " + m.text
			}
			return m
		}, 0, rows)
		if err != nil {
			return err
		}
		if err := s.start(ctx, ""); err != nil {
			return err
		}
		search, stream := s.onWorker("a search", func() (time.Duration, error) {
			h, err := s.runCase(ctx, true, mentionsIn(rows))
			return h.scanning, err
		}), s.streaming(ctx, rows)
		if err = s.race(search, stream); err == nil {
			b.table.against(sprintf("Identify in %d Postgres rows of real prose", rows), search, stream, 1.5)
		}
		return err
	})
}
