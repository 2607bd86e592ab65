package redis_test

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"unrecall/adapters"
	"unrecall/adapters/redis"
	"unrecall/dev/testenv"
)

// startServer runs a Redis of the test's own until the test ends, or stop is called.
func startServer(t testing.TB, args ...string) (stop func()) {
	line := testenv.Tool("redis-server", append([]string{"--bind", "127.0.0.1", "--save", "", "--dir", t.TempDir()}, args...)...)
	ctx, cancel := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	stop = func() {
		cancel()
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	var log []string
	for lines := bufio.NewScanner(out); lines.Scan(); log = append(log, lines.Text()) {
		if strings.Contains(lines.Text(), "Ready to accept connections") {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return stop
		}
	}
	t.Fatalf("Redis did not start:\n%s", strings.Join(log, "\n"))
	return nil
}

func keyspaceAt(t testing.TB, port string) *keyspace {
	p := &keyspace{t: t, url: "redis://127.0.0.1:" + port, prefix: "p:", direct: goredis.NewClient(&goredis.Options{Addr: "127.0.0.1:" + port})}
	t.Cleanup(func() { must(t, p.direct.Close()) })
	return p
}

func own(t testing.TB, args ...string) *keyspace {
	port := testenv.FreePort(t)
	startServer(t, append([]string{"--port", port}, args...)...)
	return keyspaceAt(t, port)
}

// fill writes n strings, named by a number after the name.
func (p *keyspace) fill(name string, n int) (keys []string) {
	pipe := p.direct.Pipeline()
	for i := range n {
		keys = append(keys, fmt.Sprint(p.prefix, name, i))
		pipe.Set(context.Background(), keys[i], "about "+name, 0)
	}
	_, err := pipe.Exec(context.Background())
	must(p.t, err)
	return keys
}

func isFault(t *testing.T, err error, code adapters.Code, says string) {
	t.Helper()
	fault, ok := errors.AsType[*adapters.Fault](err)
	if !ok || fault.Code != code || !strings.Contains(fault.Hint, says) || strings.Contains(fault.Hint, "ilsa") || strings.Contains(fault.Hint, "hunter2") {
		t.Errorf("got %#v, want a fault of code %q that says %q and quotes nothing", err, code, says)
	}
}

func examine(t *testing.T, store *redis.Store) []adapters.Finding {
	t.Helper()
	findings, err := store.Examine(t.Context())
	must(t, err)
	return findings
}

func TestTLSWithClientCertificateAndPassword(t *testing.T) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = "test"
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	both := slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	file, port := filepath.Join(t.TempDir(), "both.pem"), testenv.FreePort(t)
	must(t, os.WriteFile(file, both, 0o600))
	p := own(t, "--tls-port", port, "--tls-cert-file", file, "--tls-key-file", file, "--tls-ca-cert-file", file)
	must(t, p.direct.ACLSetUser(t.Context(), "eraser", "on", ">hunter2", "~*", "+@all").Err())
	hers, his := p.fill("ilsa", 1), p.fill("tobin", 1)

	opts := p.options()
	opts.URL, opts.User, opts.Password = "rediss://127.0.0.1:"+port, "eraser", "hunter2"
	_, err = scan(t, open(t, opts), p.all())
	isFault(t, err, adapters.Denied, "certificate")

	opts.TLS = &tls.Config{RootCAs: x509.NewCertPool(), Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}}}
	opts.TLS.RootCAs.AppendCertsFromPEM(both)
	_, err = open(t, opts).Delete(t.Context(), p.all(), hers, accept)
	must(t, err)
	p.holds(his...)

	opts.Password = "hunter22"
	_, err = scan(t, open(t, opts), p.all())
	isFault(t, err, adapters.Denied, "credentials")
}

func TestExaminePrintsRulesThatSuffice(t *testing.T) {
	p := own(t)
	p.do("hset", "ilsa", "text", "hers")
	p.do("set", "", "the key that the probes name")
	his := append(p.fill("tobin", 1), p.prefix)
	opts := p.options()
	opts.URL = strings.Replace(p.url, "//", "//eraser:hunter2@", 1)
	for _, rules := range []string{"~other:* +@all", "~* +@read", "~* +@all -unlink", "~* +@all -scan", "~* +@all -watch", "~* +@all -exec", "~* +@all -discard -unlink"} {
		must(t, p.direct.ACLSetUser(t.Context(), "eraser", strings.Fields("reset on >hunter2 "+rules)...).Err())
		store := open(t, opts)
		_, err := scan(t, store, p.all())
		if err == nil {
			_, err = store.Delete(t.Context(), p.all(), []string{p.prefix + "ilsa"}, accept)
		}
		isFault(t, err, adapters.Denied, "right")
		findings := examine(t, open(t, opts))
		if len(findings) == 0 || !findings[0].Blocks {
			t.Fatalf("%s gave %+v, want a finding that blocks", rules, findings)
		}
		fix := strings.Fields(strings.ReplaceAll(findings[0].Fix, `"`, ""))
		must(t, p.direct.ACLSetUser(t.Context(), fix[3], append([]string{"resetkeys", "-@all"}, fix[4:]...)...).Err())
		if findings := examine(t, open(t, opts)); len(findings) > 0 {
			t.Errorf("with the printed rules, Examine gave %+v", findings)
		}
		p.holds(append(his, p.prefix+"ilsa")...)
	}
	store := open(t, opts)
	p.rewrite(store, "ilsa", set("text", "new"), adapters.Done)
	_, err := store.Delete(t.Context(), p.all(), []string{p.prefix + "ilsa"}, accept)
	must(t, err)
	p.holds(his...)
	if got := p.do("get", ""); got != "the key that the probes name" {
		t.Errorf("Examine changed a key to %q", got)
	}
}

func TestExamineNamesOtherDatabasesAndReplicas(t *testing.T) {
	p := own(t)
	p.fill("tobin", 2)
	p.do("move", "tobin1", 5)
	store := p.open()
	if findings := examine(t, store); len(findings) != 1 || findings[0].Blocks || !strings.HasSuffix(findings[0].Problem, ": db5") {
		t.Errorf("got %+v, want a warning of db5", findings)
	}
	if listings, err := store.Catalog(t.Context()); err != nil || len(listings) != 1 || listings[0].Records != 1 {
		t.Errorf("Catalog gave %+v, %v; want the one key of database 0", listings, err)
	}
	replica := own(t, "--replicaof", "127.0.0.1", p.url[strings.LastIndex(p.url, ":")+1:])
	if findings := examine(t, replica.open()); len(findings) != 1 || !findings[0].Blocks {
		t.Errorf("a replica gave %+v", findings)
	}
}

func TestCursorsDoNotOutliveTheServer(t *testing.T) {
	const n = 5000
	port := testenv.FreePort(t)
	stop, p := startServer(t, "--port", port), keyspaceAt(t, port)
	p.fill("ilsa", n)
	// The scan reads a page ahead, so it may report a second position of the old server.
	restart := sync.OnceFunc(func() {
		stop()
		startServer(t, "--port", port)
		p.fill("ilsa", n)
	})
	store, position := p.open(), ""
	err := store.Scan(t.Context(), p.all(), adapters.Scan{
		Visit: func(*adapters.Record) error { return nil },
		Checkpoint: func(at string) error {
			position = at
			restart()
			return nil
		},
	})
	isFault(t, err, adapters.Unreachable, "no connection")
	seen := map[string]bool{}
	must(t, store.Scan(t.Context(), p.all(), adapters.Scan{Resume: position, Visit: func(r *adapters.Record) error {
		seen[r.Key] = true
		return nil
	}}))
	if len(seen) != n {
		t.Errorf("resumed on a restarted server, the scan saw %d of %d keys", len(seen), n)
	}
}
