//go:build !unix

package files

import (
	"io/fs"
	"os"
)

// copyOwner does nothing outside Unix, where a new file inherits its permissions from its directory.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
