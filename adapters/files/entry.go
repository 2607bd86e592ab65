package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"unrecall/adapters"
	"unrecall/adapters/internal/content"
	"unrecall/adapters/internal/result"
)

// entry is a local file, link or device, or a directory with no file below it.
type entry struct {
	in   directory
	path string
	// info describes the entry itself. For a link, it does not describe the link's target.
	info fs.FileInfo
}

var errReplaced = errors.New("the file was replaced")

func (e *entry) name() string { return e.path }
func (e *entry) isLink() bool { return e.info.Mode()&fs.ModeSymlink != 0 }

func stamp(info fs.FileInfo) string {
	return fmt.Sprint(info.Mode().Type(), info.Size(), info.ModTime().UnixNano())
}

func (e *entry) fields(context.Context) ([]adapters.Field, bool, error) {
	if e.info.IsDir() {
		return nil, true, nil
	}
	root, err := e.in.open()
	if err != nil {
		return nil, false, err
	}
	defer root.Close()
	// Stat the file again, because the listing may be minutes old.
	info, err := root.Lstat(e.path)
	if err != nil {
		return nil, false, unlessGone(err)
	}
	if e.info = info; !info.Mode().IsRegular() {
		return []adapters.Field{adapters.Unread(adapters.FieldValue, stamp(info))}, true, nil
	}
	value, err := content.Field(info.Size(), stamp(info), e.open)
	return []adapters.Field{value}, err == nil, unlessGone(err)
}

func unlessGone(err error) error {
	if isGone(err) {
		return nil
	}
	return localFault(err)
}

func (e *entry) open() (io.ReadCloser, error) {
	root, err := e.in.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	f, err := root.OpenFile(e.path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // without O_NONBLOCK, opening a pipe would hang
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !os.SameFile(info, e.info) {
		return nil, errors.Join(errReplaced, err, f.Close())
	}
	return f, nil
}

// ifUnchanged calls change only if the file is still the same as when it was read. A lock would not stop the app.
func (e *entry) ifUnchanged(root *os.Root, change func() error) (adapters.Result, error) {
	info, err := root.Lstat(e.path)
	if err == nil && (!os.SameFile(info, e.info) || stamp(info) != stamp(e.info)) {
		return adapters.Result{Outcome: adapters.Changed}, nil
	}
	if err == nil {
		err = change()
	}
	switch {
	case isGone(err):
		return adapters.Result{Outcome: adapters.Absent}, nil
	case errors.Is(err, fs.ErrExist): // the app has put a file in the directory, which was empty, so report a change
		return adapters.Result{Outcome: adapters.Changed}, nil
	case err != nil:
		return adapters.Result{}, localFault(err)
	}
	return adapters.Result{Outcome: adapters.Done}, nil
}

func (e *entry) remove(context.Context) (adapters.Result, error) {
	if !e.info.IsDir() && !e.info.Mode().IsRegular() {
		return result.Refused("it is a symbolic link or a device, and what it leads to would stay; erase that by hand, and remove the link"), nil
	}
	root, err := e.in.open()
	if err != nil {
		return adapters.Result{}, err
	}
	defer root.Close()
	return e.ifUnchanged(root, func() error {
		if e.info.IsDir() {
			return e.in.removeEmpty(root, e.path)
		}
		if err := root.Remove(e.draft()); err != nil && !isGone(err) {
			return err
		}
		return root.Remove(e.path)
	})
}

// removeEmpty removes a tree of empty directories. It returns fs.ErrExist if it finds a file, and never removes one.
func (d directory) removeEmpty(root *os.Root, dir string) error {
	entries, err := d.entries(root, dir)
	if slices.ContainsFunc(entries, func(e *entry) bool { return !e.info.IsDir() }) {
		return fs.ErrExist
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		err = d.removeEmpty(root, entries[i].path)
	}
	if err != nil {
		return err
	}
	return root.Remove(strings.TrimSuffix(dir, "/"))
}

// draft returns the temporary path for a rewrite. The path is always the same, so a retry removes a draft left by a
// crash.
func (e *entry) draft() string {
	return path.Join(path.Dir(e.path), fmt.Sprintf(".unrecall-%.8x", sha256.Sum256([]byte(e.path))))
}

func (e *entry) replace(_ context.Context, content []byte) (adapters.Result, error) {
	root, err := e.in.open()
	if err != nil {
		return adapters.Result{}, err
	}
	defer root.Close()
	_ = root.Remove(e.draft()) // if an old draft cannot be removed, OpenFile fails
	f, err := root.OpenFile(e.draft(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return adapters.Result{}, localFault(err)
	}
	defer func() { _ = root.Remove(e.draft()) }()
	_, err = f.Write(content)
	if err = errors.Join(err, copyOwner(f, e.info), f.Chmod(e.info.Mode().Perm()), f.Sync(), f.Close()); err != nil {
		return adapters.Result{}, localFault(err)
	}
	return e.ifUnchanged(root, func() error { return root.Rename(e.draft(), e.path) })
}
