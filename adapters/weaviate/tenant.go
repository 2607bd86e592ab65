package weaviate

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/weaviate/weaviate/entities/models"

	"unrecall/adapters"
)

// active accepts both names of the state, because Weaviate may answer with the older name HOT.
func active(t models.Tenant) bool { return t.ActivityStatus == "HOT" || t.ActivityStatus == "ACTIVE" }
func inactive(t models.Tenant) bool {
	return t.ActivityStatus == "COLD" || t.ActivityStatus == "INACTIVE"
}

// tenants lists a class's tenants in order. A class without tenants has one, with no name.
func (s *Store) tenants(ctx context.Context, c *class) ([]models.Tenant, error) {
	if !c.tenanted {
		return []models.Tenant{{ActivityStatus: models.TenantActivityStatusACTIVE}}, nil
	}
	if err := s.require(ctx, leastForTenants); err != nil {
		return nil, err
	}
	tenants, err := s.schema.TenantsGetter().WithClassName(c.name).Do(ctx)
	slices.SortFunc(tenants, func(a, b models.Tenant) int { return strings.Compare(a.Name, b.Name) })
	return tenants, fault(err)
}

// leases counts the calls that are using each tenant, so that a tenant we activated is deactivated only when the last
// call ends.
type leases struct {
	mu   sync.Mutex
	held map[[2]string]*lease
}

type lease struct {
	holders int // calls that refer to this lease; guarded by leases.mu

	mu    sync.Mutex // held while the tenant's state is read or set
	users int
	woken bool // we activated the tenant, and have not yet managed to undo that
}

func (ls *leases) hold(class, tenant string) (l *lease, drop func()) {
	key := [2]string{class, tenant}
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.held == nil {
		ls.held = map[[2]string]*lease{}
	}
	if ls.held[key] == nil {
		ls.held[key] = &lease{}
	}
	l = ls.held[key]
	l.holders++
	return l, func() {
		ls.mu.Lock()
		defer ls.mu.Unlock()
		if l.holders--; l.holders == 0 && !l.woken {
			delete(ls.held, key)
		}
	}
}

// inTenant runs work while the tenant is active, and leaves the tenant as it found it. If the
// tenant does not exist, neither do its objects, and work is not run.
func (s *Store) inTenant(ctx context.Context, c *class, tenant string, work func() error) error {
	return s.inWokenTenant(ctx, c, tenant, false, func(bool) error { return work() })
}

// inWokenTenant is inTenant for a scan that can resume after a crash. It passes work a flag that is true if we
// activated the tenant. A resumed scan passes the saved flag as woken, so that the tenant is still deactivated.
func (s *Store) inWokenTenant(ctx context.Context, c *class, tenant string, woken bool, work func(woken bool) error) (err error) {
	if !c.tenanted {
		return work(false)
	}
	l, drop := s.leases.hold(c.name, tenant)
	defer drop()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.users--; l.users > 0 || !l.woken {
			return
		}
		failure := s.setTenant(context.WithoutCancel(ctx), c, tenant, models.TenantActivityStatusINACTIVE)
		l.woken = failure != nil
		if err == nil {
			err = failure
		}
	}()
	l.mu.Lock()
	l.users++
	l.woken = l.woken || woken
	exists, err := s.wake(ctx, c, tenant, l)
	woken = l.woken
	l.mu.Unlock()
	if err != nil || !exists {
		return err
	}
	return work(woken)
}

func (s *Store) wake(ctx context.Context, c *class, name string, l *lease) (exists bool, err error) {
	var tenant models.Tenant
	err = s.call(ctx, http.MethodGet, "/schema/"+c.name+"/tenants/"+name, nil, &tenant)
	switch {
	case notFound(err):
		// A proxy, an old server or a lagging node can also answer 404, so check the full list of tenants.
		all, err := s.tenants(ctx, c)
		if err != nil {
			return true, err
		} else if slices.ContainsFunc(all, func(t models.Tenant) bool { return t.Name == name }) {
			return true, errFalselyMissing
		}
		l.woken = false
		return false, nil
	case err != nil || active(tenant):
		return true, err
	case inactive(tenant):
		// Set woken before the call, and do not cancel the call, because the server may activate the tenant even if its
		// answer is lost.
		l.woken = true
		return true, s.setTenant(context.WithoutCancel(ctx), c, name, models.TenantActivityStatusACTIVE)
	}
	l.woken = false
	return true, adapters.Faultf(adapters.Unsupported, nil, "a tenant of %s is offloaded, and cannot be searched; make it active or inactive", c.name)
}

func (s *Store) setTenant(ctx context.Context, c *class, name, state string) error {
	return fault(s.schema.TenantsUpdater().WithClassName(c.name).WithTenants(models.Tenant{Name: name, ActivityStatus: state}).Do(ctx))
}

// byTenant calls work for each tenant among the keys, with batches of distinct UUIDs.
func (s *Store) byTenant(ctx context.Context, c *class, keys []string, work func(tenant string, ids []string) error) error {
	ids := map[string][]string{}
	for _, key := range keys {
		if p, ok := c.address(key); ok {
			ids[p.Tenant] = append(ids[p.Tenant], p.ID)
		}
	}
	for tenant, all := range ids {
		slices.Sort(all)
		err := s.inTenant(ctx, c, tenant, func() error {
			for batch := range slices.Chunk(slices.Compact(all), batchSize) {
				if err := work(tenant, batch); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
