package testenv

import (
	"context"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the driver "mysql"
)

// MySQLFlavors are the servers that the mysql kind is tested on.
var MySQLFlavors = []string{"mysql", "mariadb"}

// MySQLServer is a MySQL or MariaDB server on loopback. Its user root has no password, and its binary log is on.
type MySQLServer struct {
	// Flavor is one of MySQLFlavors, and Address is host:port.
	Flavor, Address string
	DataDir         string
	// Admin is connected as root, to no database.
	Admin *sql.DB

	commandLine []string
	process     *os.Process
}

// MySQL runs a new server until the test ends. The args are further options for mysqld.
func MySQL(t testing.TB, flavor string, args ...string) *MySQLServer {
	t.Helper()
	programs, port := Extra(t, flavor), FreePort(t)
	s := &MySQLServer{Flavor: flavor, Address: "127.0.0.1:" + port, DataDir: filepath.Join(t.TempDir(), "data")}
	// Copying the empty data directory that was made at installation is much quicker than making another.
	Must(t, os.CopyFS(s.DataDir, os.DirFS(filepath.Join(programs, "..", "empty"))))
	s.commandLine = append([]string{
		filepath.Join(programs, "server"), "--datadir=" + s.DataDir, "--tmpdir=" + t.TempDir(), "--bind-address=127.0.0.1", "--port=" + port,
		"--socket=socket", "--pid-file=pid", "--server-id=" + port, "--log-bin=binlog", "--binlog-format=ROW", "--sync-binlog=0",
		"--innodb-flush-log-at-trx-commit=2", "--max-allowed-packet=256M", "--max-connections=400", "--character-set-server=utf8mb4",
	}, args...)
	s.Admin = s.Connect(t, "")
	s.run(t)
	return s
}

func (s *MySQLServer) run(t testing.TB) {
	t.Helper()
	cmd := exec.CommandContext(context.Background(), s.commandLine[0], s.commandLine[1:]...)
	start(t, cmd, os.Kill, func() bool { return s.Admin.PingContext(t.Context()) == nil })
	s.process = cmd.Process
}

// Restart kills the server, as a crash would, and starts it again with the same data and address.
func (s *MySQLServer) Restart(t testing.TB) {
	t.Helper()
	Must(t, s.process.Kill())
	Eventually(t, "the end of the server", func() bool { return s.process.Kill() != nil })
	s.run(t)
}

// Connect returns connections to a database as root, until the test ends. One call may run several statements.
func (s *MySQLServer) Connect(t testing.TB, database string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mysql", "root@tcp("+s.Address+")/"+database+"?multiStatements=true&interpolateParams=true&maxAllowedPacket=0")
	Must(t, err)
	t.Cleanup(func() { Must(t, db.Close()) })
	return db
}

// Database creates a database and runs the statements in it. It returns the URL for a config, and connections as root.
func (s *MySQLServer) Database(t testing.TB, statements string) (url string, db *sql.DB) {
	t.Helper()
	name := Name()
	_, err := s.Admin.ExecContext(t.Context(), "CREATE DATABASE "+name)
	Must(t, err)
	db = s.Connect(t, name)
	if statements != "" {
		_, err = db.ExecContext(t.Context(), statements)
		Must(t, err)
	}
	return "mysql://root@" + s.Address + "/" + name, db
}
