package mongodb

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"unrecall/adapters"
)

// Split gives one range. Ranges of _id would be read through the index, which costs the server up to ten times as much.
func (s *Store) Split(ctx context.Context, name string, _ int) ([]string, error) {
	_, err := s.find(ctx, name)
	return []string{""}, err
}

// Scan reads the documents in their order on disk, which an update never changes. It ignores Scan.Owners and
// Scan.Having, because in an index scan the app could update a document so that it moves behind the cursor and is
// missed.
func (s *Store) Scan(ctx context.Context, name string, scan adapters.Scan) error {
	c, err := s.find(ctx, name)
	if c == nil {
		return err
	}
	mixed, err := c.hasMixedIDs(ctx)
	if err != nil {
		return err
	}
	d, started := decoder{collection: c}, false
	visit := func(p page) (err error) {
		if !started && scan.Resume == "" && p.cursor != 0 && scan.Checkpoint != nil {
			if err := scan.Checkpoint(interrupted); err != nil {
				return err
			}
		}
		started = true
		keys := make([]string, len(p.docs))
		for i, doc := range p.docs {
			keys[i] = keyOf(doc.Lookup(idField))
		}
		if mixed {
			if err := c.tellTwinsApart(ctx, p.docs, keys); err != nil {
				return err
			}
		}
		for i, doc := range p.docs {
			r, err := d.decode(ctx, keys[i], doc, false)
			if err == nil {
				err = scan.Visit(r)
			}
			if err != nil {
				return err
			}
		}
		if p.cursor == 0 || p.token == nil || scan.Checkpoint == nil {
			return nil
		}
		return scan.Checkpoint(c.incarnation() + hex.EncodeToString(p.token))
	}
	for _, find := range c.finds(scan.Resume) {
		if err = s.pages(ctx, c.db, find, visit); started || codeOf(err) == 0 {
			break
		}
	}
	if err == nil && c.chunks != "" {
		return c.orphans(ctx, bson.D{}, func(doc bson.Raw) error { return visit(page{docs: []bson.Raw{doc}}) })
	}
	return err
}

// Resume tokens double the server's work, so a first scan does not ask for them. It saves interrupted as its only position.
// A scan that resumes from that position starts over, with tokens.
const interrupted = "start over"

// incarnation is the prefix of a scan position. It changes after a restart, a failover or a re-created collection,
// because old positions are then invalid.
func (c *collection) incarnation() string {
	return c.process.Hex() + hex.EncodeToString(c.Info.UUID.Data) + ":"
}

// finds returns the commands to try for a scan, in order. The server refuses to resume after a deleted document, and a
// hosted server may refuse resume tokens altogether. The later commands scan from the start.
func (c *collection) finds(position string) []bson.D {
	if !c.indexed() {
		return []bson.D{command("find", c.Name)}
	}
	plain := command("find", c.Name, "hint", command("$natural", 1))
	if position == "" {
		return []bson.D{plain}
	}
	withTokens := slices.Concat(plain, command("$_requestResumeToken", true))
	text, current := strings.CutPrefix(position, c.incarnation())
	if token, err := hex.DecodeString(text); current && err == nil {
		return []bson.D{slices.Concat(withTokens, command("$_resumeAfter", bson.Raw(token))), withTokens, plain}
	}
	return []bson.D{withTokens, plain}
}

// hasMixedIDs reports whether the ids have more than one type. The index sorts by type, so the first and last id show
// that.
func (c *collection) hasMixedIDs(ctx context.Context) (bool, error) {
	if !c.indexed() {
		return false, nil
	}
	types := map[[2]byte]bool{}
	for _, direction := range []int{1, -1} {
		find := command("find", c.Name, "sort", command(idField, direction), "projection", command(idField, 1), "limit", 1)
		err := c.store.each(ctx, c.db, find, func(doc bson.Raw) error {
			id := doc.Lookup(idField)
			subtype, _, _ := id.BinaryOK()
			if id.IsNumber() {
				id.Type = bson.TypeInt64
			}
			types[[2]byte{byte(id.Type), subtype}] = true
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	return len(types) > 1, nil
}

// tellTwinsApart switches to the exact form of the key for documents whose ids have the same text, such as 7 and "7".
func (c *collection) tellTwinsApart(ctx context.Context, docs []bson.Raw, keys []string) error {
	found, err := c.fetch(ctx, keys)
	for i, doc := range docs {
		if id, s := doc.Lookup(idField), found[keys[i]]; s == nil || !s.id().Equal(id) {
			keys[i] = exactKey(id)
		}
	}
	return err
}
