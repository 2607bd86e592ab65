package weaviate

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	pb "github.com/weaviate/weaviate/grpc/generated/protocol/v1"

	"unrecall/adapters"
)

func properties(types ...string) string {
	var list []m
	for _, dataType := range types {
		list = append(list, m{"name": "p_" + strings.ReplaceAll(dataType, "[]", "s"), "dataType": []string{dataType}})
	}
	return strings.TrimSuffix(`"properties":`+marshal(list), "]")
}

// threeWays checks that gRPC, REST and Read agree, and returns the fields as name, kind and value.
func (f *fixture) threeWays(keys []string) map[string]m {
	f.t.Helper()
	s := f.open(true)
	seen := scan(f.t, s, f.name, adapters.Scan{})
	equal(f.t, "REST against gRPC", scan(f.t, f.open(false), f.name, adapters.Scan{}), seen)
	records, err := s.Read(f.t.Context(), f.name, keys)
	must(f.t, err)
	equal(f.t, "records read", len(records), len(keys))
	all := map[string]m{}
	for _, r := range records {
		equal(f.t, "Read against Scan", r.Fields, seen[r.Key].Fields)
		all[r.Key] = m{}
		for _, field := range r.Fields[1:] {
			all[r.Key][field.Name] = []string{"text", "json", "binary", "scalar"}[field.Kind] + " " + string(field.Value)
		}
	}
	return all
}

func TestFlatTypesAreTheSameEveryWay(t *testing.T) {
	const id, day = "AAAAAAAA-0000-4000-8000-000000000001", "2020-01-02T03:04:05.120+02:00"
	f := newFixture(t, properties("text", "text[]", "int", "int[]", "number", "number[]", "boolean", "boolean[]", "date", "date[]", "uuid", "uuid[]")+"]")
	keys := f.put(
		object{ID: id, Properties: m{
			"p_text": "<ü>", "p_texts": []string{"<ü>", ""}, "p_int": -7, "p_ints": []int{-1, 1 << 40}, "p_number": 1e-7, "p_numbers": []float64{1e21, 2},
			"p_boolean": false, "p_booleans": []bool{true}, "p_date": day, "p_dates": []string{day}, "p_uuid": id, "p_uuids": []string{id},
		}},
		object{Properties: m{"p_text": "", "p_texts": []any{}, "p_ints": []any{}, "p_numbers": []any{}, "p_booleans": []any{}, "p_dates": []any{}, "p_uuids": []any{}, "p_int": 1<<53 + 1}},
		object{},
	)
	lower := strings.ToLower(id)
	equal(t, "fields", f.threeWays(keys)[lower], m{
		"p_text": "text <ü>", "p_texts": `json ["<ü>",""]`, "p_int": "scalar -7", "p_ints": "json [-1,1099511627776]",
		"p_number": "scalar 0.0000001", "p_numbers": "json [1e+21,2]", "p_boolean": "scalar false", "p_booleans": "json [true]",
		"p_date": "scalar 2020-01-02T03:04:05.12+02:00", "p_dates": `json ["2020-01-02T03:04:05.12+02:00"]`, "p_uuid": "text " + lower, "p_uuids": `json ["` + lower + `"]`,
	})
	s := f.open(true)
	c, err := s.class(t.Context(), f.name)
	must(t, err)
	if _, err := s.grpcPage(t.Context(), c, address{}, 10); err != nil || !c.flat() {
		t.Errorf("gRPC was not used: %v", err)
	}
	f.threeWays(f.put(object{Properties: m{"p_int": math.MaxInt64}}))
}

func TestABatchIsReadWithOneSearchAndOnlyTheAbsentAreRequested(t *testing.T) {
	const own = `{"vectorizer":{"none":{}},"vectorIndexType":"hnsw"}`
	for name, test := range map[string]struct {
		schema string
		object object
	}{
		"one vector":    {plain, object{Vector: []float32{0.25, -1}}},
		"named vectors": {plain + `,"vectorConfig":{"b":` + own + `,"a":` + own + `,"unset":` + own + `}`, object{Vectors: map[string]json.RawMessage{"a": []byte("[1,0.5]"), "b": []byte("[0.1,2,3]")}}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, test.schema)
			test.object.Properties = m{"text": "Ilsa"}
			keys := append(f.put(test.object, test.object, object{Properties: m{"text": "No vector."}}), uuid.NewString())
			var requests atomic.Int32
			server := httptest.NewServer(f.proxy(func(_ http.ResponseWriter, r *http.Request) bool {
				if strings.Contains(r.URL.Path, "/objects/") {
					requests.Add(1)
				}
				return false
			}))
			t.Cleanup(server.Close)
			options := f.options(true)
			options.URL = server.URL
			got, err := open(t, options).Read(t.Context(), f.name, keys)
			must(t, err)
			want, err := f.open(false).Read(t.Context(), f.name, keys)
			must(t, err)
			equal(t, "the records", got, want)
			equal(t, "records, and requests for single objects", []int{len(got), int(requests.Load())}, []int{3, 1})
		})
	}
}

const richTypes = `,{"name":"meta","dataType":["object"],"nestedProperties":[{"name":"who","dataType":["text"]},{"name":"n","dataType":["int"]}]},{"name":"friend","dataType":["#"]}]`

func TestRichTypesAreNotLostToGRPC(t *testing.T) {
	f := newFixture(t, properties("blob", "phoneNumber", "geoCoordinates")+richTypes)
	friend := f.put(object{})[0]
	keys := f.put(object{Properties: m{
		"p_blob": "SWxzYQ==", "p_phoneNumber": m{"input": "+49 171 1234567"}, "p_geoCoordinates": m{"latitude": 1.5, "longitude": 2},
		"meta": m{"who": "Ilsa", "n": 1}, "friend": []m{{"beacon": "weaviate://localhost/" + f.name + "/" + friend}},
	}})
	fields := f.threeWays(keys)[keys[0]]
	equal(t, "blob", fields["p_blob"], "binary Ilsa")
	equal(t, "object", fields["meta"], `json {"n":1,"who":"Ilsa"}`)
	equal(t, "address", fields["p_geoCoordinates"], `json {"latitude":1.5,"longitude":2}`)
	if all := marshal(fields); !strings.Contains(all, friend) || !strings.Contains(all, "171 1234567") {
		t.Errorf("the reference or the phone number is missing from %s", all)
	}
}

func TestLongTextsGetShortPages(t *testing.T) {
	f := newFixture(t, `"properties":[{"name":"text","dataType":["text"],"indexSearchable":false,"indexFilterable":false}]`)
	objects := make([]object, firstPage+1)
	for i := range objects {
		objects[i].Properties = m{"text": strings.Repeat("x", pageBytes/64)}
	}
	f.put(objects...)
	var limits []string
	s := f.openThrough(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("limit") {
			limits = append(limits, r.URL.Query().Get("limit"))
		}
		return false
	})
	equal(t, "records", len(scan(t, s, f.name, adapters.Scan{})), len(objects))
	equal(t, "limits", limits, []string{"10", "63", "63"})
}

func TestCatalogAliasAndLowerCase(t *testing.T) {
	listed, aliased, excluded := newFixture(t, plain), newFixture(t, plain), newFixture(t, tenanted)
	stray := newFixture(t, properties("text")+richTypes+`,"vectorConfig":{"v":{"vectorizer":{"none":{}},"vectorIndexType":"flat"}}`)
	listed.put(object{})
	key := aliased.put(object{})[0]
	alias, lower := aliased.name+"Alias", strings.ToLower(listed.name)
	aliased.do("POST", "/aliases", m{"alias": alias, "class": aliased.name}, nil)
	t.Cleanup(func() { aliased.do("DELETE", "/aliases/"+alias, nil, nil) })
	s := open(t, adapters.Options{URL: listed.url, Collections: []adapters.Collection{{Name: lower}, {Name: alias}}, Exclude: []string{strings.ToLower(excluded.name[:9]) + "*"}})

	listings, err := s.Catalog(t.Context())
	must(t, err)
	byName := map[string]adapters.Listing{}
	for _, h := range listings {
		byName[h.Name] = h
	}
	key1 := []string{adapters.FieldKey}
	equal(t, "covered", []bool{byName[listed.name].Covered, byName[aliased.name].Covered, byName[excluded.name].Covered}, []bool{true, true, true})
	equal(t, "counts", []int64{byName[listed.name].Records, byName[excluded.name].Records}, []int64{1, -1})
	equal(t, "the stray class", byName[stray.name], adapters.Listing{
		Name: stray.name, Kind: "class", Key: key1, Fields: []string{"friend", "meta", "p_text"}, Vectors: []string{"v"},
		References: []adapters.Reference{{Fields: []string{"friend"}, To: stray.name, ToFields: key1}},
	})
	equal(t, "records under a lower-case name", len(scan(t, s, lower, adapters.Scan{})), 1)
	equal(t, "delete through an alias", outcomes(t, s, alias, key), map[adapters.Outcome]int{adapters.Done: 1})
}

// BenchmarkScan compares a scan with paging through the same objects and discarding them.
func BenchmarkScan(b *testing.B) {
	f := newFixture(b, flatOnly)
	objects := make([]object, 50_000)
	for i := range objects {
		objects[i].Properties = m{"owner": "u1", "text": strings.Repeat("word ", 40)}
	}
	f.put(objects...)
	b.Run("REST/floor", func(b *testing.B) {
		for b.Loop() {
			f.count("")
		}
	})
	b.Run("gRPC/floor", func(b *testing.B) {
		client := pb.NewWeaviateClient(f.open(true).grpc)
		for b.Loop() {
			for request := (&pb.SearchRequest{Collection: f.name, Limit: 1000, Metadata: &pb.MetadataRequest{Uuid: true}, Uses_127Api: true}); ; {
				reply, err := client.Search(b.Context(), request)
				must(b, err)
				if len(reply.Results) == 0 {
					break
				}
				request.After = reply.Results[len(reply.Results)-1].Metadata.Id
			}
		}
	})
	for name, grpc := range map[string]bool{"REST": false, "gRPC": true} {
		s := f.open(grpc)
		b.Run(name+"/scan", func(b *testing.B) {
			for b.Loop() {
				must(b, s.Scan(b.Context(), f.name, adapters.Scan{Visit: discard}))
			}
		})
	}
}

func TestBadPositionFails(t *testing.T) {
	f := newFixture(t, plain)
	for _, how := range []adapters.Scan{{Range: "Varnhagen"}, {Resume: `{"ID":"Varnhagen"}`}} {
		wantFault(t, f.open(false).Scan(t.Context(), f.name, how), adapters.Failed, "position")
	}
}
