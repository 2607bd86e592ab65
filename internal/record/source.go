package record

import (
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
)

// Sources returns the keys of the records that this one derives from, each prefixed with its link's tag.
func Sources(r *adapters.Record, c *config.Collection) (all []string) {
	for _, source := range c.Sources {
		all = appendTagged(all, source, SourceKeys(r, source))
	}
	return all
}

// Links returns the values by which the records of a derived collection refer to r, as Sources gives them.
func Links(r *adapters.Record, c, derived *config.Collection) (all []string) {
	for _, source := range derived.Sources {
		if source.Of == c {
			all = appendTagged(all, source, KnownBy(r, source))
		}
	}
	return all
}

func appendTagged(all []string, source *config.Source, keys []string) []string {
	if all == nil && source.Tag == "" {
		return keys
	}
	for _, key := range keys {
		if !slices.Contains(all, source.Tag+key) {
			all = append(all, source.Tag+key)
		}
	}
	return all
}

// SourceKeys returns the keys that a record has for one link.
func SourceKeys(r *adapters.Record, source *config.Source) []string {
	if len(source.Field) == 1 {
		return Select(r, source.Field)
	}
	var parts []string
	for i, s := range source.Field {
		values := Select(r, source.Field[i:i+1])
		if s.Pattern != nil { // each part of a composite key has one value
			values = values[:min(len(values), 1)]
		}
		parts = append(parts, values...)
	}
	return compound(parts, len(source.Field))
}

// KnownBy returns the values that other records use to refer to r through one link.
func KnownBy(r *adapters.Record, source *config.Source) []string {
	stored := storedLinks(r, source)
	if source.KeyOf == nil {
		return stored
	}
	var keys []string
	for _, value := range stored {
		if key, ok := source.KeyOf(value); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// OwnKey returns a record's key as the app writes it: without the table name that a * pattern adds, and
// without adapters.KeyDetail.
func OwnKey(r *adapters.Record) string {
	if r.Field(adapters.FieldCollection) != nil {
		if _, own, ok := adapters.SplitMemberKey(r.Key); ok {
			return adapters.PlainKey(own)
		}
	}
	return adapters.PlainKey(r.Key)
}

func storedLinks(r *adapters.Record, source *config.Source) []string {
	if len(source.Key) == 0 {
		return []string{OwnKey(r)}
	}
	var parts []string
	for _, path := range source.Key {
		parts = append(parts, Values(r, path)...)
	}
	return compound(parts, len(source.Key))
}

// compound joins the values of several fields into one key. With a single field, each value is its own key.
func compound(values []string, fields int) []string {
	switch {
	case fields == 1:
		return values
	case len(values) != fields:
		return nil
	}
	return []string{adapters.JoinKey(values)}
}

// Files counts how many of the selectors under `files` in the collection's config find a value in the record.
func Files(r *adapters.Record, c *config.Collection) (places int) {
	for i := range c.Files {
		places += min(1, len(Select(r, c.Files[i:i+1])))
	}
	return places
}
