package mongodb

import (
	"context"
	"strings"
	"sync"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// pageBytes is the size that a cursor's pages should have. The server ends a page at 16 MB in any case.
const pageBytes = 1 << 20

// page is one answer of a cursor.
type page struct {
	docs []bson.Raw
	// token is the position at which a scan can resume after this page, if the command requested one.
	token bson.Raw
	// cursor is zero after the last page.
	cursor     int64
	collection string
	bytes      int
}

func (s *Store) page(ctx context.Context, db *mongo.Database, cmd bson.D, batch string) (p page, err error) {
	err = s.bounded(ctx, func(ctx context.Context) error {
		answer, err := db.RunCommand(ctx, cmd).Raw()
		if err != nil {
			return err
		}
		cursor := answer.Lookup("cursor").Document()
		for _, doc := range elements(cursor.Lookup(batch).Value) {
			p.docs = append(p.docs, doc.Value)
		}
		p.token, _ = cursor.Lookup("postBatchResumeToken").DocumentOK()
		_, p.collection, _ = strings.Cut(cursor.Lookup("ns").StringValue(), ".")
		p.cursor, p.bytes = cursor.Lookup("id").Int64(), len(answer)
		return nil
	})
	return p, err
}

// pages sends a command that answers with a cursor, and visits each page while the next one is fetched.
// The driver's own cursor does not fetch ahead, and hides the token.
func (s *Store) pages(ctx context.Context, db *mongo.Database, cmd bson.D, visit func(page) error) error {
	session, err := db.Client().StartSession(options.Session().SetCausalConsistency(false))
	if err != nil {
		return fault(err)
	}
	defer session.EndSession(ctx)
	ctx = mongo.NewSessionContext(ctx, session) // a cursor belongs to its session
	next, err := s.page(ctx, db, cmd, "firstBatch")
	for err == nil && next.cursor != 0 {
		current := next
		more := command("getMore", current.cursor, "collection", current.collection, "batchSize", 1+pageBytes*len(current.docs)/current.bytes)
		var fetching sync.WaitGroup
		fetching.Go(func() { next, err = s.page(ctx, db, more, "nextBatch") })
		stopped := visit(current)
		if fetching.Wait(); stopped != nil {
			_ = s.run(ctx, db, command("killCursors", current.collection, "cursors", bson.A{current.cursor}), nil) // ignore an error: the server closes an idle cursor by itself
			return stopped
		}
	}
	if err != nil {
		return err
	}
	return visit(next)
}

// each is pages, for one document at a time.
func (s *Store) each(ctx context.Context, db *mongo.Database, cmd bson.D, visit func(bson.Raw) error) error {
	return s.pages(ctx, db, cmd, func(p page) error {
		for _, doc := range p.docs {
			if err := visit(doc); err != nil {
				return err
			}
		}
		return nil
	})
}

func aggregate(collection any, stages ...bson.D) bson.D {
	return command("aggregate", collection, "pipeline", stages, "cursor", bson.D{})
}
