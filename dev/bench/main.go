// Command bench measures the worker beside its baselines, on the servers of `make up`, and prints
// a Markdown table. docs/figures.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// bench is one run's settings and results.
type bench struct {
	env     map[string]string
	worker  string
	release string
	// old is true if worker is an earlier release's.
	old     bool
	prose   string
	scale   float64
	repeats int
	table   table
}

var rowNames = []string{"postgres", "mysql", "mariadb", "weaviate", "neo4j", "redis", "mongodb", "usual", "large", "recheck", "tenants", "listed", "members", "values", "sheet",
	"crowd", "crowds", "directory", "echoes", "copies", "runs", "forget", "forgets", "purge",
	"json", "english", "russian", "chinese", "meaning",
	"queue", "review", "talks", "deep", "decisions", "requests", "giant"}

func main() {
	log.SetFlags(log.Ltime)
	var b bench
	rows := flag.String("rows", strings.Join(rowNames, ","), "what to measure")
	flag.Float64Var(&b.scale, "scale", 1, "multiplies the number of records, from 0.01 to 10; the goals are for 1")
	flag.IntVar(&b.repeats, "repeats", 3, "runs of each timing, of which the median counts")
	flag.StringVar(&b.worker, "worker", "bin/worker", "the worker to measure")
	flag.StringVar(&b.release, "release", "", "the worker that some rows compare with, beside its starter (default: built from 2e01e6a)")
	flag.StringVar(&b.prose, "prose", "", "a text `file` of real prose, a sentence to a line, in place of the made-up text of the rows json, english, russian or chinese")
	flag.Parse()
	if err := b.run(strings.Split(*rows, ",")); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) run(rows []string) error {
	if b.scale < 0.01 || b.scale > 10 || b.repeats < 1 {
		return errors.New("-scale must be from 0.01 to 10, and -repeats at least 1")
	}
	for _, row := range rows {
		if !slices.Contains(rowNames, row) {
			return fmt.Errorf("there is no row %q; choose from %s", row, strings.Join(rowNames, ", "))
		}
	}
	// The process's own variables may point at stores that matter.
	data, err := os.ReadFile(".dev/env")
	if err != nil {
		return fmt.Errorf("%w; run make up, and start at the top of the checkout", err)
	}
	b.env = map[string]string{}
	for line := range strings.Lines(string(data)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		b.env[name] = value
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	began := time.Now()
	for _, row := range rows {
		log.Println("measuring", row)
		if failure := b.measure(ctx, row); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", row, failure))
		}
		if ctx.Err() != nil {
			break
		}
	}
	fmt.Printf("%s\n%d cores, %s/%s, %s, scale %g, median of %d. The run took %s.\n",
		&b.table, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version(), b.scale, b.repeats, time.Since(began).Round(time.Second))
	return err
}

func (b *bench) measure(ctx context.Context, row string) error {
	switch row {
	case "postgres":
		return b.scan(ctx, openPostgres, b.scaled(1_000_000), "Postgres rows")
	case "mysql":
		return b.scan(ctx, openMySQL(row), b.scaled(1_000_000), "MySQL rows")
	case "mariadb":
		return b.scan(ctx, openMySQL(row), b.scaled(1_000_000), "MariaDB rows")
	case "weaviate":
		return b.scan(ctx, openWeaviate, b.scaled(100_000), "Weaviate objects")
	case "neo4j":
		return b.scan(ctx, openNeo4j, b.scaled(200_000), "Neo4j nodes and edges")
	case "redis":
		return b.scan(ctx, openRedis, b.scaled(300_000), "Redis keys")
	case "json":
		return b.texts(ctx, english, checkpoint, "jsonb", b.scaled(10_000), "JSON checkpoints of 19 KB", 2)
	case "english":
		return b.texts(ctx, english, plainText, "text", b.scaled(500_000), "rows in Latin letters", 1.5)
	case "russian":
		return b.texts(ctx, russian, plainText, "text", b.scaled(200_000), "rows of Russian", 2)
	case "chinese":
		return b.texts(ctx, chinese, plainText, "text", b.scaled(200_000), "rows of Chinese", 2)
	case "meaning":
		return b.meaning(ctx)
	case "mongodb":
		return b.mongoDB(ctx)
	case "usual":
		return b.usual(ctx)
	case "tenants", "listed":
		return b.tenants(ctx, row == "listed")
	case "members":
		return b.members(ctx)
	case "values":
		return errors.Join(b.chat(ctx), b.longRows(ctx), b.pastTheLimit(ctx))
	case "sheet":
		return b.sheet(ctx)
	case "crowd":
		return b.crowd(ctx, openPostgres, 100, b.scaled(1_000_000), "Postgres rows")
	case "crowds":
		return errors.Join(b.crowd(ctx, openWeaviate, 20, b.scaled(100_000), "Weaviate objects"),
			b.crowd(ctx, openNeo4j, 20, b.scaled(200_000), "Neo4j nodes and edges"), b.crowd(ctx, openRedis, 20, b.scaled(300_000), "Redis keys"))
	case "echoes":
		return b.echoes(ctx)
	case "queue":
		return b.queue(ctx)
	case "review":
		return b.review(ctx)
	case "talks":
		return b.talks(ctx)
	case "deep":
		return b.deep(ctx)
	case "decisions":
		return b.decisions(ctx)
	case "requests":
		return b.requests(ctx)
	case "giant":
		return b.giant(ctx)
	case "copies":
		return b.copies(ctx)
	case "runs":
		return b.runs(ctx)
	case "forget":
		return b.forget(ctx)
	case "forgets":
		return b.forgets(ctx)
	case "purge":
		return b.purge(ctx)
	case "directory":
		return b.directory(ctx)
	case "large":
		return b.large(ctx)
	}
	return b.recheck(ctx)
}

// scaled gives a multiple of 200, so that a tenth of it divides among stores, and into nodes and edges.
func (b *bench) scaled(n int) int { return max(1, int(float64(n)*b.scale/200)) * 200 }
