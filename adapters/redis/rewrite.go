package redis

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	goredis "github.com/redis/go-redis/v9"

	"unrecall/adapters"
)

// refusal is why a change cannot be made.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errFixed      refusal = "the key's name, an array or binary members cannot be rewritten; delete the key instead"
	errUnread     refusal = "the value is too large, or of a type that cannot be read; delete the key instead"
	errNoField    refusal = "the change names a field that this type of key does not have; check the collection's paths"
	errNoVector   refusal = "the change names a vector that the collection does not have; check its `vector` setting"
	errEmptied    refusal = "the change would leave the key empty, which deletes it; delete the key instead"
	errEntries    refusal = "a stream's entries can be taken out whole, but not edited or added; remove the entry, or delete the key"
	errWrongShape refusal = "the new value does not fit the key's type; delete the key instead"
)

// command is a command's name and its arguments after the key.
type command []any

// Rewrite changes a key in place, so that its expiry stays, in a transaction that any write to it cancels.
func (s *Store) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	c, client, err := s.use(ctx, collection)
	if err != nil {
		return adapters.Result{}, err
	}
	r := reader{collection: c}
	for range busyAttempts {
		var outcome adapters.Outcome
		err := client.Watch(ctx, func(tx *goredis.Tx) error {
			outcome = adapters.Absent
			return r.read(ctx, tx, []string{key}, func(v *value) error {
				record := r.record(v)
				if outcome = adapters.Changed; !guard(record) {
					return nil
				}
				outcome = adapters.Done
				return c.apply(ctx, tx, v, record, change)
			})
		}, key)
		if reason, ok := errors.AsType[refusal](err); ok {
			return adapters.Result{Outcome: adapters.Refused, Reason: string(reason)}, nil
		}
		if err == nil {
			return adapters.Result{Outcome: outcome}, nil
		}
		if !errors.Is(err, goredis.TxFailedErr) {
			return adapters.Result{}, fault(err)
		}
	}
	return tooBusy, nil
}

func (c *collection) apply(ctx context.Context, tx *goredis.Tx, v *value, record *adapters.Record, change adapters.Change) error {
	if v.unread {
		return errUnread
	}
	if err := c.allows(v.kind, record, change); err != nil {
		return err
	}
	var commands []command
	var err error
	switch {
	case v.kind == kindHash:
		commands, err = rewriteHash(ctx, tx, v, change)
	case v.kind == kindJSON:
		commands, err = c.rewriteDocument(v, record, change)
	case len(change.Set) > 0:
		commands, err = rewriteValue(v, change.Set[len(change.Set)-1].Value)
	}
	if err != nil {
		return err
	}
	pipe := tx.TxPipeline()
	for _, cmd := range commands {
		pipe.Do(ctx, slices.Insert(cmd, 1, any(v.key))...)
	}
	return commit(ctx, pipe)
}

func (c *collection) allows(kind string, record *adapters.Record, change adapters.Change) error {
	fields := make(map[string]*adapters.Field, len(record.Fields))
	for i, field := range slices.Backward(record.Fields) {
		fields[field.Name] = &record.Fields[i]
	}
	for _, set := range change.Set {
		if field := fields[set.Name]; field != nil && field.Fixed {
			return errFixed
		} else if field == nil && kind != kindHash {
			return errNoField
		}
	}
	for _, name := range change.Clear {
		if field := fields[name]; field != nil && field.Fixed {
			return errFixed
		} else if field != nil && field.Required {
			return errEmptied
		}
	}
	for _, vector := range change.Vectors {
		if !slices.Contains(c.vectors, vector.Name) || len(vector.Values) == 0 || (kind != kindHash && kind != kindJSON) {
			return errNoVector
		}
	}
	return nil
}

// withArgs returns the command, or none if it has nothing to do.
func withArgs(name string, args command) []command {
	if len(args) == 0 {
		return nil
	}
	return []command{append(command{name}, args...)}
}

func rewriteHash(ctx context.Context, tx *goredis.Tx, v *value, change adapters.Change) ([]command, error) {
	set := map[string][]byte{}
	for _, field := range change.Set {
		set[field.Name] = field.Value
	}
	for _, vector := range change.Vectors {
		set[vector.Name], _ = binary.Append(nil, binary.LittleEndian, vector.Values) // floats always encode
	}
	cleared := map[string]bool{}
	for _, name := range change.Clear {
		cleared[name] = true
	}
	kept := map[string]bool{}
	for pair := range slices.Chunk(v.items, 2) {
		content, isSet := set[pair[0]]
		if isSet || !cleared[pair[0]] {
			kept[pair[0]] = true
		}
		if isSet && string(content) == pair[1] {
			delete(set, pair[0])
		}
	}
	if len(kept)+len(set) == 0 {
		return nil, errEmptied
	}
	names := slices.Sorted(maps.Keys(set))
	var pairs command
	for _, name := range names {
		pairs = append(pairs, name, set[name])
	}
	commands := append(withArgs("hset", pairs), withArgs("hdel", dropped(v.items, 2, kept))...)
	if len(names) == 0 {
		return commands, nil
	}
	// Since Redis 7.4 a field can have its own expiry, which HSET drops. Read the expiries now, to set them again afterwards.
	expiries, err := tx.HPExpireTime(ctx, v.key, names...).Result()
	if err != nil && !goredis.HasErrorPrefix(err, "unknown command") {
		return nil, err
	}
	for i, at := range expiries {
		if at > 0 {
			commands = append(commands, command{"hpexpireat", at, "fields", 1, names[i]})
		}
	}
	return commands, nil
}

// rewriteDocument replaces a JSON document. It puts back the vectors, which the record's $value does not include.
func (c *collection) rewriteDocument(v *value, record *adapters.Record, change adapters.Change) ([]command, error) {
	content := record.Field(adapters.FieldValue).Value
	for _, field := range change.Set {
		content = field.Value
	}
	if !json.Valid(content) {
		return nil, errWrongShape
	}
	_, vectors := c.splitDocument(v.items[0])
	if len(vectors)+len(change.Vectors) == 0 {
		return []command{{"json.set", "$", content, "xx"}}, nil
	}
	var old, members map[string]json.RawMessage
	if json.Unmarshal([]byte(v.items[0]), &old) != nil || json.Unmarshal(content, &members) != nil || members == nil {
		return nil, errWrongShape
	}
	for _, vector := range vectors {
		if !slices.Contains(change.Clear, vector.Name) {
			members[vector.Name] = old[vector.Name]
		}
	}
	for _, vector := range change.Vectors {
		values, err := json.Marshal(vector.Values)
		if err != nil {
			return nil, errWrongShape
		}
		members[vector.Name] = values
	}
	return []command{{"json.set", "$", encode(members), "xx"}}, nil
}
