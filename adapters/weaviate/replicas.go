package weaviate

import (
	"context"
	"net/http"

	"unrecall/adapters"
)

// replicated reports whether the class has replicas. A scan reads only one replica of each shard, at any consistency
// level.

func (c *class) replicated() bool {
	return c.ReplicationConfig != nil && c.ReplicationConfig.Factor > 1
}

// gap returns why a scan of the class may miss objects, or "" if it misses none.
func (c *class) gap(label string) string {
	if !c.replicated() || c.ReplicationConfig.AsyncEnabled {
		return ""
	}
	return "the replicas of " + label + " are not kept in step, and a search reads only one, so it misses an object that only another has; set asyncEnabled in its replicationConfig"
}

// allNodesUp fails if a node is down: it may have the only replica that took a write.
func (s *Store) allNodesUp(ctx context.Context) error {
	var cluster struct{ Nodes []struct{ Status string } }
	err := s.call(ctx, http.MethodGet, "/nodes", nil, &cluster)
	if code, _ := answer(err); code == http.StatusForbidden {
		return adapters.Faultf(adapters.Denied, err, "the API key may not see whether every replica is up; grant it read_nodes")
	}
	for _, node := range cluster.Nodes {
		if node.Status != "HEALTHY" && node.Status != "INDEXING" {
			return adapters.Faultf(adapters.Unreachable, nil, "a node of the Weaviate cluster is down, and the other replicas may lack objects; bring all nodes up")
		}
	}
	return err
}
