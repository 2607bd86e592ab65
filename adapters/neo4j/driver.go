package neo4j

import "unrecall/adapters"

// Driver describes the kind.
var Driver = adapters.Driver{
	Kind: "neo4j", Open: adapters.Opener(Open), Shape: adapters.Labels, Layer: "node",
	Keys:    []string{"user", "password", "token", "database", "tls", "contacts_via"},
	Schemes: []string{"neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc"},
	Inputs: []adapters.Input{
		{Key: "url", Flag: "neo4j", Variable: "NEO4J_URL", Usage: "Neo4j's `URL`"},
		{Key: "user", Flag: "neo4j-user", Variable: "NEO4J_USER", Usage: "Neo4j's `USER`"},
		{Key: "password", Variable: "NEO4J_PASSWORD"},
		{Key: "database", Flag: "neo4j-database", Variable: "NEO4J_DATABASE", Usage: "a Neo4j database's `NAME`"},
	},
	Residue: "no call makes Neo4j drop them; copy the graph by Cypher to a server with a new, empty data directory, and delete the old directory with its transaction logs",
}
