// Package mysql erases from the InnoDB tables of one MySQL or MariaDB database. It is a dialect of sqlstore.
// It may depend on package adapters, its internal packages and go-sql-driver/mysql.
package mysql

import (
	"bufio"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"unrecall/adapters"
	"unrecall/adapters/internal/members"
	"unrecall/adapters/internal/names"
	"unrecall/adapters/internal/sqlstore"
)

// Driver describes the kind.
var Driver = adapters.Driver{
	Kind: "mysql", Open: members.Opener(Open, listOf), Shape: adapters.Tables, Layer: "content",
	Keys: []string{"user", "password", "tls"}, Database: databaseOf, UntypedVectors: true,
	Inputs: []adapters.Input{{Key: "url", Flag: "mysql", Variable: "MYSQL_URL", Usage: "the app's MySQL or MariaDB `URL`"}},
	Note: "The binary log (binlog) of MySQL or MariaDB, if it is on, still has the erased text until that log expires or is purged. " +
		"So do the relay logs of its replicas.",
	Residue: "once replicas and backups no longer need the binary log, run FLUSH BINARY LOGS and PURGE BINARY LOGS BEFORE NOW(). " +
		"InnoDB overwrites its redo, undo and doublewrite files as the app goes on writing; purge again later",
}

func listOf(o adapters.Options) names.List { return names.Of(o, nil) }

// Store is one database on a MySQL or MariaDB server.
type Store struct {
	sqlstore.Store[*session, *table]
	db       *sql.DB
	database string
	// allowReplica is for servers that replicate from each other, and all take writes.
	allowReplica bool
}

var _ interface {
	adapters.Store
	adapters.Relational
	adapters.BatchRewriter
	adapters.Querier
	adapters.Tidier
	adapters.Examiner
	adapters.Transactional
	adapters.Purger
} = (*Store)(nil)

// settings are the session variables that are set on each connection.
var settings = map[string]string{
	// Reject values that do not fit, but allow invalid dates. As in standard SQL, "x" is a name and || joins strings.
	"sql_mode": "'STRICT_ALL_TABLES,ALLOW_INVALID_DATES,ANSI_QUOTES,PIPES_AS_CONCAT'",
	// Keys and versions are made from text, so a TIMESTAMP must always be written in the same way.
	"time_zone": "'+00:00'",
	// These are the shortest waits for a lock that MySQL allows, in seconds.
	"innodb_lock_wait_timeout": "1", "lock_wait_timeout": "1",
	// Set the rest explicitly. The server's defaults could cut results short, skip foreign key checks, or leave a transaction open.
	"sql_select_limit": "18446744073709551615", "group_concat_max_len": "16777216", "sql_safe_updates": "0", "foreign_key_checks": "1",
	"autocommit": "1", "net_write_timeout": "600",
}

// Open checks the options and makes no connection.
func Open(options adapters.Options) (*Store, error) {
	config, allowReplica, err := parseURL(options.URL)
	if err != nil {
		return nil, adapters.Faultf(adapters.Unsupported, nil, "the MySQL URL %s", err)
	}
	config.User, config.Passwd = cmp.Or(options.User, config.User), cmp.Or(options.Password, config.Passwd)
	config.Params, config.Timeout, config.Logger = settings, 5*time.Second, &mysql.NopLogger{}
	config.DialFunc, config.MaxAllowedPacket = dial, 0 // with 0, the driver asks the server
	if options.TLS != nil {
		config.TLS, config.TLSConfig = options.TLS, ""
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, adapters.Faultf(adapters.Unsupported, err, "the MySQL URL %s", errBadURL)
	}
	s := &Store{db: sql.OpenDB(connector), database: config.DBName, allowReplica: allowReplica}
	s.db.SetMaxIdleConns(8)
	s.db.SetConnMaxIdleTime(time.Minute)
	s.List, s.Timeout, s.Begin, s.Translate = listOf(options), cmp.Or(options.Timeout, adapters.DefaultTimeout), s.begin, fault
	return s, nil
}

// bufferedConn reads ahead, since the driver would ask the kernel for 4 kB at a time.
type bufferedConn struct {
	*net.TCPConn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if tcp, ok := conn.(*net.TCPConn); ok {
		return bufferedConn{tcp, bufio.NewReaderSize(tcp, 128<<10)}, nil
	}
	return conn, err
}

// Close releases the connections.
func (s *Store) Close() error { return s.db.Close() }

var errBadURL = errors.New("is not valid; write mysql://user:password@host:3306/database, with no parameters but tls, socket and replica")

func parseURL(text string) (config *mysql.Config, allowReplica bool, _ error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "mysql" && u.Scheme != "mariadb" || len(u.Path) < 2 {
		return nil, false, errBadURL
	}
	config = mysql.NewConfig()
	config.Net, config.Addr = "tcp", net.JoinHostPort(strings.ToLower(cmp.Or(u.Hostname(), "localhost")), cmp.Or(u.Port(), "3306"))
	config.User, config.DBName, config.TLSConfig = u.User.Username(), u.Path[1:], "preferred"
	config.Passwd, _ = u.User.Password()
	parameters, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, false, errBadURL
	}
	for name := range parameters {
		switch value := parameters.Get(name); {
		case name == "tls" && slices.Contains([]string{"true", "false", "skip-verify", "preferred"}, value):
			config.TLSConfig = value
		case name == "socket":
			config.Net, config.Addr = "unix", value
		case name == "replica" && value == "allow":
			allowReplica = true
		case name != "charset": // ignore charset, which apps' URLs often have: Unrecall always uses utf8mb4
			return nil, false, errBadURL
		}
	}
	return config, allowReplica, nil
}

func databaseOf(text string) (string, error) {
	config, _, err := parseURL(text)
	if err != nil {
		return "", err
	}
	return "mysql://" + strings.NewReplacer("127.0.0.1:", "localhost:", "[::1]:", "localhost:").Replace(config.Addr) + "/" + config.DBName, nil
}
