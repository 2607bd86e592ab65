package weaviate

import (
	"context"
	"fmt"
	"math"

	"github.com/weaviate/weaviate/entities/models"
)

const (
	smallestRange = 5000
	// tenantWeight is the number of objects that a tenant is assumed to have if it was not counted.
	tenantWeight = 500
	// mostCounted is the number of tenants above which they are not counted one by one.
	mostCounted = 32
)

// Split cuts the class into ranges of about equal size, assuming that UUIDs are evenly spread. It never cuts an
// inactive tenant in two, since one worker would deactivate it while another still reads it.
func (s *Store) Split(ctx context.Context, collection string, n int) ([]string, error) {
	c, err := s.class(ctx, collection)
	if err != nil {
		return nil, err
	}
	if c == nil || n < 2 {
		return []string{marshal(span{})}, nil
	}
	tenants, err := s.tenants(ctx, c)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(tenants))
	for i, tenant := range tenants {
		if len(tenants) <= mostCounted && active(tenant) {
			err := s.inTenant(ctx, c, tenant.Name, func() (err error) {
				counts[i], err = s.count(ctx, c, tenant.Name)
				return err
			})
			if err != nil {
				return nil, err
			}
		}
	}
	var ranges []string
	var after address
	for _, cut := range cuts(tenants, counts, n) {
		if cut != after {
			ranges = append(ranges, marshal(span{after, cut}))
			after = cut
		}
	}
	return append(ranges, marshal(span{After: after})), nil
}

// cuts returns the boundaries between at most n ranges, in order.
func cuts(tenants []models.Tenant, counts []int64, n int) []address {
	var total, passed int64
	for _, count := range counts {
		total += max(count, tenantWeight)
	}
	parts := min(int64(n), total/smallestRange)
	var addresses []address
	next := int64(1)
	for i, tenant := range tenants {
		weight := max(counts[i], tenantWeight)
		for ; next < parts && total*next/parts < passed+weight; next++ {
			cut := address{Tenant: tenant.Name}
			if counts[i] > tenantWeight {
				cut.ID = fmt.Sprintf("%04x0000-0000-0000-0000-000000000000", (total*next/parts-passed)*math.MaxUint16/weight)
			}
			addresses = append(addresses, cut)
		}
		passed += weight
	}
	return addresses
}
