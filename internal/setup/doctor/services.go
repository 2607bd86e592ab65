package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"unrecall/internal/keyring"
	"unrecall/internal/reader"
)

const (
	patience = 10 * time.Second
	// firstPoll is how long to wait for a worker that has only just started to poll its task queue.
	firstPoll = 3 * time.Second
)

// Key checks that the environment has a valid encryption key in UNRECALL_KEY.
func Key(getenv func(string) string) Check {
	if _, err := keyring.FromEnv(getenv); err != nil {
		return Failed("key", err)
	}
	return Check{Part: "key", Level: OK, Text: "UNRECALL_KEY is well formed"}
}

// Casefile checks that Unrecall may create its tables in the casefile database. If the tables exist
// already, it also checks that UNRECALL_KEY decrypts them.
func Casefile(ctx context.Context, url string, getenv func(string) string) Check {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	blocks := func(text, fix string) Check { return Check{Part: "casefile", Level: Blocks, Text: text, Fix: fix} }
	var role, schema string
	var mayCreate, readOnly bool
	conn, err := pgx.Connect(ctx, url)
	if err == nil {
		defer func() { _ = conn.Close(ctx) }()
		err = conn.QueryRow(ctx, `SELECT quote_ident(current_user), quote_ident(coalesce(current_schema(), 'public')),
			coalesce(has_schema_privilege(current_schema(), 'CREATE'), false), current_setting('transaction_read_only')::bool`,
		).Scan(&role, &schema, &mayCreate, &readOnly)
	}
	switch refusal, refused := errors.AsType[*pgconn.PgError](err); {
	case refused:
		return blocks("Postgres refused: "+refusal.Message, "correct casefile.url, or create its database")
	case err != nil:
		return blocks("Postgres cannot be reached", "start it, or correct casefile.url")
	case readOnly:
		return blocks("the connection is read-only", "connect to the primary server, as a role that may write")
	case !mayCreate:
		return blocks("the role cannot create Unrecall's tables", fmt.Sprintf("GRANT USAGE, CREATE ON SCHEMA %s TO %s;", schema, role))
	}
	// The secrets table exists only after a worker has run. Until then, any key is acceptable.
	var label string
	var wrapped []byte
	if ring, err := keyring.FromEnv(getenv); err == nil && conn.QueryRow(ctx, "SELECT name, wrapped FROM secrets").Scan(&label, &wrapped) == nil {
		if _, err := ring.Unwrap(wrapped, label); err != nil {
			return Failed("casefile", err)
		}
		return Check{Part: "casefile", Level: OK, Text: "connected, and UNRECALL_KEY opens it"}
	}
	return Check{Part: "casefile", Level: OK, Text: "connected, and may create its tables"}
}

// Temporal checks the namespace, and whether a worker is polling the task queue.
func Temporal(ctx context.Context, c client.Client, queue string) Check {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	found, err := c.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	for began := time.Now(); err == nil && len(found.GetPollers()) == 0 && time.Since(began) < firstPoll; {
		time.Sleep(firstPoll / 20)
		found, err = c.DescribeTaskQueue(ctx, queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	}
	switch {
	case err != nil:
		return Check{Part: "temporal", Level: Blocks, Text: err.Error(), Fix: "check TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE and the credentials"}
	case len(found.GetPollers()) == 0:
		return Check{Part: "temporal", Level: Warning, Text: "connected, but no worker is polling the task queue " + queue, Fix: "start `worker` with this config"}
	}
	return Check{Part: "temporal", Level: OK, Text: "connected, and a worker has lately polled " + queue}
}

// Reader tests the configured language model on a fixed set of clauses. A model that scores below
// the built-in rules blocks erasure, because it would leave more personal data than no model.
func Reader(ctx context.Context, model *reader.Client) Check {
	marks, err := model.Exam(ctx)
	if err != nil {
		return Failed("reader", err)
	}
	result := fmt.Sprintf("judged %d of the exam's %d clauses rightly, and the rules judge %d", marks.Model, marks.Clauses, marks.Rules)
	if marks.Model < marks.Rules {
		return Check{Part: "reader", Level: Blocks, Text: result, Fix: "choose a more capable model, or take `reader` out of the config"}
	}
	return Check{Part: "reader", Level: OK, Text: result}
}
