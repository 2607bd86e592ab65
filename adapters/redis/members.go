package redis

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// rewriteValue changes a key that is neither a hash nor a document. It adds the new members before it
// removes the old: a key that is empty for a moment loses its expiry.
func rewriteValue(v *value, content []byte) ([]command, error) {
	switch v.kind {
	case kindString:
		return []command{{"set", content, "xx", "keepttl"}}, nil
	case kindZSet:
		return rewriteScores(v, content)
	case kindStream:
		return rewriteStream(v, content)
	}
	var members []*string
	if json.Unmarshal(content, &members) != nil || slices.Contains(members, nil) {
		return nil, errWrongShape
	} else if len(members) == 0 {
		return nil, errEmptied
	}
	var add command
	had, kept := map[string]bool{}, map[string]bool{}
	for _, member := range v.items {
		had[member] = true
	}
	for _, member := range members {
		if kept[*member] = true; v.kind == kindList || !had[*member] {
			add = append(add, *member)
		}
	}
	if v.kind == kindList {
		return append(withArgs("rpush", add), command{"ltrim", len(v.items), -1}), nil
	}
	return append(withArgs("sadd", add), withArgs("srem", dropped(v.items, 1, kept))...), nil
}

func rewriteScores(v *value, content []byte) ([]command, error) {
	var scores map[string]json.RawMessage
	if json.Unmarshal(content, &scores) != nil {
		return nil, errWrongShape
	} else if len(scores) == 0 {
		return nil, errEmptied
	}
	var add command
	had, kept := map[string]float64{}, map[string]bool{}
	for pair := range slices.Chunk(v.items, 2) {
		had[pair[0]], _ = strconv.ParseFloat(pair[1], 64) // a score from Redis is always a valid number
	}
	for member, text := range scores {
		score, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
		if err != nil || math.IsNaN(score) {
			return nil, errWrongShape
		}
		if old, exists := had[member]; !exists || old != score {
			add = append(add, score, member)
		}
		kept[member] = true
	}
	return append(withArgs("zadd", add), withArgs("zrem", dropped(v.items, 2, kept))...), nil
}

// rewriteStream deletes the stream entries that the new value lacks, since Redis cannot edit an entry. An emptied
// stream still exists, with its consumer groups.
func rewriteStream(v *value, content []byte) ([]command, error) {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	if open, _ := decoder.Token(); !json.Valid(content) || open != json.Delim('[') {
		return nil, errWrongShape
	}
	// The old and the new stream entries are both sorted by id, so one pass compares them.
	var wanted entry
	advance := func() error {
		clear(wanted.Fields)
		if wanted.ID = ""; decoder.More() && (decoder.Decode(&wanted) != nil || wanted.ID == "") {
			return errWrongShape
		}
		return nil
	}
	var gone command
	kept, err := "", advance()
	for e := range entries(v.items, func(text string) string { return text }) {
		switch {
		case err != nil:
			return nil, err
		case e.ID == wanted.ID && maps.Equal(e.Fields, wanted.Fields) && (gone == nil || gone[len(gone)-1] != e.ID):
			kept, err = e.ID, advance()
		case e.ID == wanted.ID || e.ID == kept:
			return nil, errEntries
		default:
			gone = append(gone, e.ID)
		}
	}
	if err == nil && wanted.ID != "" {
		err = errEntries
	}
	return withArgs("xdel", slices.Compact(gone)), err
}

// dropped takes the first of every n items, and returns those that are not in kept.
func dropped(items []string, n int, kept map[string]bool) command {
	var gone command
	for item := range slices.Chunk(items, n) {
		if !kept[item[0]] {
			gone = append(gone, item[0])
		}
	}
	return gone
}
