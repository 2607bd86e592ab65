package weaviate

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/internal/result"
)

// Rewrite rereads an object and changes it in one request.
func (s *Store) Rewrite(ctx context.Context, collection, key string, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	outcome := adapters.Result{Outcome: adapters.Absent}
	c, err := s.class(ctx, collection)
	if err != nil {
		return adapters.Result{}, err
	}
	if c == nil {
		return outcome, nil
	}
	if at, ok := c.address(key); ok {
		err = s.inTenant(ctx, c, at.Tenant, func() (err error) {
			outcome, err = s.rewrite(ctx, c, at, guard, change)
			return err
		})
	}
	if err != nil {
		return adapters.Result{}, err
	}
	return outcome, nil
}

func (s *Store) rewrite(ctx context.Context, c *class, at address, guard adapters.Guard, change adapters.Change) (adapters.Result, error) {
	old, err := s.get(ctx, c, at, true)
	if err != nil || old == nil {
		return adapters.Result{Outcome: adapters.Absent}, err
	}
	b := builder{class: c}
	record := b.build(at.Tenant, old)
	var multi string
	record.Vectors, multi = old.vectors(c)
	if !guard(record) {
		return adapters.Result{Outcome: adapters.Changed}, nil
	}
	if multi != "" {
		return result.Refused("its vector " + multi + " is a multi-vector, which cannot be made again; delete the object instead"), nil
	}
	properties, refusal := c.newProperties(record, change)
	if refusal == "" {
		refusal = c.checkVectors(record, change, properties)
	}
	if refusal != "" {
		return result.Refused(refusal), nil
	}

	// PATCH is preferred, because it keeps what the app writes meanwhile. But on a PATCH the vectorizer still sees the
	// old value of a removed property, so removing one needs a PUT of the whole object.
	method, vectors := http.MethodPatch, change.Vectors
	auto := func(v adapters.Vector) bool { return v.Auto }
	if slices.ContainsFunc(record.Vectors, auto) && slices.Contains(slices.Collect(maps.Values(properties)), nil) {
		maps.Copy(old.Properties, properties)
		maps.DeleteFunc(old.Properties, func(_ string, value any) bool { return value == nil })
		method, properties = http.MethodPut, old.Properties
		vectors = append(slices.DeleteFunc(record.Vectors, auto), vectors...)
	}
	body := object{ID: at.ID, Class: c.name, Tenant: at.Tenant, Properties: properties, Vectors: map[string]json.RawMessage{}}
	for _, v := range vectors {
		if v.Name == "" {
			body.Vector = v.Values
		} else {
			body.Vectors[v.Name] = json.RawMessage(marshal(v.Values))
		}
	}
	err = s.call(ctx, method, c.path(at), body, nil)
	switch code, message := answer(err); {
	case code == http.StatusNotFound && message == "":
		return adapters.Result{Outcome: adapters.Absent}, nil
	case turnedDown.MatchString(message):
		return result.Refused("the vectorizer of " + c.name + " turns the new text down (HTTP " + turnedDown.FindStringSubmatch(message)[1] +
			"), perhaps for its length; word it differently, or delete the object"), nil
	case code == http.StatusUnprocessableEntity && strings.Contains(message, "invalid") && !strings.Contains(message, "not active"):
		return result.Refused("the schema of " + c.name + " does not allow the new values; delete the object instead"), nil
	}
	return adapters.Result{Outcome: adapters.Done}, err
}

// turnedDown matches the error for a text that the embedding model rejects. Retrying such a text would not help.
var turnedDown = regexp.MustCompile(`fail(?:ed)? with status:? (400|413|422)\b`)
