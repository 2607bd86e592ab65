package testenv

import (
	"context"
	"fmt"
	"slices"
	"testing"
)

// Main runs a package's tests after setUp, which may start a server for them all. Call it from TestMain.
func Main(m *testing.M, setUp func(testing.TB)) {
	t := &wholePackage{}
	defer func() {
		for _, cleanup := range slices.Backward(t.cleanups) {
			cleanup()
		}
	}()
	setUp(t)
	m.Run()
}

// wholePackage has the methods of a test that this package's helpers call. Its clean-ups run after the last test.
type wholePackage struct {
	testing.TB
	cleanups []func()
}

func (t *wholePackage) Helper()                           {}
func (t *wholePackage) Context() context.Context          { return context.Background() }
func (t *wholePackage) Cleanup(f func())                  { t.cleanups = append(t.cleanups, f) }
func (t *wholePackage) TempDir() string                   { return openDir(t) }
func (t *wholePackage) Fatal(args ...any)                 { panic(fmt.Sprint(args...)) }
func (t *wholePackage) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
