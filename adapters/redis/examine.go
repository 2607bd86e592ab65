package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	goredis "github.com/redis/go-redis/v9"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// rights are the ACL rules for every command that the adapter sends.
const rights = "+@read +@write +@transaction +@connection -@dangerous +info +cluster|slots +cluster|nodes"

// probes are one command of each kind that an erasure uses. If blocks is true, an erasure fails without that command.
var probes = []struct {
	command command
	blocks  bool
}{
	{command{"type"}, true},
	{command{"getrange", 0, 0}, true},
	{command{"hscan", 0}, true},
	{command{"unlink"}, true},
	{command{"set", "", "xx", "keepttl"}, false},
	{command{"hset", "", ""}, false},
}

// Examine checks the server's role, the user's rights, the types of the listed keys, and other databases.
func (s *Store) Examine(ctx context.Context) ([]adapters.Finding, error) {
	nodes, err := s.primaries(ctx)
	if errors.Is(err, errReplica) {
		finding, _ := result.Blocking("", err, adapters.Denied)
		return []adapters.Finding{finding}, nil
	} else if err != nil {
		return nil, fault(err)
	}
	var findings []adapters.Finding
	if finding, old := result.Blocking("", s.Tidy(ctx, ""), adapters.Unsupported); old {
		finding.Blocks = false
		findings = append(findings, finding)
	}
	for _, c := range s.collections {
		found, err := s.examineRights(ctx, nodes[0], c)
		if err == nil && !slices.ContainsFunc(found, func(f adapters.Finding) bool { return f.Blocks }) {
			findings = append(findings, found...)
			found, err = s.examineKeys(ctx, c)
		}
		if adapters.HasCode(fault(err), adapters.Denied) {
			found, err = []adapters.Finding{s.lacks(c, true, "scan these keys or use them in a transaction")}, nil
		}
		if err != nil {
			return nil, fault(err)
		}
		findings = append(findings, found...)
	}
	found, err := s.examineDatabases(ctx)
	return append(findings, found...), fault(err)
}

func (s *Store) lacks(c *collection, blocks bool, what string) adapters.Finding {
	return adapters.Finding{Collection: c.pattern.text, Blocks: blocks, Problem: "the Redis user may not " + what,
		Fix: fmt.Sprintf("run: ACL SETUSER %s %s %s", cmp.Or(s.seed.Options().Username, "default"), strconv.Quote("~"+c.pattern.text), rights)}
}

// examineRights queues commands in a transaction and never runs them. Redis checks rights when a command is queued.
func (s *Store) examineRights(ctx context.Context, node *goredis.Client, c *collection) ([]adapters.Finding, error) {
	// Use a separate client, so that the open transaction never reaches the pool. Turn off retries, because a test command that is sent
	// again outside the transaction would really run.
	options := *node.Options()
	options.MaxRetries = -1
	client := goredis.NewClient(&options)
	defer func() { _ = client.Close() }()
	conn := client.Conn()
	// Run an empty transaction first, to test the rights to WATCH, MULTI and EXEC.
	for _, args := range []command{{"watch", c.pattern.example()}, {"multi"}, {"exec"}, {"multi"}} {
		if err := do(ctx, conn, args...).Err(); err != nil && !moved(err) && !errors.Is(err, goredis.Nil) {
			return nil, err
		}
	}
	var denied []string
	blocks := false
	for _, probe := range probes {
		err := do(ctx, conn, slices.Insert(slices.Clone(probe.command), 1, any(c.pattern.example()))...).Err()
		if goredis.IsPermissionError(err) {
			denied, blocks = append(denied, strings.ToUpper(fmt.Sprint(probe.command[0]))), blocks || probe.blocks
		} else if err != nil && !moved(err) {
			return nil, err
		}
	}
	if len(denied) == 0 {
		return nil, nil
	}
	return []adapters.Finding{s.lacks(c, blocks, "run "+strings.Join(denied, ", ")+" on these keys")}, nil
}

// examineKeys asks the type of every key of the collection.
func (s *Store) examineKeys(ctx context.Context, c *collection) ([]adapters.Finding, error) {
	kinds := map[string]bool{}
	err := s.walk(ctx, c.pattern.filter, "", nil, func(node server, keys []string) error {
		pipe := node.Pipeline()
		var cmds []*goredis.StatusCmd
		for _, key := range keys {
			if c.holds(key) {
				cmds = append(cmds, pipe.Type(ctx, key))
			}
		}
		_, err := pipe.Exec(ctx)
		for _, cmd := range cmds {
			kinds[cmd.Val()] = true
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	delete(kinds, kindNone)
	if len(kinds) == 0 {
		return []adapters.Finding{{Collection: c.pattern.text, Problem: "no key belongs to this pattern now",
			Fix: "check its spelling, its place after any wider pattern, and the database number in the url"}}, nil
	}
	var findings []adapters.Finding
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if shapes[kind] == nil {
			findings = append(findings, adapters.Finding{Collection: c.pattern.text, Problem: "it covers keys of the type " + kind + ", of which only the names are searched, so receipts will count them as unreadable",
				Fix: "narrow the pattern, and exclude them if they hold no user content"})
		}
	}
	return findings, nil
}

func (s *Store) examineDatabases(ctx context.Context) ([]adapters.Finding, error) {
	info, err := s.seed.InfoMap(ctx, "keyspace").Result()
	if goredis.IsPermissionError(err) {
		return []adapters.Finding{{Problem: "the Redis user may not run INFO, so other databases go unnoticed and a stopped scan starts over",
			Fix: "add +info to the user's rules"}}, nil
	}
	delete(info["Keyspace"], "db"+strconv.Itoa(s.seed.Options().DB))
	if others := slices.Sorted(maps.Keys(info["Keyspace"])); len(others) > 0 {
		return []adapters.Finding{{Problem: "other databases of this Redis server hold keys, and are not searched: " + strings.Join(others, ", "),
			Fix: "add a destination for each that holds user content, with its number at the end of the url"}}, nil
	}
	return nil, err
}
