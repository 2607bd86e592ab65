package redis

import (
	"context"
	"fmt"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"unrecall/adapters"
)

// persisted describes one of the files that Redis saves: the command that writes it, and its status fields in INFO.
type persisted struct{ what, command, running, status string }

var (
	appendOnly = persisted{"the append-only file", "bgrewriteaof", "aof_rewrite_in_progress", "aof_last_bgrewrite_status"}
	snapshot   = persisted{"the snapshot", "bgsave", "rdb_bgsave_in_progress", "rdb_last_bgsave_status"}
)

// PurgeSteps has each primary write its files again. It makes no snapshot on a server that has never had one.
func (s *Store) PurgeSteps(ctx context.Context, _ adapters.Changes) (steps []adapters.PurgeStep, err error) {
	nodes, err := s.primaries(ctx)
	for i := 0; i < len(nodes) && err == nil; i++ {
		var info map[string]string
		info, err = persistence(ctx, nodes[i])
		// never is true if no snapshot was ever saved or loaded. Redis 6 lacks these fields, so it always gets a snapshot.
		never := info["rdb_saves"] == "0" && info["rdb_last_load_keys_loaded"] == "0"
		for _, file := range []persisted{appendOnly, snapshot} {
			if file == appendOnly && info["aof_enabled"] == "1" || file == snapshot && !never {
				step := adapters.PurgeStep{ID: nodes[i].Options().Addr + file.command, What: file.what, Lock: "nothing waits"}
				if len(nodes) > 1 {
					step.What += fmt.Sprintf(" of primary %d", i+1)
				}
				_, _ = fmt.Sscan(info["used_memory_dataset"], &step.Bytes) // the size is only an estimate, and may stay 0
				step.Run = func(ctx context.Context) error { return file.write(ctx, nodes[i]) }
				steps = append(steps, step)
			}
		}
	}
	return steps, fault(err)
}

func persistence(ctx context.Context, node *goredis.Client) (map[string]string, error) {
	text, err := node.Info(ctx).Result()
	info := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		info[name] = value
	}
	return info, err
}

// write makes Redis write the file again, and waits. It first waits for any write in progress, which may have begun
// before the erasure.
func (p persisted) write(ctx context.Context, node *goredis.Client) error {
	for started := false; ; time.Sleep(10 * time.Millisecond) {
		info, err := persistence(ctx, node)
		switch {
		case err != nil:
			return fault(err)
		case info[appendOnly.running] == "1" || info[snapshot.running] == "1" || info["aof_rewrite_scheduled"] == "1":
		case started && info[p.status] != "ok":
			return adapters.Faultf(adapters.Failed, nil, "Redis could not write %s; its log says why", p.what)
		case started:
			return nil
		default:
			err := node.Do(ctx, p.command).Err()
			if goredis.HasErrorPrefix(err, "NOPERM") {
				return adapters.Faultf(adapters.Denied, err, "the Redis user may not write %s; ACL SETUSER <user> +bgsave +bgrewriteaof", p.what)
			} else if started = err == nil; !started && !strings.Contains(err.Error(), "in progress") {
				return fault(err)
			}
		}
	}
}
