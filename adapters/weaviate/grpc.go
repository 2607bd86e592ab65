package weaviate

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"net"
	"slices"
	"strings"
	"time"

	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"unrecall/adapters"
)

// newGRPCClient replaces the Weaviate client's own gRPC connection, which does not verify certificates.
func newGRPCClient(o adapters.Options) (*grpc.ClientConn, error) {
	security := insecure.NewCredentials()
	if o.TLS != nil {
		security = credentials.NewTLS(o.TLS)
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 100*time.Millisecond, time.Second
	if _, _, err := net.SplitHostPort(o.GRPC); err == nil && !strings.Contains(o.GRPC, "/") {
		conn, err := grpc.NewClient("passthrough:///"+o.GRPC,
			grpc.WithTransportCredentials(security),
			grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: connectTimeout}),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(8*pageBytes)))
		if err == nil {
			return conn, nil
		}
	}
	return nil, errors.New("the Weaviate grpc address is not valid; write it as HOST:PORT")
}

// flat reports whether gRPC returns all the class's properties exactly as REST does. gRPC omits blobs and references,
// and reshapes nested objects, coordinates and phone numbers.
func (c *class) flat() bool {
	for _, dataType := range c.types {
		if !slices.Contains([]string{"text", "int", "number", "boolean", "date", "uuid"}, strings.TrimSuffix(dataType, "[]")) {
			return false
		}
	}
	return len(c.types) > 0
}

// plainVectors reports whether one gRPC request can return all of an object's vectors. It cannot return a multi-vector, nor an
// unnamed vector beside named ones.
func (c *class) plainVectors() bool {
	for name := range c.VectorConfig {
		if multi, _ := c.index(name)["multivector"].(map[string]any); multi["enabled"] == true || c.VectorIndexType != "" {
			return false
		}
	}
	return true
}

// errNeedsREST means that gRPC cannot return this page exactly, so it must be fetched with REST.
var errNeedsREST = errors.New("this page needs REST")

func (s *Store) grpcSearch(ctx context.Context, request *pb.SearchRequest) (*pb.SearchReply, error) {
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	if s.options.Token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+s.options.Token)
	}
	return pb.NewWeaviateClient(s.grpc).Search(ctx, request)
}

func (s *Store) grpcNearest(ctx context.Context, c *class, tenant string, vector adapters.Vector, n int) (ids []string, err error) {
	near := &pb.NearVector{}
	near.VectorBytes, _ = binary.Append(nil, binary.LittleEndian, vector.Values) // floats always encode
	if vector.Name != "" {
		near.Targets = &pb.Targets{TargetVectors: []string{vector.Name}}
	}
	reply, err := s.grpcSearch(ctx, &pb.SearchRequest{
		Collection: c.name, Tenant: tenant, NearVector: near, Limit: uint32(n), //nolint:gosec // n is small
		Properties: &pb.PropertiesRequest{}, Metadata: &pb.MetadataRequest{Uuid: true}, Uses_127Api: true,
	})
	if err != nil {
		return nil, grpcFault(err)
	}
	for _, result := range reply.Results {
		ids = append(ids, result.GetMetadata().GetId())
	}
	return ids, nil
}

func (s *Store) grpcPage(ctx context.Context, c *class, after address, limit int) ([]object, error) {
	return s.grpcObjects(ctx, &pb.SearchRequest{
		Collection: c.name, Tenant: after.Tenant, After: after.ID, Limit: uint32(limit), //nolint:gosec // at most largestPage
		Metadata: &pb.MetadataRequest{Uuid: true},
	})
}

// grpcFind returns those of these objects that the index of UUIDs leads to.
func (s *Store) grpcFind(ctx context.Context, c *class, tenant string, ids []string, vectors bool) ([]object, error) {
	metadata := &pb.MetadataRequest{Uuid: true, Vector: vectors && len(c.VectorConfig) == 0}
	if vectors {
		metadata.Vectors = slices.Collect(maps.Keys(c.VectorConfig))
	}
	return s.grpcObjects(ctx, &pb.SearchRequest{
		Collection: c.name, Tenant: tenant, Limit: uint32(len(ids)), Metadata: metadata, //nolint:gosec // at most batchSize
		Filters: &pb.Filters{
			Operator: pb.Filters_OPERATOR_CONTAINS_ANY, Target: &pb.FilterTarget{Target: &pb.FilterTarget_Property{Property: "_id"}},
			TestValue: &pb.Filters_ValueTextArray{ValueTextArray: &pb.TextArray{Values: ids}},
		},
	})
}

func (s *Store) grpcObjects(ctx context.Context, request *pb.SearchRequest) ([]object, error) {
	request.Properties, request.Uses_127Api = &pb.PropertiesRequest{ReturnAllNonrefProperties: true}, true
	reply, err := s.grpcSearch(ctx, request)
	if status.Code(err) == codes.ResourceExhausted {
		return nil, errNeedsREST // the page is too large for a gRPC message, so read it over REST
	}
	if err != nil {
		return nil, grpcFault(err)
	}
	objects := make([]object, len(reply.Results))
	for i, result := range reply.Results {
		fields := result.GetProperties().GetNonRefProps().GetFields()
		if len(fields) == 0 {
			return nil, errNeedsREST // fall back to REST: a supported server would send even null properties
		}
		objects[i] = object{ID: result.GetMetadata().GetId(), Properties: make(map[string]any, len(fields))}
		objects[i].Vector = floats(result.GetMetadata().GetVectorBytes())
		for _, vector := range result.GetMetadata().GetVectors() {
			objects[i].Named = append(objects[i].Named, adapters.Vector{Name: vector.GetName(), Values: floats(vector.GetVectorBytes())})
		}
		for name, field := range fields {
			value, exact := fromProto(field)
			if !exact {
				return nil, errNeedsREST
			}
			objects[i].Properties[name] = value
		}
	}
	return objects, nil
}

func floats(data []byte) []float32 {
	values := make([]float32, len(data)/4)
	_, _ = binary.Decode(data, binary.LittleEndian, values) // the data is long enough
	return values
}

// fromProto returns a value as REST would give it, and whether it is sure to be the same.
func fromProto(value *pb.Value) (v any, exact bool) {
	switch v := value.GetKind().(type) {
	case *pb.Value_NullValue:
		return nil, true
	case *pb.Value_TextValue:
		return v.TextValue, true
	case *pb.Value_UuidValue:
		return v.UuidValue, true
	case *pb.Value_DateValue:
		return v.DateValue, true
	case *pb.Value_BoolValue:
		return v.BoolValue, true
	case *pb.Value_NumberValue:
		return v.NumberValue, true
	case *pb.Value_IntValue:
		return fromInt(v.IntValue)
	case *pb.Value_ListValue:
		return fromList(v.ListValue)
	}
	return nil, false
}

// fromInt converts an integer back to the float that Weaviate stores. It is not exact if the server's conversion
// overflowed.
func fromInt(n int64) (f float64, exact bool) { return float64(n), n != math.MinInt64 }

func fromList(list *pb.ListValue) (v any, exact bool) {
	numbers := []float64{}
	switch l := list.GetKind().(type) {
	case *pb.ListValue_TextValues:
		return append([]string{}, l.TextValues.GetValues()...), true
	case *pb.ListValue_UuidValues:
		return append([]string{}, l.UuidValues.GetValues()...), true
	case *pb.ListValue_DateValues:
		return append([]string{}, l.DateValues.GetValues()...), true
	case *pb.ListValue_BoolValues:
		return append([]bool{}, l.BoolValues.GetValues()...), true
	case *pb.ListValue_NumberValues:
		for word := range slices.Chunk(l.NumberValues.GetValues(), 8) {
			numbers = append(numbers, math.Float64frombits(binary.LittleEndian.Uint64(word)))
		}
		return numbers, true
	case *pb.ListValue_IntValues:
		for word := range slices.Chunk(l.IntValues.GetValues(), 8) {
			f, exact := fromInt(int64(binary.LittleEndian.Uint64(word))) //nolint:gosec // two's complement
			if !exact {
				return nil, false
			}
			numbers = append(numbers, f)
		}
		return numbers, true
	}
	return nil, false
}
