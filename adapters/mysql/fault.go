package mysql

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// answer returns the server's error number and SQLSTATE, or zero if the error is not the server's.
func answer(err error) (number uint16, state string) {
	if server, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return server.Number, string(server.SQLState[:])
	}
	return 0, ""
}

func is(err error, numbers ...uint16) bool {
	number, _ := answer(err)
	return slices.Contains(numbers, number)
}

func isDenied(err error) bool  { return is(err, 1142, 1143, 1227, 1370) }
func isMissing(err error) bool { return is(err, 1146, 1103) }

// isLocked is true of a lock wait that timed out, a deadlock, and NOWAIT meeting a lock.
func isLocked(err error) bool { return is(err, 1205, 1213, 3572) }

// fault explains an error by its number alone, since the server's messages quote keys and values.
func fault(err error, subject string) *adapters.Fault {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, network := errors.AsType[*net.OpError](err)
	switch number, state := answer(err); {
	case untrusted:
		return adapters.Faultf(adapters.Denied, err, "the MySQL server's certificate is not trusted; check the host name and the authority")
	case errors.Is(err, mysql.ErrNoTLS):
		return adapters.Faultf(adapters.Denied, err, "the MySQL server does not offer TLS; turn it on there")
	case errors.Is(err, context.DeadlineExceeded) && !network, isLocked(err), is(err, 3024, 1969):
		return adapters.Faultf(adapters.Timeout, err, "a statement on %s timed out; look for a transaction that holds its locks, or raise the timeout", subject)
	case number == 0, strings.HasPrefix(state, "08"), is(err, 1040, 1203, 1927):
		return adapters.Faultf(adapters.Unreachable, err, "no connection to MySQL; check that it is running and has a connection to spare, and the URL's host and port")
	case is(err, 1044, 1045, 1130, 1698, 3118, 3159, 4151):
		return adapters.Faultf(adapters.Denied, err, "MySQL refused the login; check the user, the password, TLS, and the user's rights on the database")
	case isDenied(err):
		return adapters.Faultf(adapters.Denied, err, "the MySQL user lacks a right on %s; `starter doctor` prints the grants needed", subject)
	case is(err, 1290, 1792):
		return adapters.Faultf(adapters.Denied, err, "%s cannot be written on a read-only server or transaction; use the primary server, and a directory query that only reads", subject)
	case number == 1049:
		return adapters.Faultf(adapters.Missing, err, "MySQL has no database of that name; check the URL")
	case isMissing(err), number == 1054:
		return adapters.Faultf(adapters.Missing, err, "a table or column that %s needs does not exist; run `starter doctor`", subject)
	case number == 1064:
		return adapters.Faultf(adapters.Unsupported, err, "the server did not understand a statement about %s; use MySQL 8.0.22, MariaDB 10.6 or later", subject)
	case number == 1665:
		return adapters.Faultf(adapters.Unsupported, err, "%s cannot be changed while binlog_format is STATEMENT; set it to ROW or MIXED", subject)
	default:
		return adapters.Faultf(adapters.Failed, err, "MySQL answered error %d about %s; look the number up in its manual", number, subject)
	}
}

func (s *session) Explain(_ context.Context, t *table, err error) error {
	switch number, state := answer(err); {
	case isLocked(err):
		return t.Busy("")
	case is(err, 1451, 1452):
		return sqlstore.Breaks("a foreign key from or to " + t.Name)
	case is(err, 1644, 1442, 1449):
		return sqlstore.Refuse("a trigger on %s raised an error; let it pass for this user", t.Name)
	case strings.HasPrefix(state, "22"), strings.HasPrefix(state, "23"), is(err, 1265, 1300, 1366, 3819, 3988, 6136), errors.Is(err, mysql.ErrPktTooLarge):
		return sqlstore.Refuse("the change does not fit a column or a constraint of %s (error %d); choose another decision, or relax the constraint", t.Name, number)
	}
	return err
}
