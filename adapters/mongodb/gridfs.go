package mongodb

import (
	"context"
	"io"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
	"unrecall/adapters/internal/content"
)

// A GridFS file is one record: its document in BUCKET.files, plus the field $value with the content of all its chunks.
// The chunks are joined so that a name which is split between two chunks is found.

// hasGridFSChunks reports whether a collection named *.chunks really belongs to GridFS, since an app may have its own
// rag.files and rag.chunks. An empty or unreadable collection counts as GridFS.
func (c *collection) hasGridFSChunks(ctx context.Context) (bool, error) {
	has := true
	err := c.store.each(ctx, c.db, command("find", c.Name, "limit", 1), func(chunk bson.Raw) error {
		has = chunk.Lookup("data").Type == bson.TypeBinary && !chunk.Lookup("files_id").IsZero()
		return nil
	})
	if codeOf(err) == codeUnauthorized {
		return true, nil
	}
	return has, err
}

func (c *collection) addContent(ctx context.Context, r *adapters.Record, doc bson.Raw) error {
	length, _ := doc.Lookup("length").AsInt64OK()
	find := command("find", c.chunks, "filter", chunksOf(doc), "sort", command("n", 1))
	stamp := doc.Lookup("length").String() + doc.Lookup("uploadDate").String()
	// Read the chunks ourselves. The driver's reader stops at a missing chunk, but the chunks after it must be searched too.
	f, err := content.Field(length, stamp, func() (io.ReadCloser, error) {
		reader, writer := io.Pipe()
		go func() {
			writer.CloseWithError(c.store.each(ctx, c.db, find, func(chunk bson.Raw) error {
				_, data, _ := chunk.Lookup("data").BinaryOK()
				_, err := writer.Write(data)
				return err
			}))
		}()
		return reader, nil
	})
	f.Fixed = true
	r.Fields = append(r.Fields, f)
	return err
}

// chunksOf returns the filter for a file's chunks. It copies the id, so the document's buffer may be reused.
func chunksOf(file bson.Raw) bson.D {
	id := file.Lookup(idField)
	id.Value = slices.Clone(id.Value)
	return command("files_id", command("$eq", id))
}

// orphans visits a made-up document for each GridFS file that has chunks but no document, as after a failed upload. The
// filter selects among the chunks.
func (c *collection) orphans(ctx context.Context, filter bson.D, visit func(bson.Raw) error) error {
	lookUp := func(from, field string, stage bson.D) bson.D {
		return command("$lookup", command("from", from, "localField", idField, "foreignField", field, "pipeline", bson.A{stage}, "as", "found"))
	}
	return c.store.each(ctx, c.db, aggregate(c.chunks,
		command("$match", filter), command("$sort", command("files_id", 1)), command("$group", command(idField, "$files_id")),
		lookUp(c.Name, idField, command("$project", command(idField, 1))), command("$match", command("found", bson.A{})),
		lookUp(c.chunks, "files_id", command("$project", command("size", command("$binarySize", "$data")))),
		command("$project", command("length", command("$sum", "$found.size"))),
	), visit)
}
