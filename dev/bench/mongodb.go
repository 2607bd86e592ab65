package main

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"unrecall/dev/testenv"
)

// mongodb is a collection on a server of the bench's own.
type mongodb struct {
	program  testenv.Program
	url      string
	memories *mongo.Collection
	// scattered gives the documents UUIDs for ids, so that the order of the ids is not the order on disk.
	scattered bool
}

// mongoDB measures a search with each of the two usual kinds of _id.
func (b *bench) mongoDB(ctx context.Context) error {
	return errors.Join(b.scan(ctx, openMongoDB(false), b.scaled(1_000_000), "MongoDB documents with ObjectIds"),
		b.scan(ctx, openMongoDB(true), b.scaled(1_000_000), "MongoDB documents with UUIDs"))
}

func openMongoDB(scattered bool) opener {
	return func(_ context.Context, _ map[string]string, name string) (store, error) {
		m := &mongodb{scattered: scattered}
		return m, m.program.Do(func() {
			server := testenv.MongoDB(&m.program)
			m.url, m.memories = server.URL(name), server.Client.Database(name).Collection("memories")
		})
	}
}

func (m *mongodb) destination(bool) string {
	return fmt.Sprintf("documents: {kind: mongodb, url: %q, collections: [{name: memories, owner: user}]", m.url)
}

func (m *mongodb) load(ctx context.Context, of memories, from, to int) error {
	for ; from < to; from += loadBatch {
		var docs []bson.D
		for n := from; n < min(from+loadBatch, to); n++ {
			one := of(n)
			doc := bson.D{{Key: "user", Value: one.owner}, {Key: "text", Value: one.text}}
			if m.scattered {
				doc = append(doc, bson.E{Key: "_id", Value: one.id.String()})
			}
			docs = append(docs, doc)
		}
		if _, err := m.memories.InsertMany(ctx, docs); err != nil {
			return err
		}
	}
	return nil
}

// stream reads the documents in their order on disk, and does not decode them.
func (m *mongodb) stream(ctx context.Context) (n int, err error) {
	cursor, err := m.memories.Find(ctx, bson.D{})
	if err != nil {
		return 0, err
	}
	for cursor.Next(ctx) {
		n++
	}
	return n, cursor.Err()
}

func (m *mongodb) drop(context.Context) error { return m.program.Close() }
