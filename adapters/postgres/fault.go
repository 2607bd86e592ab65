package postgres

import (
	"context"
	"crypto/tls"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// fault explains an error by its code alone, since the server's messages quote keys and values.
func fault(err error, subject string) *adapters.Fault {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return serverFault(server, subject)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return adapters.Faultf(adapters.Denied, err, "the Postgres server's certificate is not trusted; check the host name and the authority")
	}
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); !connecting && (pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded)) {
		return adapters.Faultf(adapters.Timeout, err, "Postgres did not answer in time about %s; check its load, or raise the timeout", subject)
	}
	return adapters.Faultf(adapters.Unreachable, err, "no connection to Postgres; check that it is running, and the URL's host, port and sslmode")
}

func serverFault(err *pgconn.PgError, subject string) *adapters.Fault {
	switch code := err.Code; {
	case strings.HasPrefix(code, "28"):
		return adapters.Faultf(adapters.Denied, err, "Postgres refused the login; check the user, the password, TLS and pg_hba.conf")
	case code == "42501" && err.Routine == "check_enable_rls":
		return adapters.Faultf(adapters.Denied, err, "row-level security would hide rows of %s; give the role BYPASSRLS", subject)
	case code == "42501":
		return adapters.Faultf(adapters.Denied, err, "the role lacks a right on %s; `starter doctor` prints the grants needed", subject)
	case code == "25006":
		return adapters.Faultf(adapters.Denied, err, "%s cannot be written in a read-only transaction; use the primary server, and a directory query that only reads", subject)
	case code == "3D000":
		return adapters.Faultf(adapters.Missing, err, "Postgres has no database of that name; check the URL")
	case code == "42P01", code == "42703", code == "3F000":
		return adapters.Faultf(adapters.Missing, err, "a table or column that %s needs does not exist; run `starter doctor`", subject)
	case code == "57014", code == "55P03":
		return adapters.Faultf(adapters.Timeout, err, "a statement on %s timed out; look for a transaction that holds its locks, or raise the timeout", subject)
	case strings.HasPrefix(code, "08"), strings.HasPrefix(code, "57P"), code == "53300":
		return adapters.Faultf(adapters.Unreachable, err, "Postgres is starting, stopping or out of connections (SQLSTATE %s); check the server", code)
	}
	return adapters.Faultf(adapters.Failed, err, "Postgres answered SQLSTATE %s about %s; its log has the details", err.Code, subject)
}

// hasCode reports whether the server answered with this SQLSTATE.
func hasCode(err error, code string) bool {
	server, ok := errors.AsType[*pgconn.PgError](err)
	return ok && server.Code == code
}

func (s *session) Explain(ctx context.Context, t *table, err error) error {
	if refusal, ok := errors.AsType[sqlstore.Refusal](err); ok && refusal.Outcome == adapters.Busy || hasCode(err, "55P03") {
		return s.busy(ctx, t)
	}
	server, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return err
	}
	switch code := server.Code; {
	case code == "23503", code == "23001":
		return sqlstore.Breaks(s.constraint("foreign key", server.ConstraintName) + " of " + s.label(server.SchemaName, server.TableName))
	case code == "23502":
		return sqlstore.Refuse("the column %s of %s cannot be null; delete its row first, or drop NOT NULL", server.ColumnName, s.label(server.SchemaName, server.TableName))
	case strings.HasPrefix(code, "23"), code == "44000":
		return sqlstore.Refuse("the change would break %s (SQLSTATE %s); choose another decision, or relax the constraint", s.constraint("constraint", server.ConstraintName), code)
	case strings.HasPrefix(code, "22"), strings.HasPrefix(code, "54"):
		return sqlstore.Refuse("a value does not fit its column in %s (SQLSTATE %s); check its length, form and dimensions", t.Name, code)
	case strings.HasPrefix(code, "P0"), code == "27000", server.Routine == "exec_stmt_raise":
		return sqlstore.Refuse("a trigger on %s raised an error; let it pass for this role", t.Name)
	case code == "55000", code == "0A000", code == "42809":
		return sqlstore.Refuse("%s cannot be changed in this way (SQLSTATE %s); list the tables behind a view, and give a published table a replica identity", t.Name, code)
	}
	return err
}
