package weaviate

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/google/uuid"

	"unrecall/adapters"
)

// Pages start small and grow towards pageBytes, so that long texts do not use too much memory.
const (
	firstPage   = 10
	largestPage = 1000
	pageBytes   = 4 << 20
)

// span is a range: the addresses after After, up to and including Last. An address with no ID is the
// start of its tenant, and a zero Last is the end of the class.
type span struct{ After, Last address }

func (r span) endsBefore(p address) bool {
	return r.Last != address{} && (p.Tenant > r.Last.Tenant || p.Tenant == r.Last.Tenant && p.ID > r.Last.ID)
}

// position is how far a scan has come.
type position struct {
	address
	// Woken is true if the scan activated the tenant. A scan that resumes after a crash then deactivates it again.
	Woken bool `json:",omitempty"`
}

func marshal(v any) string {
	text, _ := json.Marshal(v) // strings and booleans always encode
	return string(text)
}

// Scan streams a range with Weaviate's cursor. It ignores Scan.Owners, because the cursor accepts no filter, and a
// filtered query stops at 10,000 results and mishandles stop words.
func (s *Store) Scan(ctx context.Context, collection string, scan adapters.Scan) error {
	c, err := s.class(ctx, collection)
	if c == nil {
		return err
	}
	cur := cursor{Scan: scan, store: s, builder: builder{class: c}, limit: firstPage}
	if scan.Range != "" {
		err = json.Unmarshal([]byte(scan.Range), &cur.span)
	}
	start := position{address: cur.span.After}
	if scan.Resume != "" && err == nil {
		err = json.Unmarshal([]byte(scan.Resume), &start)
	}
	if err != nil || start.ID != "" && uuid.Validate(start.ID) != nil {
		return adapters.Faultf(adapters.Failed, err, "the range or position is not one that this store gave; start the scan again")
	}
	tenants, err := s.tenants(ctx, c)
	if err == nil && c.replicated() {
		err = s.allNodesUp(ctx)
	}
	if err != nil {
		return err
	}
	for _, tenant := range tenants {
		at := position{address: address{Tenant: tenant.Name}}
		if tenant.Name == start.Tenant {
			at = start
		}
		if tenant.Name < start.Tenant || cur.span.endsBefore(address{tenant.Name, uuid.Nil.String()}) {
			continue
		}
		err := s.inWokenTenant(ctx, c, tenant.Name, at.Woken, func(woken bool) error {
			return cur.tenant(ctx, position{at.address, woken})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type cursor struct {
	adapters.Scan
	store   *Store
	builder builder
	span    span
	limit   int
}

// tenant scans one tenant. Only an empty page ends it: a server may cap pages below the limit.
func (cur *cursor) tenant(ctx context.Context, at position) error {
	for {
		if cur.Checkpoint != nil && (at.ID != "" || at.Tenant != "") {
			if err := cur.Checkpoint(marshal(at)); err != nil {
				return err
			}
		}
		objects, err := cur.store.page(ctx, cur.builder.class, at.address, cur.limit)
		if err != nil || len(objects) == 0 {
			return err
		}
		size := 1
		for i := range objects {
			if objects[i].ID <= at.ID {
				return adapters.Faultf(adapters.Failed, nil, "Weaviate gave objects out of order, so the scan could miss some; try again")
			}
			if at.ID = objects[i].ID; cur.span.endsBefore(at.address) {
				return nil
			}
			if err := cur.Visit(cur.builder.build(at.Tenant, &objects[i])); err != nil {
				return err
			}
			size += len(cur.builder.buffer)
		}
		cur.limit = max(1, min(largestPage, pageBytes*len(objects)/size))
	}
}

func (s *Store) page(ctx context.Context, c *class, after address, limit int) ([]object, error) {
	if s.grpc != nil && c.flat() {
		if objects, err := s.grpcPage(ctx, c, after, limit); !errors.Is(err, errNeedsREST) {
			return objects, err
		}
	}
	// Always send "after", even if it is empty. Without it, Weaviate returns the objects in no fixed order.
	query := url.Values{"class": {c.name}, "after": {after.ID}, "limit": {strconv.Itoa(limit)}}
	if c.tenanted {
		query.Set("tenant", after.Tenant)
	}
	var page struct{ Objects []object }
	err := s.call(ctx, http.MethodGet, "/objects?"+query.Encode(), nil, &page)
	return page.Objects, err
}
