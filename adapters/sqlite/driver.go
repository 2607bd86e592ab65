package sqlite

import (
	"path/filepath"

	"unrecall/adapters"
	"unrecall/adapters/internal/members"
	"unrecall/adapters/internal/names"
)

// Driver describes the kind.
var Driver = adapters.Driver{
	Kind: "sqlite", Open: members.Opener(Open, listOf), Shape: adapters.Tables, Layer: "content", Fold: lower, UntypedVectors: true,
	Inputs:  []adapters.Input{{Key: "url", Flag: "sqlite", Usage: "a SQLite `FILE`, such as Mem0's history.db", Clean: filepath.Abs}},
	Residue: "close the app and purge again, and delete any backup or other copy of the file there",
}

func listOf(o adapters.Options) names.List { return names.Of(o, lower) }
