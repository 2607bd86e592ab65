package stores_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/stores"
)

// The hosts do not exist: opening must not need them.
func open(t *testing.T, destinations string) (*stores.Set, error) {
	t.Helper()
	cfg, err := config.Parse([]byte("casefile: {url: 'postgres://db.invalid/casefile'}\ndestinations:\n"+destinations), nil)
	if err != nil {
		t.Fatal(err)
	}
	set, err := stores.Open(cfg)
	if err == nil {
		t.Cleanup(set.Close)
	}
	return set, err
}

func TestOpensEveryKindWithoutConnecting(t *testing.T) {
	set, err := open(t, `
  app: {kind: postgres, url: 'postgres://db.invalid/app', preset: mem0}
  history: {kind: sqlite, url: `+t.TempDir()+`/history.db, preset: mem0}
  vectors: {kind: weaviate, url: 'http://vectors.invalid', collections: {name: Memory}}
  graph: {kind: neo4j, url: 'bolt://graph.invalid'}
  cache: {kind: redis, url: 'redis://cache.invalid', preset: langchain}
  crm: {kind: http, url: 'https://crm.invalid/delete'}`)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"app", "history", "vectors", "graph", "cache", "crm"} {
		if _, ok := set.Get(name).(adapters.Examiner); !ok {
			t.Errorf("%s is not the adapter itself", name)
		}
	}
	if _, err := set.Acquire(t.Context(), "other"); err == nil || set.Get("other") != nil {
		t.Error("a destination that is not configured was served")
	}
}

func TestMissingCertificateNamesTheDestination(t *testing.T) {
	_, err := open(t, `  crm: {kind: http, url: 'https://crm.invalid/delete', tls: {ca: `+t.TempDir()+`/ca.pem}}`)
	if err == nil || !strings.Contains(err.Error(), "destination crm: tls.ca") {
		t.Errorf("got %v", err)
	}
}

func TestLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		set, err := open(t, `  crm: {kind: http, url: 'https://crm.invalid/delete', concurrency: 1, rate: 100}`)
		if err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		if err := set.Throttle(t.Context(), "crm", 1050); err != nil {
			t.Fatal(err)
		}
		if took := time.Since(start).Round(time.Millisecond); took != 9500*time.Millisecond {
			t.Errorf("1,050 records at 100 a second, after a first second's worth, took %v", took)
		}

		release, err := set.Acquire(t.Context(), "crm")
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if _, err := set.Acquire(ctx, "crm"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a second call got in: %v", err)
		}
		release()
		if _, err := set.Acquire(t.Context(), "crm"); err != nil {
			t.Error(err)
		}
	})
}
