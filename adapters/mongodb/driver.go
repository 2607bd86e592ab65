package mongodb

import (
	"unrecall/adapters"
	"unrecall/adapters/internal/members"
	"unrecall/adapters/internal/names"
)

// Driver describes the kind.
var Driver = adapters.Driver{
	Kind: "mongodb", Open: members.Opener(Open, listOf), Shape: adapters.Documents, Layer: "content",
	Keys: []string{"user", "password", "tls"}, Database: address, PartialPurge: true,
	Inputs: []adapters.Input{{Key: "url", Flag: "mongodb", Variable: "MONGODB_URL", Usage: "the app's MongoDB `URL`"}},
	Note: "On a replica set, MongoDB's oplog still has the erased text, until later writes push it out. " +
		"So do the pre-images of a change stream, until they expire. The journal and the free blocks of the data files can have it too.",
	Residue: "no command makes MongoDB overwrite its journal, its oplog or all free blocks; " +
		"copy what stays to a server with a new, empty directory, and delete the old directory",
}

func listOf(o adapters.Options) names.List { return names.Of(o, nil) }
