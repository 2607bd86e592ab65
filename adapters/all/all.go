// Package all lists the kinds of store that a config can name. It depends on every adapter.
package all

import (
	"unrecall/adapters"
	"unrecall/adapters/chroma"
	"unrecall/adapters/files"
	"unrecall/adapters/httpapi"
	"unrecall/adapters/manual"
	"unrecall/adapters/mongodb"
	"unrecall/adapters/mysql"
	"unrecall/adapters/neo4j"
	"unrecall/adapters/postgres"
	"unrecall/adapters/redis"
	"unrecall/adapters/sqlite"
	"unrecall/adapters/weaviate"
)

// Drivers returns every kind's description, in the order in which messages name them.
func Drivers() []adapters.Driver {
	return []adapters.Driver{postgres.Driver, mysql.Driver, weaviate.Driver, neo4j.Driver, redis.Driver, sqlite.Driver, mongodb.Driver, chroma.Driver, files.Driver, httpapi.Driver, manual.Driver}
}

// Kinds returns the name of every kind of store.
func Kinds() (kinds []string) {
	for _, d := range Drivers() {
		kinds = append(kinds, d.Kind)
	}
	return kinds
}

// Driver returns a kind's description, which is empty if there is no such kind.
func Driver(kind string) adapters.Driver {
	for _, d := range Drivers() {
		if d.Kind == kind {
			return d
		}
	}
	return adapters.Driver{}
}
