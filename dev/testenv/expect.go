package testenv

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Must ends the test on an error. It shows the cause too, which an adapter's fault leaves unsaid.
func Must(t testing.TB, err error) {
	t.Helper()
	if cause := errors.Unwrap(err); cause != nil {
		t.Fatalf("%v (%v)", err, cause)
	} else if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test if two values differ. Empty and nil are alike.
func Equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
