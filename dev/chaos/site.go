package main

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"unrecall/dev/chaos/truth"
	"unrecall/dev/embedder"
	"unrecall/dev/testenv"
	"unrecall/internal/cases"
	"unrecall/internal/config"
)

//go:embed unrecall.yaml
var configText []byte

// site is one installation of Unrecall beside one app, with databases and a task queue of its own.
// The workers reach every server through a proxy. The app, the requester and the checker go straight there.
type site struct {
	servers   *servers
	databases databases
	direct    environment
	app       *truth.App
	service   *cases.Service
	proxies   map[string]*proxy
	workers   *workers
	logPath   string
	undo      []func(context.Context) error
}

type environment map[string]string

func (e environment) LookupEnv(name string) (string, bool) {
	value, ok := e[name]
	return value, ok
}

func (e environment) Environ() (list []string) {
	for name, value := range e {
		list = append(list, name+"="+value)
	}
	return list
}

// open sets the site up, all but starting its workers. Close it even if that fails.
func (s *site) open(ctx context.Context, dir, worker string) (err error) {
	name := testenv.Name()
	s.direct = maps.Clone(s.servers.env)
	s.direct["APP"], s.direct["UNRECALL_CONFIG"] = "C"+name, filepath.Join(dir, "unrecall.yaml")
	s.direct["TEMPORAL_CONFIG_FILE"] = filepath.Join(dir, "none.toml") // not the caller's own profile
	for variable, database := range map[string]string{"POSTGRES_URL": name + "_app", "CASEFILE_URL": name + "_casefile"} {
		if s.direct[variable], err = s.database(ctx, database); err != nil {
			return err
		}
	}
	s.undo = append(s.undo, func(context.Context) error { return s.databases.program.Close() })
	if err := s.databases.start(s.direct); err != nil {
		return err
	}
	embeddings := httptest.NewServer(embedder.Handler())
	s.direct["EMBEDDER_URL"] = embeddings.URL
	s.always(embeddings.Close)

	if s.app, err = truth.Open(ctx, s.direct["APP"], s.direct); err != nil {
		return err
	}
	s.undo = append(s.undo, s.app.Drop)
	if err := s.app.Create(ctx); err != nil {
		return err
	}
	cfg, err := config.Parse(configText, func(name string) string { return s.direct[name] })
	if err != nil {
		return err
	}
	if s.service, err = cases.Open(cfg, cases.Options{Environment: s.direct}); err != nil {
		return err
	}
	s.always(s.service.Close)
	if _, err := s.service.Casefile.Ready(ctx); err != nil {
		return err
	}

	proxied, err := s.startProxies()
	if err != nil {
		return err
	}
	s.logPath = filepath.Join(dir, name+".log")
	log, err := os.Create(s.logPath)
	if err != nil {
		return err
	}
	s.workers = &workers{program: worker, env: proxied.Environ(), log: log}
	s.always(func() {
		s.workers.stop(0, 1)
		_ = log.Close()
	})
	return os.WriteFile(s.direct["UNRECALL_CONFIG"], configText, 0o600)
}

func (s *site) always(undo func()) {
	s.undo = append(s.undo, func(context.Context) error {
		undo()
		return nil
	})
}

func (s *site) close() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for _, undo := range slices.Backward(s.undo) {
		err = errors.Join(err, undo(ctx))
	}
	return err
}

func (s *site) database(ctx context.Context, name string) (string, error) {
	admin := s.servers.env["POSTGRES_URL"]
	run := func(ctx context.Context, statement string) error {
		conn, err := pgx.Connect(ctx, admin)
		if err != nil {
			return err
		}
		_, err = conn.Exec(ctx, statement)
		return errors.Join(err, conn.Close(ctx))
	}
	u, err := url.Parse(admin)
	if err != nil {
		return "", err
	}
	u.Path = name
	s.undo = append(s.undo, func(ctx context.Context) error { return run(ctx, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
	return u.String(), run(ctx, "CREATE DATABASE "+name)
}

// startProxies returns the environment that leads through them.
func (s *site) startProxies() (environment, error) {
	proxied := maps.Clone(s.direct)
	s.proxies = map[string]*proxy{}
	for server, variable := range map[string]string{
		"postgres": "POSTGRES_URL", "casefile": "CASEFILE_URL", "weaviate": "WEAVIATE_URL", "weaviate-grpc": "WEAVIATE_GRPC",
		"neo4j": "NEO4J_URL", "redis": "REDIS_URL", "temporal": "TEMPORAL_ADDRESS", "embedder": "EMBEDDER_URL",
		"mongodb": "MONGODB_URL", "mysql": "MYSQL_URL",
	} {
		target := s.direct[variable]
		if u, err := url.Parse(target); err == nil && u.Host != "" {
			target = u.Host
		}
		p, err := newProxy(target)
		if err != nil {
			return nil, err
		}
		s.always(p.close)
		s.proxies[server], proxied[variable] = p, strings.Replace(s.direct[variable], target, p.address(), 1)
	}
	return proxied, nil
}
