package neo4j

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"unrecall/adapters"
)

// Examine looks for labels and types with no records, a read-only database, constraints and missing rights.
func (s *Store) Examine(ctx context.Context) ([]adapters.Finding, error) {
	var findings []adapters.Finding
	for _, check := range []func(context.Context) ([]adapters.Finding, error){s.unused, s.readOnly, s.constraints, s.denials} {
		found, err := check(ctx)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}

// unused warns about each listed label or type that has no records, because its name may be misspelled.
func (s *Store) unused(ctx context.Context) (findings []adapters.Finding, err error) {
	for _, c := range s.collections {
		if c.all || c.Optional {
			continue
		}
		match := "MATCH " + pattern(c.Edges, ":"+quote(c.Name))
		if c.own != "" {
			match = c.match()
		}
		err := s.stream(ctx, "RETURN EXISTS { "+match+" }", c.args(nil), func(row []any) error {
			if row[0] == false {
				findings = append(findings, adapters.Finding{
					Collection: c.Name,
					Problem:    "nothing in the graph has this label or type, so it is searched as empty",
					Fix:        "check its spelling and case, and the name of the database",
				})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return findings, nil
}

func (s *Store) readOnly(ctx context.Context) (findings []adapters.Finding, err error) {
	query := "SHOW DATABASES YIELD name, access, home WHERE access = 'read-only' AND (name = toLower($name) OR home AND $name = '') RETURN DISTINCT name"
	err = s.stream(ctx, query, params{"name": s.database}, func(row []any) error {
		findings = append(findings, adapters.Finding{
			Blocks:  true,
			Problem: "the database is read-only",
			Fix:     fmt.Sprintf("ALTER DATABASE %s SET ACCESS READ WRITE", quote(row[0].(string))),
		})
		return nil
	})
	return findings, err
}

func (s *Store) constraints(ctx context.Context) (findings []adapters.Finding, err error) {
	query := "SHOW CONSTRAINTS YIELD name, entityType, labelsOrTypes, properties"
	err = s.stream(ctx, query, nil, func(row []any) error {
		edges, on := row[1] == "RELATIONSHIP", texts(row[2])
		i := slices.IndexFunc(s.collections, func(c *collection) bool {
			return c.Edges == edges && (slices.Contains(on, c.Name) || c.member(on) != "")
		})
		if i < 0 {
			i = slices.IndexFunc(s.collections, func(c *collection) bool { return c.Edges == edges && c.all })
		}
		if i >= 0 {
			findings = append(findings, adapters.Finding{
				Collection: s.collections[i].Name,
				Problem:    fmt.Sprintf("the constraint %s may refuse a rewrite of %s", row[0], strings.Join(texts(row[3]), ", ")),
				Fix:        "where it does, decide to delete the record",
			})
		}
		return nil
	})
	if strings.HasSuffix(status(err), ".Forbidden") {
		return nil, nil // skip this check, since erasing does not need the right to see constraints
	}
	return findings, err
}

// denials checks the user's privileges, which exist only in the Enterprise edition. There, a query silently skips
// whatever the user may not see.
func (s *Store) denials(ctx context.Context) ([]adapters.Finding, error) {
	enterprise := false
	err := s.stream(ctx, "CALL dbms.components() YIELD edition", nil, func(row []any) error {
		enterprise = enterprise || row[0] == "enterprise"
		return nil
	})
	if err != nil || !enterprise {
		return nil, err
	}
	var privileges []string
	err = s.stream(ctx, "SHOW USER PRIVILEGES AS COMMANDS", nil, func(row []any) error {
		privileges = append(privileges, row[0].(string))
		return nil
	})
	return judgePrivileges(privileges), err
}

func judgePrivileges(commands []string) (findings []adapters.Finding) {
	granted := func(prefixes ...string) bool {
		return slices.ContainsFunc(commands, func(command string) bool {
			return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(command, "GRANT "+p) })
		})
	}
	for _, command := range commands {
		if strings.HasPrefix(command, "DENY ") && strings.Contains(command, " GRAPH ") {
			findings = append(findings, adapters.Finding{
				Problem: "the user is denied part of a graph; what it cannot see is neither found nor reported",
				Fix:     "see SHOW USER PRIVILEGES, and connect as a user with no DENY on this graph",
			})
			break
		}
	}
	if !granted("WRITE", "ALL GRAPH") {
		findings = append(findings, adapters.Finding{
			Blocks:  true,
			Problem: "the user may not write",
			Fix:     "GRANT MATCH {*} ON HOME GRAPH TO role; GRANT WRITE ON HOME GRAPH TO role; GRANT CREATE NEW PROPERTY NAME ON HOME DATABASE TO role",
		})
	}
	return findings
}
