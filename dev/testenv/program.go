package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
)

// Program lets a command that is no test, such as the bench, start a server with this package's functions.
// It has only the methods of testing.TB that those call. The zero value is ready to use.
type Program struct {
	testing.TB
	cleanups []func()
}

// fatal is the panic by which Fatal ends the work that Do runs.
type fatal string

// Do runs work that takes the Program for its testing.TB, and returns what would have ended a test.
func (p *Program) Do(work func()) (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case fatal:
			err = errors.New(string(reason))
		default:
			panic(reason)
		}
	}()
	work()
	return nil
}

// Close stops the servers, and removes their files.
func (p *Program) Close() (err error) {
	for _, cleanup := range slices.Backward(p.cleanups) {
		err = errors.Join(err, p.Do(cleanup))
	}
	p.cleanups = nil
	return err
}

// Helper does nothing.
func (*Program) Helper() {}

// Context is never cancelled: Close ends the servers.
func (*Program) Context() context.Context { return context.Background() }

// Cleanup adds a step to Close.
func (p *Program) Cleanup(step func()) { p.cleanups = append(p.cleanups, step) }

// Fatal ends the work that Do runs.
func (*Program) Fatal(args ...any) { panic(fatal(fmt.Sprint(args...))) }

// Fatalf is Fatal with a format.
func (p *Program) Fatalf(format string, args ...any) { p.Fatal(fmt.Sprintf(format, args...)) }

// TempDir makes a directory that Close removes.
func (p *Program) TempDir() string {
	dir, err := os.MkdirTemp("", "unrecall")
	Must(p, err)
	p.Cleanup(func() { Must(p, os.RemoveAll(dir)) })
	return dir
}
