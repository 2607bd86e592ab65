package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/go-openapi/strfmt"
	client "github.com/weaviate/weaviate-go-client/v4/weaviate"
	"github.com/weaviate/weaviate/entities/models"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// weaviateFlush is how long new objects stay in memory, where the cursor reads them at under half its speed.
const weaviateFlush = 70 * time.Second

type weaviate struct {
	env    map[string]string
	class  string
	client *client.Client
	grpc   *grpc.ClientConn
}

func openWeaviate(ctx context.Context, env map[string]string, name string) (store, error) {
	address, err := url.Parse(env["WEAVIATE_URL"])
	if err != nil {
		return nil, err
	}
	w := &weaviate{env: env, class: "W" + name}
	if w.client, err = client.NewClient(client.Config{Scheme: address.Scheme, Host: address.Host}); err != nil {
		return nil, err
	}
	if w.grpc, err = grpc.NewClient(env["WEAVIATE_GRPC"], grpc.WithTransportCredentials(insecure.NewCredentials())); err != nil {
		return nil, err
	}
	// A scan uses neither a vector index nor a word index, and building them would take most of the run.
	class := &models.Class{Class: w.class, Vectorizer: "none", VectorIndexType: "flat"}
	for _, property := range []string{"memoryId", "customerId", "content"} {
		class.Properties = append(class.Properties,
			&models.Property{Name: property, DataType: []string{"text"}, IndexFilterable: new(false), IndexSearchable: new(false)})
	}
	return w, w.client.Schema().ClassCreator().WithClass(class).Do(ctx)
}

func (w *weaviate) destination(linked bool) string {
	source := ""
	if linked {
		source = ", source: {field: memoryId, of: app/memories}"
	}
	return fmt.Sprintf("vectors: {kind: weaviate, url: %q, grpc: %q, exclude: '*', collections: [{name: %s, owner: customerId%s}]",
		w.env["WEAVIATE_URL"], w.env["WEAVIATE_GRPC"], w.class, source)
}

func (w *weaviate) load(ctx context.Context, of memories, from, to int) error {
	for ; from < to; from += loadBatch {
		batch := w.client.Batch().ObjectsBatcher()
		for n := from; n < min(from+loadBatch, to); n++ {
			m := of(n)
			vector := make([]float32, len(m.id))
			for i, b := range m.id {
				vector[i] = float32(b) - 127.5
			}
			batch.WithObjects(&models.Object{Class: w.class, ID: strfmt.UUID(m.id.String()), Vector: vector,
				Properties: map[string]any{"memoryId": m.id.String(), "customerId": m.owner, "content": m.text}})
		}
		results, err := batch.Do(ctx)
		if err != nil {
			return err
		}
		for _, r := range results {
			if r.Result.Errors != nil {
				return errors.New(r.Result.Errors.Error[0].Message)
			}
		}
	}
	return nil
}

// stream uses the cursor over gRPC, the fastest of Weaviate's three ways.
func (w *weaviate) stream(ctx context.Context) (n int, err error) {
	request := &pb.SearchRequest{
		Collection: w.class, Limit: 1000, Uses_127Api: true,
		Properties: &pb.PropertiesRequest{ReturnAllNonrefProperties: true}, Metadata: &pb.MetadataRequest{Uuid: true},
	}
	for {
		reply, err := pb.NewWeaviateClient(w.grpc).Search(ctx, request)
		if err != nil || len(reply.Results) == 0 {
			return n, err
		}
		n += len(reply.Results)
		request.After = reply.Results[len(reply.Results)-1].GetMetadata().GetId()
	}
}

func (w *weaviate) drop(ctx context.Context) error {
	return errors.Join(w.client.Schema().ClassDeleter().WithClassName(w.class).Do(ctx), w.grpc.Close())
}
