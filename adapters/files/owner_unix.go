//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives a rewritten file the owner and group of the original, so that the app can still use it.
func copyOwner(to *os.File, from fs.FileInfo) error {
	owner := from.Sys().(*syscall.Stat_t)
	return to.Chown(int(owner.Uid), int(owner.Gid))
}
