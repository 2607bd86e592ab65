package main

import (
	"context"
	"errors"
	"fmt"

	bolt "github.com/neo4j/neo4j-go-driver/v5/neo4j"
)

// neo4j has a label and a relationship type of the same name. Half its records are nodes, and half edges.
type neo4j struct {
	env     map[string]string
	label   string
	driver  bolt.DriverWithContext
	session bolt.SessionWithContext
}

func openNeo4j(ctx context.Context, env map[string]string, name string) (store, error) {
	driver, err := bolt.NewDriverWithContext(env["NEO4J_URL"], bolt.BasicAuth(env["NEO4J_USER"], env["NEO4J_PASSWORD"], ""))
	if err != nil {
		return nil, err
	}
	return &neo4j{env, "N" + name, driver, driver.NewSession(ctx, bolt.SessionConfig{FetchSize: bolt.FetchAll})}, nil
}

func (g *neo4j) destination(bool) string {
	return fmt.Sprintf("graph: {kind: neo4j, url: %q, user: %q, password: %q, exclude: '*', "+
		"collections: [{name: %[4]s, owner: customerId}, {name: %[4]s_TO, layer: edge, owner: customerId}]",
		g.env["NEO4J_URL"], g.env["NEO4J_USER"], g.env["NEO4J_PASSWORD"], g.label)
}

// load joins each batch's nodes in a ring.
func (g *neo4j) load(ctx context.Context, of memories, from, to int) error {
	for ; from < to; from += loadBatch {
		var records [2][]any
		for n := from; n < min(from+loadBatch, to); n++ {
			m := of(n)
			records[n%2] = append(records[n%2], map[string]any{"uuid": m.id.String(), "customerId": m.owner, "summary": m.text})
		}
		_, err := g.run(ctx, fmt.Sprintf(`UNWIND $nodes AS properties CREATE (n:%[1]s) SET n = properties WITH collect(n) AS nodes
			UNWIND range(0, size(nodes) - 1) AS i WITH i, nodes[i - 1] AS a, nodes[i] AS b CREATE (a)-[e:%[1]s_TO]->(b) SET e = $edges[i]`, g.label),
			map[string]any{"nodes": records[0], "edges": records[1]})
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *neo4j) run(ctx context.Context, query string, parameters map[string]any) (rows int, err error) {
	result, err := g.session.Run(ctx, query, parameters)
	if err != nil {
		return 0, err
	}
	for result.Next(ctx) {
		rows++
	}
	return rows, result.Err()
}

func (g *neo4j) stream(ctx context.Context) (int, error) {
	nodes, err := g.run(ctx, "MATCH (n:"+g.label+") RETURN n", nil)
	if err != nil {
		return 0, err
	}
	edges, err := g.run(ctx, "MATCH ()-[e:"+g.label+"_TO]->() RETURN e", nil)
	return nodes + edges, err
}

func (g *neo4j) drop(ctx context.Context) error {
	_ = g.session.Close(ctx) // an interrupt may have left it in the middle of a result
	g.session = g.driver.NewSession(ctx, bolt.SessionConfig{})
	_, err := g.run(ctx, "MATCH (n:"+g.label+") CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 5000 ROWS", nil)
	return errors.Join(err, g.driver.Close(ctx))
}
