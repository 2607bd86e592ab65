package redis

import "unrecall/adapters"

// Driver describes the kind. It has no default layer: a cache is erased without review, and that must be a choice.
var Driver = adapters.Driver{
	Kind: "redis", Open: adapters.Opener(Open), Shape: adapters.KeyPatterns, UntypedVectors: true,
	Keys: []string{"user", "password", "tls"}, Schemes: []string{"redis", "rediss", "unix"},
	Inputs:  []adapters.Input{{Key: "url", Flag: "redis", Variable: "REDIS_URL", Usage: "Redis's `URL`"}},
	Residue: "purge again, and delete any snapshot or append-only file there that Redis no longer uses",
}
