package redis_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	goredis "github.com/redis/go-redis/v9"

	"unrecall/adapters"
)

// between sees each pipelined command before it is sent and after it is answered.
type between struct{ before, after func(goredis.Cmder) }

func (between) DialHook(next goredis.DialHook) goredis.DialHook          { return next }
func (between) ProcessHook(next goredis.ProcessHook) goredis.ProcessHook { return next }

func (b between) ProcessPipelineHook(next goredis.ProcessPipelineHook) goredis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []goredis.Cmder) error {
		for _, cmd := range cmds {
			b.before(cmd)
		}
		err := next(ctx, cmds)
		for _, cmd := range cmds {
			b.after(cmd)
		}
		return err
	}
}

// The test servers have no JSON module, so strings stand in for its documents. This tries the
// adapter's handling of a document, and not the module's commands.
func TestJSONDocumentsOnAStandIn(t *testing.T) {
	p := shared(t)
	store := p.open()
	store.AddHook(between{
		before: func(cmd goredis.Cmder) {
			switch args := cmd.Args(); cmd.Name() {
			case "json.get":
				args[0] = "get"
			case "json.set":
				args[0], args[2], args[3] = "set", args[3], "keepttl"
			}
		},
		after: func(cmd goredis.Cmder) {
			if kind, ok := cmd.(*goredis.StatusCmd); ok && kind.Val() == "string" {
				kind.SetVal("ReJSON-RL")
			}
		},
	})
	p.do("set", "doc", `{"embedding":[0.123456789012,2],"n":12345678901234567890,"text":"<Ilsa>"}`)
	records, err := store.Read(t.Context(), p.all(), []string{p.prefix + "doc"})
	must(t, err)
	if diff := cmp.Diff([]adapters.Vector{{Name: "embedding", Values: []float32{0.123456789012, 2}}}, records[0].Vectors) +
		cmp.Diff(adapters.Field{Name: adapters.FieldValue, Kind: adapters.JSON, Required: true, Value: []byte(`{"n":12345678901234567890,"text":"<Ilsa>"}`)}, records[0].Fields[1]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	p.rewrite(store, "doc", set(adapters.FieldValue, `{"text":"new"}`), adapters.Done)
	p.answers(`{"embedding":[0.123456789012,2],"text":"new"}`, "get", "doc")
	p.rewrite(store, "doc", adapters.Change{Vectors: []adapters.Vector{{Name: "embedding", Values: []float32{3, 4}}}}, adapters.Done)
	p.rewrite(store, "doc", set(adapters.FieldValue, `["no place for the vector"]`), adapters.Refused)
	p.rewrite(store, "doc", set(adapters.FieldValue, `{"text":`), adapters.Refused)
	p.answers(`{"embedding":[3,4],"text":"new"}`, "get", "doc")
}

func TestAListThatIsPoppedBetweenPagesHidesNothing(t *testing.T) {
	p := shared(t)
	for i := range 100 {
		p.do("rpush", "queue", fmt.Sprint("job ", i))
	}
	store, pages := p.open(), 0
	store.AddHook(between{before: func(goredis.Cmder) {}, after: func(cmd goredis.Cmder) {
		if cmd.Name() == "lrange" {
			if pages++; pages == 1 {
				p.do("lpop", "queue", 10)
			}
		}
	}})
	seen, err := scan(t, store, p.all())
	must(t, err)
	for i := 10; i < 100; i++ {
		if !strings.Contains(string(seen[p.prefix+"queue"].Fields[1].Value), fmt.Sprintf(`"job %d"`, i)) {
			t.Errorf("job %d was passed over", i)
		}
	}
}
