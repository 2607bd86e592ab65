package redis

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	goredis "github.com/redis/go-redis/v9"

	"unrecall/adapters"
)

const (
	keysPerPage  = 1000
	parcelBytes  = 1 << 20
	clusterSlots = 16384
)

// Split gives one range: SCAN cannot be told where to stop, and a cluster's nodes can change.
func (s *Store) Split(ctx context.Context, collection string, _ int) ([]string, error) {
	if _, _, err := s.use(ctx, collection); err != nil {
		return nil, err
	}
	return []string{""}, nil
}

// parcel is a batch of fetched values, and optionally a position to checkpoint after they are visited.
type parcel struct {
	values   []value
	bytes    int
	position string
}

// Scan streams every key of the collection, from every primary. It fetches the next values while the caller processes
// the previous ones.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	c, _, err := s.use(ctx, collection)
	if err != nil {
		return err
	}
	fetching, stop := context.WithCancel(ctx)
	defer stop()
	parcels := make(chan parcel)
	var failure error
	go func() {
		defer close(parcels)
		failure = s.fetchAll(fetching, c, scan.Resume, parcels)
	}()
	r := reader{collection: c}
	for {
		var p parcel
		var more bool
		select {
		case <-ctx.Done():
			return fault(ctx.Err())
		case p, more = <-parcels:
		}
		if !more {
			return failure
		}
		for i := range p.values {
			record := r.record(&p.values[i])
			p.values[i].items = nil // free the items, which the record has copied
			if err := scan.Visit(record); err != nil {
				return err
			}
		}
		if p.position != "" && scan.Checkpoint != nil {
			if err := scan.Checkpoint(p.position); err != nil {
				return err
			}
		}
	}
}

func (s *Store) fetchAll(ctx context.Context, c *collection, resume string, parcels chan<- parcel) error {
	var next parcel
	send := func(position string) error {
		next.position = position
		select {
		case parcels <- next:
			next = parcel{values: make([]value, 0, len(next.values))}
			return nil
		case <-ctx.Done():
			return fault(ctx.Err())
		}
	}
	r := reader{collection: c}
	err := s.walk(ctx, c.pattern.filter, resume, send, func(node server, keys []string) error {
		return fault(r.read(ctx, node, keys, func(v *value) error {
			next.values = append(next.values, *v)
			for _, item := range v.items {
				next.bytes += len(item)
			}
			if next.bytes < parcelBytes {
				return nil
			}
			return send("")
		}))
	})
	if err != nil {
		return err
	}
	return send("")
}

// walk gives every key that passes the filter to visit, a page at a time, with the node that holds it.
func (s *Store) walk(ctx context.Context, filter, resume string, checkpoint func(string) error, visit func(server, []string) error) error {
	nodes, err := s.primaries(ctx)
	if err != nil {
		return fault(err)
	}
	// A SCAN cursor is valid only in one server process. So each node is read over one connection, and a scan resumes
	// only if the same processes still hold the same slots.
	conns := make([]*goredis.Conn, len(nodes))
	for i, node := range nodes {
		conns[i] = node.Conn()
		defer func() { _ = conns[i].Close() }()
	}
	clustered := nodes[0] != s.seed
	before, resumable, err := layout(ctx, conns, clustered)
	if err != nil {
		if clustered {
			s.cluster.ReloadState(ctx) // after a failover, the next attempt must find the new primary
		}
		return fault(err)
	}
	var first int
	var cursor uint64
	if _, err := fmt.Sscanf(resume, before+" %d %d", &first, &cursor); err != nil || !resumable || first < 0 || first >= len(conns) {
		first, cursor = 0, 0
	}
	for i := first; i < len(conns); {
		var keys []string
		if keys, cursor, err = conns[i].Scan(ctx, cursor, filter, keysPerPage).Result(); err != nil {
			return fault(err)
		}
		if err := visit(conns[i], keys); err != nil {
			return err
		}
		// A node is finished only when the cursor is 0. An empty page does not mean the end.
		if cursor == 0 {
			i++
		}
		if checkpoint != nil && i < len(conns) {
			if err := checkpoint(fmt.Sprint(before, " ", i, " ", cursor)); err != nil {
				return err
			}
		}
	}
	after, _, err := layout(ctx, conns, clustered)
	if err == nil && clustered && after != before {
		return adapters.Faultf(adapters.Failed, nil, reshardingHint)
	}
	return fault(err)
}

// primaries returns at least one node, in a stable order.
func (s *Store) primaries(ctx context.Context) ([]*goredis.Client, error) {
	client, err := s.connect(ctx)
	if err != nil || client == s.seed {
		return []*goredis.Client{s.seed}, err
	}
	var mu sync.Mutex
	var nodes []*goredis.Client
	err = s.cluster.ForEachMaster(ctx, func(_ context.Context, node *goredis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		nodes = append(nodes, node)
		return nil
	})
	if err == nil && len(nodes) == 0 {
		err = adapters.Faultf(adapters.Failed, nil, reshardingHint)
	}
	slices.SortFunc(nodes, func(a, b *goredis.Client) int { return strings.Compare(a.Options().Addr, b.Options().Addr) })
	return nodes, err
}

// layout returns a digest of the server processes and their slots. Resumable is false if the user may not run INFO,
// since a restart cannot be detected then.
func layout(ctx context.Context, conns []*goredis.Conn, clustered bool) (digest string, resumable bool, err error) {
	var parts []string
	served := 0
	resumable = true
	for _, conn := range conns {
		if about, err := hello(ctx, conn); err != nil {
			return "", false, err
		} else if about.role != "master" && !clustered { // in a cluster, the check of the slots below catches a replica
			return "", false, errReplica
		}
		info, err := conn.InfoMap(ctx, "server").Result()
		if err != nil && !goredis.IsPermissionError(err) {
			return "", false, err
		}
		run := info["Server"]["run_id"]
		parts, resumable = append(parts, run), resumable && run != ""
		if clustered {
			table, err := conn.ClusterNodes(ctx).Result()
			if err != nil {
				return "", false, err
			}
			slots, n := ownSlots(table)
			parts, served = append(parts, slots...), served+n
		}
	}
	if clustered && served != clusterSlots {
		return "", false, adapters.Faultf(adapters.Failed, nil, reshardingHint)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, " ")))), resumable, nil
}

// ownSlots returns the slots that a node serves, from CLUSTER NODES. It returns none if a slot is being moved, since a
// key could move to a node that was already scanned.
func ownSlots(table string) (ranges []string, n int) {
	const flagsAt, slotsAt = 2, 8
	for line := range strings.Lines(table) {
		words := strings.Fields(line)
		if len(words) > slotsAt && strings.Contains(words[flagsAt], "myself") {
			ranges = words[slotsAt:]
		}
	}
	for _, r := range ranges {
		from, to, isRange := strings.Cut(r, "-")
		if !isRange {
			to = from
		}
		low, errLow := strconv.Atoi(from)
		high, errHigh := strconv.Atoi(to)
		if errLow != nil || errHigh != nil {
			return nil, 0
		}
		n += high - low + 1
	}
	return ranges, n
}
