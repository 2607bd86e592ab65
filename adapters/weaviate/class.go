package weaviate

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/weaviate/weaviate/entities/models"
	"golang.org/x/mod/semver"

	"unrecall/adapters"
)

// These are Weaviate's own rules for names. A name that matches them is safe in a URL and in GraphQL.
var (
	identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	tenantName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
)

// className capitalizes a name as Weaviate does: an app that writes to mem0 has a class Mem0.
func className(name string) string {
	_, size := utf8.DecodeRuneInString(name)
	return strings.ToUpper(name[:size]) + name[size:]
}

// class is a class's schema. It is fetched for each call, since any write may add a property.
type class struct {
	*models.Class
	name     string
	tenanted bool
	types    map[string]string // the data type of each property, by name
}

// reference is our name for the type of every cross-reference. Weaviate's schema gives the target's class name instead.
const reference = "reference"

func newClass(schema *models.Class) *class {
	c := &class{Class: schema, name: schema.Class, types: map[string]string{}}
	c.tenanted = schema.MultiTenancyConfig != nil && schema.MultiTenancyConfig.Enabled
	for _, p := range schema.Properties {
		c.types[p.Name] = p.DataType[0]
		if p.DataType[0] == className(p.DataType[0]) {
			c.types[p.Name] = reference
		}
	}
	return c
}

// class returns a listed class, or nil if it is optional and does not exist.
func (s *Store) class(ctx context.Context, collection string) (*class, error) {
	listed, ok := s.list.Find(collection)
	if !ok || !identifier.MatchString(collection) {
		return nil, adapters.Faultf(adapters.Missing, nil, "the config does not list that class; add it to the collections")
	}
	if err := s.ready(ctx); err != nil {
		return nil, err
	}
	c, err := s.lookUp(ctx, collection)
	if c == nil && err == nil && !listed.Optional {
		return nil, adapters.Faultf(adapters.Missing, nil, "Weaviate has no class %s; correct its name in the config", className(collection))
	}
	return c, err
}

// ready fails while Weaviate is starting. At that time it serves the schema, but answers 404 for every object.
func (s *Store) ready(ctx context.Context) error {
	if err := s.call(ctx, http.MethodGet, "/.well-known/ready", nil, nil); !notFound(err) {
		return err
	}
	return nil
}

// lookUp returns the class of a name or an alias, or nil if there is none.
func (s *Store) lookUp(ctx context.Context, name string) (*class, error) {
	schema, err := s.schema.ClassGetter().WithClassName(className(name)).Do(ctx)
	if notFound(err) {
		// A 404 could come from a proxy or the wrong server, so confirm that the class is really missing.
		return nil, s.confirmMissing(ctx, className(name))
	}
	if err != nil {
		return nil, fault(err)
	}
	if schema.Class == "" {
		return nil, notWeaviate(nil)
	}
	return newClass(schema), nil
}

// confirmMissing fails unless the whole schema, too, lacks a class.
func (s *Store) confirmMissing(ctx context.Context, name string) error {
	if err := s.identify(ctx); err != nil {
		return err
	}
	dump, err := s.schema.Getter().Do(ctx)
	if err == nil && slices.ContainsFunc(dump.Classes, func(c *models.Class) bool { return c.Class == name }) {
		return errFalselyMissing
	}
	return fault(err)
}

var errFalselyMissing = adapters.Faultf(adapters.Failed, nil, `Weaviate answered "not found" for a class or a tenant that it lists; check any proxy before it, and that all its nodes are up`)

// These are the oldest supported versions. 1.21 can delete by a list of UUIDs, and 1.28 can look up a single tenant.
const (
	leastVersion    = "1.21"
	leastForTenants = "1.28"
)

// identify fails unless the server is a Weaviate, and ready.
func (s *Store) identify(ctx context.Context) error { return s.require(ctx, leastVersion) }

func (s *Store) require(ctx context.Context, least string) error {
	var meta struct{ Version string }
	err := s.call(ctx, http.MethodGet, "/meta", nil, &meta)
	if notFound(err) || err == nil && meta.Version == "" {
		return notWeaviate(nil)
	}
	if err != nil {
		return err
	}
	if version := semver.MajorMinor("v" + meta.Version); version != "" && semver.Compare(version, "v"+least) < 0 {
		return adapters.Faultf(adapters.Unsupported, nil, "this Weaviate is too old for these classes; use %s or later", least)
	}
	return s.ready(ctx)
}

// vectorizer returns the module that makes the named vector and its settings, or "" if the app
// supplies the vector.
func (c *class) vectorizer(vector string) (module string, settings map[string]any) {
	modules, _ := c.VectorConfig[vector].Vectorizer.(map[string]any)
	for name := range modules {
		module = name
	}
	if vector == "" {
		module = c.Vectorizer
		modules, _ = c.ModuleConfig.(map[string]any)
	}
	if module == "none" {
		return "", nil
	}
	settings, _ = modules[module].(map[string]any)
	return module, settings
}

// index returns the settings of the named vector's index.
func (c *class) index(vector string) map[string]any {
	config := c.VectorIndexConfig
	if vector != "" {
		config = c.VectorConfig[vector].VectorIndexConfig
	}
	settings, _ := config.(map[string]any)
	return settings
}

// address is where an object is. Addresses are ordered by tenant, then UUID.
type address struct{ Tenant, ID string }

func (c *class) key(p address) string {
	if c.tenanted {
		return adapters.JoinKey([]string{p.Tenant, p.ID})
	}
	return p.ID
}

// address undoes key. It reports false for a key that no object of the class can have.
func (c *class) address(key string) (address, bool) {
	p := address{ID: key}
	if c.tenanted {
		parts, err := adapters.SplitKey(key, 2)
		if err != nil || !tenantName.MatchString(parts[0]) {
			return p, false
		}
		p = address{parts[0], parts[1]}
	}
	id, err := uuid.Parse(p.ID)
	p.ID = id.String()
	return p, err == nil
}
