package files

import (
	"net/url"
	"path/filepath"
	"strings"

	"unrecall/adapters"
)

// Driver describes the kind.
var Driver = adapters.Driver{
	Kind: "files", Open: adapters.Opener(Open), Shape: adapters.KeyPatterns, Layer: "file",
	Keys: []string{"user", "password", "tls"}, Database: identity, KeyOf: keyOfPath,
	Inputs:  []adapters.Input{{Key: "url", Flag: "files", Usage: "a `DIRECTORY` of uploads, or an s3:// URL", Clean: asURL}},
	Residue: "delete the app's other copies there; a file system may keep freed blocks, which only encrypting the disk makes safe",
}

func identity(address string) (string, error) {
	at, err := parse(address)
	return strings.Join([]string{at.query.Get("endpoint"), at.bucket, at.root}, " "), err
}

func asURL(given string) (string, error) {
	if strings.Contains(given, "://") {
		return given, nil
	}
	dir, err := filepath.Abs(given)
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(dir)}).String(), err
}
