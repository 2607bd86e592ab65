package truth

import (
	"context"
	"fmt"
	"strings"

	"unrecall/dev/embedder"
)

// Email is the address of the customer of that name.
func Email(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, " ", ".")) + "@example.org"
}

// Add writes a record. An edge's nodes must be there.
func (a *App) Add(ctx context.Context, r *Record) (err error) {
	fields := map[string]any{"content": r.Text()}
	if r.Owner != "" {
		fields["owner"] = r.Owner
	}
	if r.Source != "" {
		fields["source"] = r.Source
	}
	params := map[string]any{"id": r.ID, "fields": fields}
	switch r.Kind {
	case CustomerRow:
		_, err = a.sql.Exec(ctx, "INSERT INTO customers VALUES ($1, $2, $3)", r.ID, r.Text(), Email(r.Text()))
	case Thread:
		_, err = a.sql.Exec(ctx, "INSERT INTO threads VALUES ($1, $2, $3)", r.ID, r.Owner, r.Text())
	case Row:
		_, err = a.sql.Exec(ctx, "INSERT INTO memories VALUES ($1, $2, $3)", r.ID, fields["owner"], r.Text())
	case Document:
		err = a.documents.add(ctx, r)
	case Message:
		err = a.messages.add(ctx, r)
	case Object:
		_, err = a.vectors.Data().Creator().WithClassName(a.class()).WithID(r.ID).WithProperties(fields).WithVector(embedder.Vector(r.Text())).Do(ctx)
	case CustomerNode:
		_, err = a.cypher(ctx, "CREATE (:Customer {id: $id, name: $fields.content})", params)
	case Node:
		_, err = a.cypher(ctx, "CREATE (n:Memory {id: $id}) SET n += $fields", params)
	case Edge:
		_, err = a.cypher(ctx, "MATCH (m:Memory {id: $fields.source}), (c:Customer {id: $fields.owner}) CREATE (m)-[:MENTIONS {id: $id}]->(c)", params)
	default:
		err = a.cache.HSet(ctx, a.redisPrefix(r.Kind)+r.ID, fields).Err()
	}
	return err
}

// Edit gives a row, node, note, document or message an owner and a text, in one atomic step. With extend, the text
// goes after the one that is there. It reports false if the record has gone.
func (a *App) Edit(ctx context.Context, key Key, owner, text string, extend bool) (found bool, err error) {
	switch key.Kind {
	case Row:
		tag, err := a.sql.Exec(ctx, "UPDATE memories SET owner = $2, content = CASE WHEN $4 THEN content || ' ' ELSE '' END || $3 WHERE id = $1", key.ID, owner, text, extend)
		return tag.RowsAffected() == 1, err
	case Node:
		// The first SET takes the lock, and the WHERE sees whether the node outlived the wait for it.
		records, err := a.cypher(ctx, `MATCH (n:Memory {id: $id}) SET n.owner = $owner WITH n WHERE n.content IS NOT NULL
			SET n.content = CASE WHEN $extend THEN n.content + ' ' ELSE '' END + $text RETURN n.id`,
			map[string]any{"id": key.ID, "owner": owner, "text": text, "extend": extend})
		return len(records) == 1, err
	case Document:
		return a.documents.edit(ctx, key.ID, owner, text, extend)
	case Message:
		return a.messages.edit(ctx, key.ID, owner, text, extend)
	case Note:
		done, err := a.cache.Eval(ctx, `local old = redis.call('HGET', KEYS[1], 'content')
			if not old then return 0 end
			redis.call('HSET', KEYS[1], 'owner', ARGV[1], 'content', (ARGV[3] == '1' and old .. ' ' or '') .. ARGV[2])
			return 1`, []string{a.redisPrefix(Note) + key.ID}, owner, text, extend).Int()
		return done == 1, err
	}
	return false, fmt.Errorf("%s cannot be edited atomically", key)
}
