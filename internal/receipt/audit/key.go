package audit

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"unrecall/internal/keyring"
)

const keyName = "unrecall"

var errNoKey = errors.New("signing needs UNRECALL_KEY")

// PublicKey checks signatures, and is safe to publish. It is a verifier key of
// golang.org/x/mod/sumdb/note, on one line: unrecall+<8 hex digits>+<base64>.
type PublicKey string

// ParsePublicKeys parses public keys. Its error does not quote the text, which may be a secret
// given by mistake.
func ParsePublicKeys(texts []string) ([]PublicKey, error) {
	var keys []PublicKey
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if _, err := note.NewVerifier(text); err != nil {
			return nil, errors.New("not a public key; one starts with \"unrecall+\", and `starter check --log` prints it")
		}
		keys = append(keys, PublicKey(text))
	}
	return keys, nil
}

// Fingerprint is the SHA-256 of the key's line, for people to compare.
func (k PublicKey) Fingerprint() string {
	sum := sha256.Sum256([]byte(k))
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// PublicKeys returns the public keys of a ring, the current one first.
func PublicKeys(ring keyring.Ring) []PublicKey {
	var keys []PublicKey
	for _, s := range signers(ring) {
		keys = append(keys, s.public)
	}
	return keys
}

// signer implements note.Signer for a key derived from UNRECALL_KEY. Package note has no
// constructor that takes a seed.
type signer struct {
	note.Verifier
	public  PublicKey
	private ed25519.PrivateKey
}

func (s signer) Sign(message []byte) ([]byte, error) { return ed25519.Sign(s.private, message), nil }

func signers(ring keyring.Ring) []signer {
	var all []signer
	for _, root := range append([]keyring.Key{ring.Current}, ring.Old...) {
		if len(root) == 0 {
			continue // skip an empty key, from which anyone could compute the signing key
		}
		private := ed25519.NewKeyFromSeed(root.Derive("audit signature"))
		// Neither call can fail on a fixed name and a key of the right size.
		public, _ := note.NewEd25519VerifierKey(keyName, private.Public().(ed25519.PublicKey))
		verifier, _ := note.NewVerifier(public)
		if !slices.ContainsFunc(all, func(s signer) bool { return s.private.Equal(private) }) {
			all = append(all, signer{verifier, PublicKey(public), private})
		}
	}
	return all
}

// Sign returns the text, which must end in a newline, as a note signed with every key in Keys. The
// old keys sign too, so that during a key rotation someone with only the old key can verify it.
func (l *Log) Sign(text string) ([]byte, error) {
	if len(l.signers) == 0 {
		return nil, errNoKey
	}
	all := make([]note.Signer, len(l.signers))
	for i, s := range l.signers {
		all[i] = s
	}
	return note.Sign(&note.Note{Text: text}, all...)
}

// Keys returns the public keys that the log signs with, the current one first.
func (l *Log) Keys() []PublicKey { return slices.Clone(l.trusted[:len(l.signers)]) }

// Open verifies a signed note. It returns the note and the keys that signed it, and fails if none
// did.
func Open(signed []byte, keys []PublicKey) (*note.Note, []PublicKey, error) {
	var verifiers []note.Verifier
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	for _, key := range keys {
		verifier, err := note.NewVerifier(string(key))
		if err != nil {
			return nil, nil, fmt.Errorf("public key: %w", err)
		}
		verifiers = append(verifiers, verifier)
	}
	opened, err := note.Open(signed, note.VerifierList(verifiers...))
	if err != nil {
		return nil, nil, err
	}
	var by []PublicKey
	for _, sig := range opened.Sigs {
		by = append(by, keys[slices.IndexFunc(verifiers, func(v note.Verifier) bool {
			return v.Name() == sig.Name && v.KeyHash() == sig.Hash
		})])
	}
	return opened, by, nil
}
