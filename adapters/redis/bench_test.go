package redis_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"unrecall/adapters"
)

// BenchmarkScan reports a scan's time as a multiple of the floor: SCAN and a pipeline of the plain
// read command, with the type known and the replies discarded. It then deletes the keys.
func BenchmarkScan(b *testing.B) {
	const n = 300_000
	text := strings.Repeat("some words ", 18)
	for read, write := range map[string][]any{"get": {"set", text}, "hgetall": {"hset", "owner", "cus_42", "text", text, "at", 1}} {
		b.Run(read, func(b *testing.B) {
			p, ctx := own(b), b.Context()
			pipe := p.direct.Pipeline()
			var keys []string
			for i := range n {
				keys = append(keys, fmt.Sprint(p.prefix, i))
				if pipe.Do(ctx, append([]any{write[0], keys[i]}, write[1:]...)...); pipe.Len() == 1000 {
					_, err := pipe.Exec(ctx)
					must(b, err)
				}
			}
			store := p.open()
			var floor, scan time.Duration
			for b.Loop() {
				start := time.Now()
				for cursor, more := uint64(0), true; more; more = cursor != 0 {
					page, next, err := p.direct.Scan(ctx, cursor, p.all(), 1000).Result()
					must(b, err)
					for _, key := range page {
						if read == "get" {
							pipe.Get(ctx, key)
						} else {
							pipe.HGetAll(ctx, key)
						}
					}
					_, err = pipe.Exec(ctx)
					must(b, err)
					cursor = next
				}
				floor, start = floor+time.Since(start), time.Now()
				must(b, store.Scan(ctx, p.all(), adapters.Scan{Visit: func(*adapters.Record) error { return nil }}))
				scan += time.Since(start)
			}
			b.ReportMetric(float64(scan)/float64(floor), "x-floor")
			start := time.Now()
			_, err := store.Delete(ctx, p.all(), keys[:n/3], accept)
			must(b, err)
			b.ReportMetric(time.Since(start).Seconds(), "s/100k-deletes")
		})
	}
}
