package weaviate

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate-go-client/v4/weaviate/filters"
	"github.com/weaviate/weaviate/entities/models"

	"unrecall/adapters"
)

// Examine checks each listed class. It activates no tenant.
func (s *Store) Examine(ctx context.Context) ([]adapters.Finding, error) {
	if err := s.identify(ctx); err != nil {
		return nil, err
	}
	entries, err := s.list.Expand(ctx, s.Names)
	if err != nil {
		return nil, err
	}
	var findings []adapters.Finding
	for _, listed := range entries {
		report := func(blocks bool, problem, fix string) {
			findings = append(findings, adapters.Finding{Collection: listed.Name, Blocks: blocks, Problem: problem, Fix: fix})
		}
		c, err := s.lookUp(ctx, listed.Name)
		if c != nil {
			c.examineVectors(report)
			if problem, fix, has := strings.Cut(c.gap(c.name), "; "); has {
				report(false, problem, fix)
			}
			err = s.examine(ctx, c, report)
		} else if err == nil && !listed.Optional {
			report(true, "there is no class "+className(listed.Name), "correct its name in the config")
		}
		if adapters.HasCode(err, adapters.Denied) {
			report(true, "the API key may not read or delete here", "grant it read_collections, read_tenants, update_tenants, read_data, update_data and delete_data, and with replicas read_nodes")
		} else if err != nil {
			return nil, err
		}
	}
	if s.grpc == nil && graphQLIsOff(s.call(ctx, http.MethodPost, "/graphql", map[string]string{"query": "{__typename}"}, nil)) {
		findings = append(findings, adapters.Finding{Problem: "GraphQL is off, so verification cannot search by vector", Fix: "set grpc"})
	}
	return findings, nil
}

type reporter func(blocks bool, problem, fix string)

func (c *class) examineVectors(report reporter) {
	for _, name := range c.vectorNames() {
		if multi, _ := c.index(name)["multivector"].(map[string]any); multi["enabled"] == true {
			report(false, "the vector "+name+" is a multi-vector, so objects can be deleted and not rewritten", "decide to delete mixed objects")
		} else if module, _ := c.vectorizer(name); module != "" {
			report(false, "a rewrite has Weaviate call "+module, "make sure that the server itself holds any API key for it")
		}
	}
	if r := c.ReplicationConfig; r != nil && r.Factor > 1 && r.DeletionStrategy == "NoAutomatedResolution" {
		report(false, "a replica that missed a delete keeps the object", "set the class's deletionStrategy to DeleteOnConflict or TimeBasedResolution")
	}
}

func (s *Store) examine(ctx context.Context, c *class, report reporter) error {
	tenants, err := s.tenants(ctx, c)
	if err == nil && c.replicated() {
		err = s.allNodesUp(ctx)
	}
	if err != nil {
		return err
	}
	var asleep, offloaded int
	for _, tenant := range tenants {
		if inactive(tenant) {
			asleep++
		} else if !active(tenant) {
			offloaded++
		}
	}
	if asleep > 0 {
		report(false, fmt.Sprintf("inactive tenants (%d) are activated while they are searched", asleep), "make sure that the API key may update tenants")
	}
	if offloaded > 0 {
		report(true, fmt.Sprintf("offloaded tenants (%d) cannot be searched", offloaded), "make them active or inactive")
	}
	if !c.tenanted {
		shards, err := s.schema.ShardsGetter().WithClassName(c.name).Do(ctx)
		if err != nil {
			return fault(err)
		}
		if slices.ContainsFunc(shards, func(shard *models.ShardStatusGetResponse) bool { return shard.Status == "READONLY" }) {
			report(true, "a shard is read-only", "free some disk, and set the shard to READY")
		}
	}
	i := slices.IndexFunc(tenants, active)
	if i < 0 {
		return nil
	}
	// Reading one object tries the gRPC address, and a dry run tries the right to delete.
	if _, err := s.page(ctx, c, address{Tenant: tenants[i].Name}, 1); err != nil {
		return err
	}
	_, err = s.batch.ObjectsBatchDeleter().WithClassName(c.name).WithTenant(tenants[i].Name).WithDryRun(true).
		WithWhere(filters.Where().WithPath([]string{"id"}).WithOperator(filters.Equal).WithValueText(uuid.NewString())).Do(ctx)
	return fault(err)
}
