package weaviate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"unrecall/adapters"
)

// errGraphQL marks a query that the server accepted but could not answer.
var errGraphQL = errors.New("the GraphQL query failed")

// query runs `{verb{Class(arguments){selection}}}` and decodes the rows.
func (s *Store) query(ctx context.Context, verb string, c *class, arguments, selection string, rows any) error {
	if arguments != "" {
		arguments = "(" + arguments + ")"
	}
	response, err := s.graphql.Raw().WithQuery(fmt.Sprintf("{%s{%s%s{%s}}}", verb, c.name, arguments, selection)).Do(ctx)
	if err != nil {
		return fault(err)
	}
	// A failed query still returns HTTP 200, so check its list of errors.
	if len(response.Errors) > 0 {
		return adapters.Faultf(adapters.Failed, errGraphQL, "a GraphQL query on %s failed: %s", c.name, explain(response.Errors[0].Message))
	}
	classes, _ := response.Data[verb].(map[string]any)
	if classes[c.name] == nil {
		return notWeaviate(nil)
	}
	return fault(json.Unmarshal([]byte(marshal(classes[c.name])), rows))
}

func tenantArgument(tenant string) string {
	if tenant == "" {
		return ""
	}
	return " tenant:" + marshal(tenant)
}

// count returns the number of objects, or -1 if GraphQL is off or will not say.
func (s *Store) count(ctx context.Context, c *class, tenant string) (int64, error) {
	var rows []struct{ Meta struct{ Count int64 } }
	err := s.query(ctx, "Aggregate", c, tenantArgument(tenant), "meta{count}", &rows)
	if code, _ := answer(err); code != 0 || errors.Is(err, errGraphQL) {
		return -1, nil
	}
	if len(rows) == 0 {
		return -1, err
	}
	return rows[0].Meta.Count, nil
}

// Nearest asks the vector's index, in the tenant of key.
func (s *Store) Nearest(ctx context.Context, collection, key string, vector adapters.Vector, n int) ([]string, error) {
	c, err := s.class(ctx, collection)
	if c == nil || n < 1 {
		return nil, err
	}
	at, ok := c.address(key)
	if c.tenanted && !ok {
		return nil, adapters.Faultf(adapters.Failed, nil, "a search of %s needs a key that names a tenant", c.name)
	}
	if c.index(vector.Name)["skip"] == true {
		return nil, nil // the vector has no index to search
	}
	search := s.graphQLNearest
	if s.grpc != nil {
		search = s.grpcNearest
	}
	var ids []string
	err = s.inTenant(ctx, c, at.Tenant, func() (err error) {
		ids, err = search(ctx, c, at.Tenant, vector, n)
		return err
	})
	for i, id := range ids {
		ids[i] = c.key(address{at.Tenant, id})
	}
	return ids, err
}

func (s *Store) graphQLNearest(ctx context.Context, c *class, tenant string, vector adapters.Vector, n int) (ids []string, err error) {
	near := "vector:" + marshal(vector.Values)
	if vector.Name != "" {
		near += " targetVectors:" + marshal([]string{vector.Name})
	}
	var rows []struct {
		Additional struct{ ID string } `json:"_additional"`
	}
	err = s.query(ctx, "Get", c, fmt.Sprintf("nearVector:{%s} limit:%d%s", near, n, tenantArgument(tenant)), "_additional{id}", &rows)
	if graphQLIsOff(err) {
		return nil, adapters.Faultf(adapters.Unsupported, err, "GraphQL is off, so there is no search by vector; set grpc")
	}
	for _, row := range rows {
		ids = append(ids, row.Additional.ID)
	}
	return ids, err
}

func graphQLIsOff(err error) bool {
	code, message := answer(err)
	return code == http.StatusUnprocessableEntity && strings.Contains(message, "disabled")
}
