package receipt_test

import (
	"encoding/json"
	"testing"

	"unrecall/internal/erasure"
	"unrecall/internal/receipt"
)

func TestOnlyAWholeAndCleanRunIsPlainlyErased(t *testing.T) {
	const exception = `, "exceptions": [{"kind": "unreadable"}]`
	for _, c := range []struct {
		stopped           erasure.State
		destination, rest string
		want              erasure.State
	}{
		{erasure.Erased, `"state": "verified", "found": 5, "deleted": 1, "rewritten": 1, "kept": 1, "held": 1, "absent": 1`, "", erasure.Erased},
		{erasure.Erased, `"state": "verified", "found": 3, "deleted": 2`, "", erasure.Incomplete},
		{erasure.Erased, `"state": "verified", "found": 1, "deleted": 1`, exception, erasure.ErasedWithExceptions},
		{erasure.Erased, `"state": "verified"`, "", erasure.NothingFound},
		{erasure.Erased, `"state": "verified"`, exception, erasure.NothingFound},
		{erasure.Erased, `"state": "verified"`, `, "earlier": [{"deleted": 2}]`, erasure.Erased},
		{erasure.Erased, `"state": "inconclusive"`, "", erasure.Incomplete},
		{erasure.Erased, `"state": "skipped"`, "", erasure.Incomplete},
		{erasure.Erased, `"state": "pending"`, "", erasure.Incomplete},
		{erasure.Planned, `"state": "pending", "found": 3`, "", erasure.Planned},
		{erasure.Planned, `"state": "skipped"`, "", erasure.Incomplete},
		{erasure.Cancelled, `"state": "verified"`, "", erasure.Cancelled},
	} {
		r := erasure.Receipt{State: c.stopped}
		if err := json.Unmarshal([]byte(`{"destinations": [{"name": "app", `+c.destination+`}]`+c.rest+`}`), &r); err != nil {
			t.Fatal(err)
		}
		if got, why := receipt.Final(&r); got != c.want || got == erasure.Incomplete && why == "" {
			t.Errorf("%s with %s%s: got %s (%s), want %s", c.stopped, c.destination, c.rest, got, why, c.want)
		}
	}
}
