package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unique"

	goredis "github.com/redis/go-redis/v9"
)

// Types, as TYPE names them.
const (
	kindNone   = "none"
	kindString = "string"
	kindHash   = "hash"
	kindList   = "list"
	kindSet    = "set"
	kindZSet   = "zset"
	kindStream = "stream"
	kindArray  = "array"
	kindJSON   = "ReJSON-RL"
)

// The first page is small because many are fetched at once.
const (
	firstBytes, laterBytes = 32 << 10, 8 << 20
	firstItems, laterItems = 64, 2048
)

// A shape queues the command that fetches a value's next page. It returns a page, which adds the reply to the value.
type (
	shape func(ctx context.Context, pipe goredis.Pipeliner, v *value) page
	page  func() error
)

var shapes = map[string]shape{
	kindString: stringPage,                          // items: pieces of the value
	kindHash:   cursorPage(goredis.Pipeliner.HScan), // field, value, …
	kindSet:    cursorPage(goredis.Pipeliner.SScan), // member, …
	kindZSet:   cursorPage(goredis.Pipeliner.ZScan), // member, score, …
	kindList:   listPage,                            // element, …
	kindStream: streamPage,                          // id, field, value, …
	kindArray:  arrayPage,                           // index, element, …
	kindJSON:   jsonPage,                            // the document
}

func (v *value) pageSize(first, later int64) int64 {
	if v.next == "" {
		return first
	}
	return later
}

// offset is next as a number, and zero on the first page.
func (v *value) offset() uint64 {
	if v.next == "" {
		return 0
	}
	n, _ := strconv.ParseUint(v.next, 10, 64) // next is a number that goOn wrote
	return n
}

func (v *value) goOn(more bool, from uint64) {
	v.next = ""
	if more {
		v.next = strconv.FormatUint(from, 10)
	}
}

func stringPage(ctx context.Context, pipe goredis.Pipeliner, v *value) page {
	from, n := int64(v.offset()), v.pageSize(firstBytes, laterBytes)
	cmd := pipe.GetRange(ctx, v.key, from, from+n-1)
	return func() error {
		if cmd.Val() != "" {
			v.items = append(v.items, cmd.Val())
		}
		v.goOn(int64(len(cmd.Val())) == n, uint64(from+n))
		return cmd.Err()
	}
}

func cursorPage(scan func(goredis.Pipeliner, context.Context, string, uint64, string, int64) *goredis.ScanCmd) shape {
	return func(ctx context.Context, pipe goredis.Pipeliner, v *value) page {
		cmd := scan(pipe, ctx, v.key, v.offset(), "", v.pageSize(firstItems, laterItems))
		return func() error {
			items, cursor, err := cmd.Result()
			if v.items != nil {
				items = append(v.items, items...)
			}
			v.items = items
			v.goOn(cursor != 0, cursor)
			return err
		}
	}
}

// listPage reads a list in pages that overlap by one element. If the overlap does not match, a push or a pop has
// shifted the list and an element could be missed, so the whole list is read again in one piece.
func listPage(ctx context.Context, pipe goredis.Pipeliner, v *value) page {
	const moved = "moved"
	if v.next == moved {
		cmd := pipe.LRange(ctx, v.key, 0, -1)
		return func() error {
			v.items, v.next = cmd.Val(), ""
			return cmd.Err()
		}
	}
	from, n := int64(v.offset()), v.pageSize(firstItems, laterItems)
	cmd := pipe.LRange(ctx, v.key, from, from+n-1)
	return func() error {
		items := cmd.Val()
		if from > 0 && (len(items) == 0 || items[0] != v.items[from]) {
			v.next = moved
			return cmd.Err()
		}
		v.items = append(v.items[:from], items...)
		v.goOn(int64(len(items)) == n, uint64(from+n-1))
		return cmd.Err()
	}
}

// streamPage reads the reply itself, because the driver's map would drop a field that an entry repeats.
func streamPage(ctx context.Context, pipe goredis.Pipeliner, v *value) page {
	n := v.pageSize(firstItems, laterItems)
	cmd := pipe.Do(ctx, "xrange", v.key, cmp.Or(v.next, "-"), "+", "count", n)
	return func() error {
		id := ""
		count, err := eachPair(cmd, func(first, second any) {
			id = fmt.Sprint(first)
			fields, _ := second.([]any)
			for pair := range slices.Chunk(fields, 2) {
				name, _ := pair[0].(string)
				content, _ := pair[1].(string)
				v.items = append(v.items, id, unique.Make(name).Value(), content) // share the memory of repeated field names
			}
		})
		v.next = ""
		if count == n {
			v.next = "(" + id
		}
		return err
	}
}

func arrayPage(ctx context.Context, pipe goredis.Pipeliner, v *value) page {
	const lastIndex = uint64(math.MaxUint64 - 1)
	n := v.pageSize(firstItems, laterItems)
	cmd := pipe.Do(ctx, "arscan", v.key, v.offset(), lastIndex, "limit", n)
	return func() error {
		var index uint64
		count, err := eachPair(cmd, func(first, second any) {
			v.items = append(v.items, fmt.Sprint(first), fmt.Sprint(second))
			index, _ = strconv.ParseUint(fmt.Sprint(first), 10, 64)
		})
		v.goOn(count == n && index < lastIndex, index+1)
		return err
	}
}

func eachPair(cmd *goredis.Cmd, visit func(first, second any)) (int64, error) {
	reply, err := cmd.Slice()
	for _, element := range reply {
		pair, ok := element.([]any)
		if !ok || len(pair) != 2 {
			return 0, errUnexpected
		}
		visit(pair[0], pair[1])
	}
	return int64(len(reply)), err
}

func jsonPage(ctx context.Context, pipe goredis.Pipeliner, v *value) page {
	cmd := pipe.Do(ctx, "json.get", v.key)
	return func() error {
		document, err := cmd.Text()
		if errors.Is(err, goredis.Nil) {
			return nil
		}
		v.items = []string{document}
		return err
	}
}
