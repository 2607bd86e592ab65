package chroma

import (
	"unrecall/adapters"
	"unrecall/adapters/internal/members"
	"unrecall/adapters/internal/names"
)

// Driver describes the kind.
var Driver = adapters.Driver{
	Kind: "chroma", Open: members.Opener(Open, listOf), Shape: adapters.Classes, Layer: "embedding",
	Keys: []string{"database", "token", "tls"}, Schemes: []string{"http", "https"},
	Note: "Chroma keeps erased text in free pages of its database file until `chroma vacuum`, and fragments of it in its full-text index. " +
		"It keeps an erased vector in its index's files until the collection is rebuilt. " +
		"Its log, embeddings_queue, keeps both only in a collection whose sync_threshold is above 20,000.",
	Inputs: []adapters.Input{
		{Key: "url", Flag: "chroma", Variable: "CHROMA_URL", Usage: "the `URL` of Chroma's server"},
		{Key: "database", Flag: "chroma-database", Variable: "CHROMA_DATABASE", Usage: "Chroma's `[TENANT/]DATABASE`"},
		{Key: "token", Variable: "CHROMA_API_KEY"},
	},
	Residue: "no call makes Chroma drop them; copy what stays of each collection to a server with a new, empty directory, and delete the old directory; deleting a collection leaves its vectors",
}

func listOf(o adapters.Options) names.List { return names.Of(o, nil) }
