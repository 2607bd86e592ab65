package adaptertest

import (
	"errors"
	"net"
	"strings"
	"sync"
	"testing"

	"unrecall/adapters"
)

// calls tries every method that takes a collection, with a key that is well formed for the store.
func calls(t *testing.T, h Harness, store adapters.Store, collection, key string) map[string]func() error {
	ctx := t.Context()
	all := map[string]func() error{
		"Scan": func() error {
			return store.Scan(ctx, collection, adapters.Scan{Owners: []string{"Varnhagen"}, Visit: func(*adapters.Record) error { return nil }})
		},
		"Read": func() error {
			_, err := store.Read(ctx, collection, []string{key})
			return err
		},
		"Delete": func() error {
			_, err := store.Delete(ctx, collection, []string{key}, accept)
			return err
		},
	}
	if h.has(Rewrite) {
		all["Rewrite"] = func() error {
			_, err := store.Rewrite(ctx, collection, key, accept, setText("Varnhagen"))
			return err
		}
	}
	return all
}

func safeFault(t *testing.T, call string, err error, code adapters.Code, secrets ...string) {
	t.Helper()
	fault, ok := errors.AsType[*adapters.Fault](err)
	if !ok || fault.Code != code || fault.Hint == "" {
		t.Errorf("%s gave %#v, want a fault of code %q with a hint", call, err, code)
		return
	}
	for _, secret := range secrets {
		if strings.Contains(err.Error(), secret) {
			t.Errorf("%s quotes %q: %v", call, secret, err)
		}
	}
}

func missingCollection(t *testing.T, h Harness) {
	x := start(t, h)
	store, collection := h.Missing(t, false)
	closeAfter(t, store)
	for name, call := range calls(t, h, store, collection, x.bystander) {
		safeFault(t, name, call(), adapters.Missing, x.bystander, "Varnhagen")
	}
	x.intact()
}

func optionalCollection(t *testing.T, h Harness) {
	x := start(t, h)
	store, collection := h.Missing(t, true)
	closeAfter(t, store)
	none := &trial{Fixture: Fixture{Store: store, Collection: collection}, t: t, h: h}
	for _, r := range none.split(4) {
		none.complete(none.scan(adapters.Scan{Range: r}))
	}
	if n := len(none.read(x.bystander)); n != 0 {
		t.Errorf("Read gave %d records", n)
	}
	none.delete([]string{x.bystander}, accept, adapters.Absent)
	if h.has(Rewrite) {
		none.rewrite(x.bystander, accept, setText("new"), adapters.Absent)
	}
	x.intact()
}

func storeDown(t *testing.T, h Harness) {
	const password = "hunter2hunter2"
	x := start(t, h)
	store, collection := h.Down(t, hangUp(t), password)
	closeAfter(t, store)
	all := calls(t, h, store, collection, x.bystander)
	if h.has(Catalog) {
		all["Catalog"] = func() error {
			_, err := store.Catalog(t.Context())
			return err
		}
	}
	// The calls run in parallel, because some drivers retry for a while.
	var group sync.WaitGroup
	for name, call := range all {
		group.Go(func() { safeFault(t, name, call(), adapters.Unreachable, x.bystander, "Varnhagen", password) })
	}
	group.Wait()
	x.intact()
}

// hangUp listens and drops every caller. A port that was merely closed could be taken by another test.
func hangUp(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}
