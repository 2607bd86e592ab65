package engine_test

import (
	"testing"

	"unrecall/internal/erasure"
)

func TestAHoldBindsUnderItsCollectionsNewName(t *testing.T) {
	r := newRig(t, tables("notes id user_id text", "memos id user_id text", "drafts id user_id text"), "name: notes, owner: user_id")
	const row = "id=1|user_id=u_1001|text=Tobin Marsh owes me money."
	r.put("notes", row)
	first := r.erase(ilsa, func(request *erasure.Request) { request.DryRun = true })
	r.hold(first, "notes", "1")
	_, err := r.file.Pool().Exec(ctx, "UPDATE items SET state = 'held'")
	r.must(err)

	r.put("memos", row)
	r.put("drafts", "id=1|user_id=u_1001|text=Another record with that key.")
	r.configure("exclude: [notes]", "name: memos, owner: user_id", "name: drafts, owner: user_id")
	r.erase(ilsa).is(erasure.ErasedWithExceptions, erasure.OnHold)
	r.holds("memos", row)
	r.holds("drafts")
}
