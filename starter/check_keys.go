package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"go.yaml.in/yaml/v4"

	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/receipt/audit"
)

// trust returns the keys that a signature is checked against. If --key is given, only those keys
// are trusted. Otherwise the keys come from UNRECALL_KEY and from the config.
func (o checkOptions) trust(a *app) (ring keyring.Ring, keys []audit.PublicKey, err error) {
	for _, given := range o.keys {
		text := []byte(given)
		if !strings.HasPrefix(given, "unrecall+") {
			// The error does not quote the argument, which may be the secret key, given by mistake.
			if text, err = readSmallFile(given); err != nil || len(bytes.Fields(text)) == 0 {
				return ring, nil, errors.New(`--key takes a public key, which starts with "unrecall+", or a file of them; ` + "`starter check --log` prints it")
			}
		}
		more, err := parsePublicKeys("--key", strings.Fields(string(text)))
		if err != nil {
			return ring, nil, err
		}
		keys = append(keys, more...)
	}
	if len(keys) > 0 {
		return ring, keys, nil
	}
	if os.Getenv("UNRECALL_KEY") != "" {
		if ring, err = keyring.FromEnv(os.Getenv); err != nil {
			return ring, nil, err
		}
	}
	keys, err = configuredPublicKeys(a.configPath)
	return ring, keys, err
}

// configuredPublicKeys reads only evidence.public_keys from the config file. It does not load the
// whole config, because an auditor has none of the stores' variables, and may have no config at
// all.
func configuredPublicKeys(named string) ([]audit.PublicKey, error) {
	path := config.Path(named)
	data, err := readSmallFile(path)
	if errors.Is(err, fs.ErrNotExist) && named == "" && os.Getenv("UNRECALL_CONFIG") == "" {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var file struct {
		Evidence map[string]any `yaml:"evidence"`
	}
	if yaml.Unmarshal(data, &file) != nil {
		return nil, fmt.Errorf("%s is not a valid config; `starter doctor` says why, or give the key with --key", path)
	}
	var texts []string
	for name, value := range file.Evidence {
		if name != "public_keys" { // reject a typo, which would otherwise look like a config without keys
			return nil, fmt.Errorf("%s: evidence has an unknown key; it takes only public_keys", path)
		}
		values, isList := value.([]any)
		if !isList && value != nil {
			values = []any{value}
		}
		for _, v := range values {
			texts = append(texts, os.ExpandEnv(fmt.Sprint(v)))
		}
	}
	return parsePublicKeys(path+": evidence.public_keys", texts)
}

func parsePublicKeys(from string, texts []string) ([]audit.PublicKey, error) {
	keys, err := audit.ParsePublicKeys(texts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	return keys, nil
}

func readSmallFile(path string) ([]byte, error) {
	const limit = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is over 1 MB, which is the limit", path)
	}
	return data, err
}
