package engine

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/search/share"
)

// noteUntidy holds the collections that were changed and not yet tidied, so that a crash cannot skip the tidying.
const noteUntidy = "untidy/"

// untidy maps each changed collection to the names of its changed tables.
type untidy map[string][][]byte

// willChange notes the collections of these items, before any of them is changed.
func (o *open) willChange(ctx context.Context, destination string, items []*plan.Item) error {
	if _, ok := o.Stores.Get(destination).(adapters.Tidier); !ok || len(items) == 0 {
		return nil
	}
	due := untidy{}
	if err := o.file.Note(ctx, noteUntidy+destination, &due); err != nil {
		return err
	}
	for _, it := range items {
		member, _, ok := adapters.SplitMemberKey(it.Facts.Key)
		if !ok || !strings.Contains(it.Collection, "*") {
			member = it.Collection
		}
		due[it.Collection] = append(due[it.Collection], []byte(member))
	}
	for name, members := range due {
		slices.SortFunc(members, bytes.Compare)
		due[name] = slices.CompactFunc(members, bytes.Equal)
	}
	return o.file.SetNote(ctx, noteUntidy+destination, due)
}

// tidy makes a destination refresh the data that it keeps beside its records, such as statistics. It returns a receipt
// exception (a caveat) for what cannot be refreshed. The caller must not hold one of the destination's slots.
func (o *open) tidy(ctx context.Context, destination string) (left []erasure.Exception, err error) {
	tidier, ok := o.Stores.Get(destination).(adapters.Tidier)
	if !ok {
		return nil, nil
	}
	due := untidy{}
	if err := o.file.Note(ctx, noteUntidy+destination, &due); err != nil || len(due) == 0 {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(due)) {
		if o.Config.Collection(destination, name) == nil {
			continue
		}
		// Cases that changed the same tables share one refresh, if it starts after their changes.
		_, err := share.Once(ctx, &o.hub, o.file.ID, "tidying "+destination+"/"+name, func(ctx context.Context) (any, error) {
			return nil, o.withSlot(ctx, destination, func() error { return renew(ctx, tidier, name, due[name]) })
		}, due[name]...)
		if fault, ok := errors.AsType[*adapters.Fault](err); ok && fault.Code == adapters.Unsupported {
			left = o.addUnreached(left, destination, fault.Hint)
		} else if err != nil {
			return nil, err
		} else {
			delete(due, name)
		}
	}
	return left, o.file.SetNote(ctx, noteUntidy+destination, due)
}

func renew(ctx context.Context, tidier adapters.Tidier, collection string, changed [][]byte) error {
	some, ok := tidier.(adapters.MemberTidier)
	if !ok {
		return tidier.Tidy(ctx, collection)
	}
	var members []string
	for _, member := range changed {
		members = append(members, string(member))
	}
	return some.TidyMembers(ctx, collection, members)
}

// addUnreached adds an exception to the receipt, with the store's reason. It uses a general text if the reason names a
// customer, or if there are already many.
func (o *open) addUnreached(all []erasure.Exception, destination, why string) []erasure.Exception {
	const most = 25
	if len(all) >= most || o.personalAmong(o.directory.get(), why) {
		why = "a further index or replica could not be checked; starter doctor names it"
	}
	e := erasure.Exception{Kind: erasure.Unreached, Destination: destination, Text: destination + ": " + why + "."}
	if slices.Contains(all, e) {
		return all
	}
	return append(all, e)
}
