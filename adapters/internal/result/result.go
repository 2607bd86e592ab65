// Package result builds the results that all adapters return in the same way. It depends only on package adapters.
package result

import (
	"errors"
	"slices"
	"strings"

	"unrecall/adapters"
)

// Refused is the result for a change that cannot be made safely.
func Refused(reason string) adapters.Result {
	return adapters.Result{Outcome: adapters.Refused, Reason: reason}
}

// Busy is the result for a change that needs a lock which another client has.
func Busy(reason string) adapters.Result {
	return adapters.Result{Outcome: adapters.Busy, Reason: reason}
}

// Of is Done, or Refused if there is a reason.
func Of(reason string) adapters.Result {
	if reason != "" {
		return Refused(reason)
	}
	return adapters.Result{Outcome: adapters.Done}
}

// InOrder returns one result for each key, as Delete must. A key with no result is Absent. A repeated key is Done only
// the first time. InOrder modifies the map.
func InOrder[K comparable](keys []K, found map[K]adapters.Result) []adapters.Result {
	results := make([]adapters.Result, len(keys))
	for i, key := range keys {
		switch results[i] = found[key]; results[i].Outcome {
		case 0:
			results[i].Outcome = adapters.Absent
		case adapters.Done:
			delete(found, key)
		default:
		}
	}
	return results
}

// Blocking turns a fault of one of these codes into a problem that doctor reports for a collection.
func Blocking(collection string, err error, codes ...adapters.Code) (adapters.Finding, bool) {
	fault, ok := errors.AsType[*adapters.Fault](err)
	if !ok || !slices.Contains(codes, fault.Code) {
		return adapters.Finding{}, false
	}
	problem, fix, _ := strings.Cut(fault.Hint, "; ")
	return adapters.Finding{Collection: collection, Blocks: true, Problem: problem, Fix: fix}, true
}
