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

// Scan reads the documents in the order of their record ids, which is their order on disk. An update never changes that id.
// In an index, an update by the app could move a document behind the cursor. That is why Scan.Owners and Scan.Having are not used.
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

// incarnation starts a scan's position. Record ids can differ after a failover or a restart, and in a collection that was made again.
func (c *collection) incarnation() string {
	return c.process.Hex() + hex.EncodeToString(c.Info.UUID.Data) + ":"
}

// finds returns the commands for a scan, of which each is tried if the server refuses the one before. It refuses to resume
// after a document that has been deleted, and a hosted server may refuse to give positions at all. The scan then starts over.
func (c *collection) finds(position string) []bson.D {
	if !c.indexed() {
		return []bson.D{command("find", c.Name)}
	}
	plain := command("find", c.Name, "hint", command("$natural", 1))
	withTokens := slices.Concat(plain, command("$_requestResumeToken", true))
	text, current := strings.CutPrefix(position, c.incarnation())
	if token, err := hex.DecodeString(text); current && err == nil {
		return []bson.D{slices.Concat(withTokens, command("$_resumeAfter", bson.Raw(token))), withTokens, plain}
	}
	return []bson.D{withTokens, plain}
}

// hasMixedIDs reports whether the collection can have twins. The index sorts by type first, so its two ends show that.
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

// tellTwinsApart gives an exact key to each document that its plain key does not lead to.
func (c *collection) tellTwinsApart(ctx context.Context, docs []bson.Raw, keys []string) error {
	found, err := c.fetch(ctx, keys)
	for i, doc := range docs {
		if id, s := doc.Lookup(idField), found[keys[i]]; s == nil || !s.id().Equal(id) {
			keys[i] = exactKey(id)
		}
	}
	return err
}
