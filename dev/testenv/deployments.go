package testenv

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	goredis "github.com/redis/go-redis/v9"
)

// unprivileged prepares a program that will not run as root.
func unprivileged(line ...string) *exec.Cmd {
	if os.Geteuid() == 0 {
		line = append([]string{"setpriv", "--reuid", "nobody", "--regid", "nogroup", "--clear-groups"}, line...)
	}
	cmd := exec.CommandContext(context.Background(), line[0], line[1:]...)
	cmd.Dir = os.TempDir()
	return cmd
}

// openDir returns a directory that such a program can use. A test's own are closed to other users.
func openDir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "unrecall")
	Must(t, err)
	t.Cleanup(func() { Must(t, os.RemoveAll(dir)) })
	Must(t, os.Chmod(dir, 0o777|os.ModeSticky))
	return dir
}

func answers(t testing.TB, address string) func() bool {
	return func() bool {
		conn, err := pgx.Connect(t.Context(), address)
		return err == nil && conn.Close(t.Context()) == nil
	}
}

// PgBouncer puts a pooler in transaction mode before a database, with so few connections that clients share them.
func PgBouncer(t testing.TB, database string) string {
	t.Helper()
	u, err := url.Parse(database)
	Must(t, err)
	dir, port := openDir(t), FreePort(t)
	password, _ := u.User.Password()
	Must(t, os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", u.User.Username(), password), 0o644))
	Must(t, os.WriteFile(filepath.Join(dir, "ini"), []byte(strings.Join([]string{
		"[databases]", "* = host=" + u.Hostname() + " port=" + u.Port(),
		"[pgbouncer]", "listen_addr = 127.0.0.1", "listen_port = " + port, "unix_socket_dir =", "auth_type = scram-sha-256",
		"auth_file = " + filepath.Join(dir, "users"), "pool_mode = transaction", "default_pool_size = 2", "server_round_robin = 1", "",
	}, "\n")), 0o644))
	u.Host = "127.0.0.1:" + port
	start(t, unprivileged(filepath.Join(Extra(t, "pgbouncer"), "pgbouncer"), filepath.Join(dir, "ini")), os.Kill, answers(t, u.String()))
	return u.String()
}

// PostgresPair runs a primary that has had the statements run in it, and a standby that streams from it.
func PostgresPair(t testing.TB, statements string) (primary, standby string) {
	t.Helper()
	primary, _, follow := ownPostgres(t, statements)
	return primary, follow()
}

// OwnPostgres runs a server whose files the test may read, and returns their directory too.
func OwnPostgres(t testing.TB, statements string) (address, dataDir string) {
	t.Helper()
	address, dataDir, _ = ownPostgres(t, statements)
	return address, dataDir
}

func ownPostgres(t testing.TB, statements string) (primary, dataDir string, follow func() string) {
	dir, tools := openDir(t), Extra(t, "tools")
	run := func(program string, args ...string) {
		if out, err := unprivileged(append([]string{filepath.Join(tools, program)}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, out)
		}
	}
	server := func(name string) string {
		port := FreePort(t)
		address := "postgres://unrecall@127.0.0.1:" + port + "/postgres"
		start(t, unprivileged(filepath.Join(tools, "postgres"), "-D", filepath.Join(dir, name), "-p", port,
			"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "fsync=off"), syscall.SIGQUIT, answers(t, address))
		return address
	}
	run("initdb", "-D", filepath.Join(dir, "primary"), "-U", "unrecall", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	primary = server("primary")
	run("psql", "-d", primary, "-c", statements)
	return primary, filepath.Join(dir, "primary"), func() string {
		run("pg_basebackup", "-d", primary, "-D", filepath.Join(dir, "standby"), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
		return server("standby")
	}
}

// Redis runs a server of the test's own, from the program at that path, and returns a client of it.
func Redis(t testing.TB, program string, args ...string) *goredis.Client {
	t.Helper()
	port := FreePort(t)
	client := goredis.NewClient(&goredis.Options{Addr: "127.0.0.1:" + port, Protocol: 2})
	t.Cleanup(func() { Must(t, client.Close()) })
	args = append([]string{"--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", t.TempDir()}, args...)
	start(t, exec.CommandContext(t.Context(), program, args...), os.Kill, listens(t, "127.0.0.1:"+port))
	return client
}

// Weaviate runs a second Weaviate with these further variables, and returns its two addresses.
// Its gRPC and data ports listen on every interface; it has no setting for that.
func Weaviate(t testing.TB, variables ...string) (rest, grpc string) {
	t.Helper()
	port, grpcPort := FreePort(t), FreePort(t)
	cmd := exec.CommandContext(t.Context(), filepath.Join(Extra(t, "weaviate"), "weaviate-server"), "--host", "127.0.0.1", "--port", port, "--scheme", "http")
	cmd.Env = strings.Fields(`DISABLE_TELEMETRY=true GO_PROFILING_DISABLE=true LOG_LEVEL=warning
	AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED=true DEFAULT_VECTORIZER_MODULE=none DISK_USE_READONLY_PERCENTAGE=100 RAFT_BOOTSTRAP_EXPECT=1
	CLUSTER_IN_LOCALHOST=true CLUSTER_HOSTNAME=second CLUSTER_ADVERTISE_ADDR=127.0.0.1 CLUSTER_BIND_ADDR=127.0.0.1`)
	cmd.Env = append(cmd.Env, "PERSISTENCE_DATA_PATH="+t.TempDir(), "GRPC_PORT="+grpcPort)
	for name, next := range map[string]string{"RAFT_PORT": "RAFT_INTERNAL_RPC_PORT", "CLUSTER_GOSSIP_BIND_PORT": "CLUSTER_DATA_BIND_PORT"} {
		first := freePair(t)
		cmd.Env = append(cmd.Env, fmt.Sprint(name, "=", first), fmt.Sprint(next, "=", first+1))
	}
	cmd.Env, rest = append(cmd.Env, variables...), "http://127.0.0.1:"+port
	serve(t, cmd, rest+"/v1/.well-known/ready")
	return rest, "127.0.0.1:" + grpcPort
}

// Neo4j runs a second Neo4j, with no password, whose files are below home/data. It returns the Bolt address.
func Neo4j(t testing.TB, home string) string {
	t.Helper()
	address := "127.0.0.1:" + FreePort(t)
	installed, _ := filepath.Glob(filepath.Join(Extra(t, "weaviate"), "..", "neo4j-*", "installed")) // the servers are installed side by side
	if installed == nil {
		t.Fatal("Neo4j is not installed; run `make up`")
	}
	Must(t, os.WriteFile(filepath.Join(home, "neo4j.conf"), []byte(strings.Join(append(strings.Fields(`server.bolt.enabled=true server.http.enabled=false
	server.bolt.telemetry.enabled=false dbms.usage_report.enabled=false dbms.security.auth_enabled=false db.tx_log.preallocate=false
	server.memory.pagecache.size=32m db.checkpoint.interval.time=1s`), "server.bolt.listen_address="+address), "\n")), 0o600))
	start(t, exec.CommandContext(t.Context(), filepath.Join(Extra(t, "tools"), "..", "lib", "jvm", "bin", "java"), "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-cp", filepath.Dir(installed[len(installed)-1])+"/*", "org.neo4j.server.CommunityEntryPoint", "--home-dir="+home, "--config-dir="+home), os.Kill, listens(t, address))
	return "bolt://" + address
}

func listens(t testing.TB, address string) func() bool {
	return func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && conn.Close() == nil
	}
}

// freePair returns the first of two free ports in a row. On one host, Weaviate takes each second port to follow its first.
func freePair(t testing.TB) int {
	for {
		first, err := strconv.Atoi(FreePort(t))
		Must(t, err)
		if listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", fmt.Sprint("127.0.0.1:", first+1)); err == nil {
			Must(t, listener.Close())
			return first
		}
	}
}

// Model serves the real all-MiniLM-L6-v2 of dev/interop behind OpenAI's API, and returns the base URL.
func Model(t testing.TB) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "url")
	cmd := exec.CommandContext(t.Context(), filepath.Join(Extra(t, "model"), "python"), "-B", "-c",
		"import model, pathlib, signal, sys; pathlib.Path(sys.argv[1]).write_text(model.Server().url); signal.pause()", file)
	cmd.Dir, cmd.Env = filepath.Join(Root(), "dev", "interop"), append(os.Environ(), "HF_HUB_DISABLE_TELEMETRY=1")
	var address []byte
	start(t, cmd, os.Kill, func() bool {
		address, _ = os.ReadFile(file) // it is not there until the model has loaded
		return len(address) > 0
	})
	return string(address)
}
