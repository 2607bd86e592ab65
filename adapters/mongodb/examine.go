package mongodb

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// rights are what the server says of the user who is logged in.
type rights struct {
	AuthInfo struct {
		AuthenticatedUsers          []struct{ User string }
		AuthenticatedUserPrivileges []struct {
			Resource struct {
				DB, Collection       *string
				Cluster, AnyResource bool
			}
			Actions []string
		}
	}
}

// rights returns the primary, and the user's rights there.
func (s *Store) rights(ctx context.Context) (p *server, r rights, err error) {
	if p, err = s.primary(ctx); err == nil {
		err = s.run(ctx, p.client.Database("admin"), command("connectionStatus", 1, "showPrivileges", true), &r)
	}
	return p, r, err
}

// lacks returns the actions that the user may not take on a collection. If database is "", it checks cluster actions.
func (r rights) lacks(database, collection string, actions ...string) []string {
	if len(r.AuthInfo.AuthenticatedUsers) == 0 { // no user is logged in, so authentication is off and no right is lacking
		return nil
	}
	covers := func(granted *string, name string) bool { return granted != nil && (*granted == "" || *granted == name) }
	for _, p := range r.AuthInfo.AuthenticatedUserPrivileges {
		if on := p.Resource; on.AnyResource || on.Cluster && database == "" || database != "" && covers(on.DB, database) && covers(on.Collection, collection) {
			actions = slices.DeleteFunc(actions, func(action string) bool {
				return slices.Contains(p.Actions, action) || slices.Contains(p.Actions, "anyAction")
			})
		}
	}
	return actions
}

// Examine checks the user's rights, and looks for settings by which the server keeps copies.
func (s *Store) Examine(ctx context.Context) (findings []adapters.Finding, err error) {
	p, rights, err := s.rights(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := s.list.Expand(ctx, s.Names)
	if err != nil {
		return nil, err
	}
	if p.SetName != "" && len(rights.lacks("", "", "inprog")) > 0 {
		findings = append(findings, adapters.Finding{Problem: "the user cannot see open transactions, so each case waits a minute for them to end", Fix: "grant the role clusterMonitor"})
	}
	for _, entry := range entries {
		c, err := s.find(ctx, entry.Name)
		if blocking, ok := result.Blocking(entry.Name, err, adapters.Missing, adapters.Unsupported, adapters.Denied); ok {
			findings = append(findings, blocking)
		} else if err != nil {
			return nil, err
		} else if c != nil {
			findings = append(findings, c.examine(rights)...)
		}
	}
	return findings, nil
}

func (c *collection) examine(r rights) (findings []adapters.Finding) {
	add := func(blocks bool, problem, fix string) {
		findings = append(findings, adapters.Finding{Collection: c.entry.Name, Blocks: blocks, Problem: problem, Fix: fix})
	}
	lacking := r.lacks(c.db.Name(), c.Name, "find", "update", "remove")
	if len(lacking) == 0 && c.chunks != "" {
		lacking = r.lacks(c.db.Name(), c.chunks, "find", "remove")
	}
	if len(lacking) > 0 {
		add(true, "the user lacks the actions "+strings.Join(lacking, ", "),
			fmt.Sprintf("db.grantRolesToUser(%q, [{role: \"readWrite\", db: %q}])", r.AuthInfo.AuthenticatedUsers[0].User, c.db.Name()))
	}
	if !c.indexed() {
		add(false, "it is a time series, which is searched but not changed", "delete a subject's measurements by hand, by their metaField")
	}
	if c.Options.PreImages.Enabled {
		add(false, "its change streams keep a copy of each deleted document", "list config.system.preimages under `retained`, or turn changeStreamPreAndPostImages off")
	}
	return findings
}
