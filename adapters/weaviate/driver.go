package weaviate

import (
	"unrecall/adapters"
	"unrecall/adapters/internal/members"
	"unrecall/adapters/internal/names"
)

// Driver describes the kind.
var Driver = adapters.Driver{
	Kind: "weaviate", Open: members.Opener(Open, listOf), Shape: adapters.Classes, Layer: "embedding",
	Keys: []string{"grpc", "token", "tls"}, Schemes: []string{"http", "https"}, Spell: className, Fold: className,
	Inputs: []adapters.Input{
		{Key: "url", Flag: "weaviate", Variable: "WEAVIATE_URL", Usage: "Weaviate's `URL`"},
		{Key: "grpc", Flag: "weaviate-grpc", Variable: "WEAVIATE_GRPC", Usage: "Weaviate's gRPC `HOST:PORT`"},
		{Key: "token", Variable: "WEAVIATE_API_KEY"},
	},
	Residue: "no call makes Weaviate drop them; copy what stays of the class into a new class, list that in the config, and delete the old class",
}

func listOf(o adapters.Options) names.List { return names.Of(o, className) }
