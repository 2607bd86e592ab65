package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"unrecall/adapters"
)

// directory is a local tree of files. os.Root prevents any access outside it. gocloud's fileblob is not used, because
// it follows links, and its listings omit unreadable directories and files named *.attrs.
type directory string

func (directory) close() {}

func (d directory) open() (*os.Root, error) {
	root, err := os.OpenRoot(string(d))
	if isGone(err) {
		// Report a missing directory as an error. Otherwise a volume that is not mounted would look like a volume with no files.
		return nil, adapters.Faultf(adapters.Unreachable, err, "the directory is not there; check the url, and that every worker has it mounted")
	}
	return root, localFault(err)
}

// list visits the files, and also each directory that has no file anywhere below it, because the directory's name may
// contain a customer's id. A directory's name ends in a slash.
func (d directory) list(_ context.Context, prefix, after string, visit func(f file, inOrder bool) error) error {
	root, err := d.open()
	if err != nil {
		return err
	}
	defer root.Close()
	var walk func(dir string) error
	walk = func(dir string) error {
		entries, err := d.entries(root, dir)
		for _, e := range entries {
			if err != nil {
				break
			}
			below := strings.HasPrefix(e.path, prefix)
			if !below && !strings.HasPrefix(prefix, strings.TrimSuffix(e.path, "/")+"/") {
				continue
			}
			listed := e.path > after
			if listed && e.info.IsDir() {
				listed, err = d.holdsNoFile(root, e.path)
			}
			if listed && err == nil {
				err = visit(e, true)
			}
			if err == nil && e.info.IsDir() && (e.path > after || strings.HasPrefix(after, e.path)) {
				err = walk(e.path)
			}
		}
		return err
	}
	return walk("")
}

func (d directory) entries(root *os.Root, dir string) ([]*entry, error) {
	f, err := root.OpenFile(dir+".", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if isGone(err) {
		return nil, nil
	} else if err != nil {
		return nil, localFault(err)
	}
	defer func() { _ = f.Close() }()
	infos, err := f.Readdir(0)
	if err != nil && !isGone(err) {
		return nil, localFault(err)
	}
	entries := make([]*entry, len(infos))
	for i, info := range infos {
		if entries[i] = (&entry{in: d, path: dir + info.Name(), info: info}); info.IsDir() {
			entries[i].path += "/"
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return strings.Compare(a.path, b.path) })
	return entries, nil
}

func (d directory) holdsNoFile(root *os.Root, dir string) (bool, error) {
	entries, err := d.entries(root, dir)
	none := !slices.ContainsFunc(entries, func(e *entry) bool { return !e.info.IsDir() })
	for i := 0; i < len(entries) && none && err == nil; i++ {
		none, err = d.holdsNoFile(root, entries[i].path)
	}
	return none, err
}

// find returns the directory entry that list would return under exactly this name, or nil. It never follows ".." or a link.
func (d directory) find(_ context.Context, name string) (file, error) {
	root, err := d.open()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var info fs.FileInfo
	path := ""
	for part := range strings.SplitSeq(strings.TrimSuffix(name, "/"), "/") {
		if part == "" || part == "." || part == ".." || strings.Contains(part, "\x00") || info != nil && !info.IsDir() {
			return nil, nil
		}
		if info, err = root.Lstat(path + part); isGone(err) || errors.Is(err, syscall.ENAMETOOLONG) {
			return nil, nil
		} else if err != nil {
			return nil, localFault(err)
		}
		path += part + "/"
	}
	if info.IsDir() != strings.HasSuffix(name, "/") {
		return nil, nil
	}
	if info.IsDir() {
		if none, err := d.holdsNoFile(root, name); !none || err != nil {
			return nil, err
		}
	}
	return &entry{in: d, path: name, info: info}, nil
}

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// localFault turns a file system error into a fault without the path, since a path may name a customer.
func localFault(err error) error {
	if _, safe := errors.AsType[*adapters.Fault](err); safe || err == nil {
		return err
	}
	errno, known := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, fs.ErrPermission), errno == syscall.EROFS:
		return adapters.Faultf(adapters.Denied, err, "the worker may not read or change something in the directory; give its user the rights of the app's")
	case known:
		return adapters.Faultf(adapters.Failed, err, "the file system answered: %v", errno)
	}
	return adapters.Faultf(adapters.Failed, err, "the directory changed while it was being read; try again")
}
