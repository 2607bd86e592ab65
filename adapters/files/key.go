package files

import (
	"encoding/hex"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"unrecall/adapters"
)

// location is what a destination's URL names.
type location struct {
	// bucket is empty for a local directory.
	bucket string
	// root is the directory, or the prefix in the bucket. It ends in a slash, unless it is the whole bucket.
	root  string
	query url.Values
	// servedAt are other prefixes that the app writes in place of root, such as /uploads/. Each ends in a slash.
	servedAt []string
}

func parse(address string) (location, error) {
	u, err := url.Parse(address)
	var query url.Values
	if err == nil {
		query, err = url.ParseQuery(u.RawQuery)
	}
	var servedAt []string
	for _, prefix := range query[adapters.ServedAt] {
		servedAt = append(servedAt, strings.TrimSuffix(prefix, "/")+"/")
	}
	query.Del(adapters.ServedAt)
	switch {
	case err != nil, u.User != nil, u.Fragment != "":
	case u.Scheme == "file" && u.Host == "" && path.IsAbs(u.Path) && len(query) == 0:
		return location{root: strings.TrimSuffix(path.Clean(u.Path), "/") + "/", servedAt: servedAt}, nil
	case u.Scheme == "s3" && u.Host != "":
		root := query.Get("prefix")
		query.Del("prefix")
		if below := strings.Trim(u.Path, "/"); below != "" {
			root = below + "/" + root
		}
		if root != "" && !strings.HasSuffix(root, "/") {
			return location{}, adapters.Faultf(adapters.Unsupported, nil, "the url's prefix would take in its neighbours; end it with a slash")
		}
		return location{bucket: u.Host, root: root, query: query, servedAt: servedAt}, nil
	}
	return location{}, adapters.Faultf(adapters.Unsupported, nil, "the url is not valid; write it as file:///srv/uploads or s3://bucket?region=eu-west-1")
}

// keyOfPath returns the key of the file that an app means by a stored path, in the destination at that URL.
// The path may be absolute, a file:// or s3:// URL, or relative. It reports false if the path leads elsewhere.
func keyOfPath(address, stored string) (key string, inside bool) {
	at, err := parse(address)
	if err != nil {
		return "", false
	}
	stored = at.unserved(stored)
	if at.bucket != "" {
		key, inside = at.inBucket(stored)
	} else {
		key, inside = at.inDirectory(stored)
	}
	if !inside || key == "" {
		return "", false
	}
	return keyOf(key), true
}

// unserved removes the longest matching servedAt prefix from a path. For example, /uploads/a.pdf becomes a.pdf.
func (at location) unserved(stored string) string {
	if at.bucket == "" && strings.HasPrefix(stored, at.root) {
		return stored
	}
	rest := stored
	for _, prefix := range at.servedAt {
		if below, ok := strings.CutPrefix(stored, prefix); ok && len(below) < len(rest) {
			rest = below
		}
	}
	if rest != stored && strings.Contains(stored, "://") { // for a web address, cut off the query and decode the escapes
		rest, _, _ = strings.Cut(rest, "?")
		if plain, err := url.PathUnescape(rest); err == nil {
			return plain
		}
	}
	return rest
}

// inBucket returns a stored path relative to the root. It does not clean the path: in S3, a/../b and b are different
// objects.
func (at location) inBucket(stored string) (string, bool) {
	if strings.Contains(stored, "://") {
		return strings.CutPrefix(stored, "s3://"+at.bucket+"/"+at.root)
	}
	return strings.TrimPrefix(stored, at.root), !path.IsAbs(stored)
}

func (at location) inDirectory(stored string) (string, bool) {
	if strings.Contains(stored, "://") {
		u, err := url.Parse(stored)
		if err != nil || u.Scheme != "file" || u.Host != "" || u.RawQuery != "" || u.Fragment != "" {
			return "", false
		}
		stored = u.Path
	}
	if !path.IsAbs(stored) {
		stored = at.root + stored
	}
	return strings.CutPrefix(path.Clean(stored), at.root)
}

// keyOf returns a file's key. A name that is not UTF-8 becomes a zero byte and hex, because keys are stored as JSON.
func keyOf(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return "\x00" + hex.EncodeToString([]byte(name))
}

func nameOf(key string) string {
	if spelt, ok := strings.CutPrefix(key, "\x00"); ok {
		if name, err := hex.DecodeString(spelt); err == nil {
			return string(name)
		}
	}
	return key
}
