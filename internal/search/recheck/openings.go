package recheck

import (
	"encoding/binary"

	"unrecall/internal/keyring"
	"unrecall/internal/text/match"
)

// With only digests of whole terms, a recheck would have to hash every run of words in a store. So a case
// also stores each term's match.Opening, and the recheck skips the words that start no term.
//
// A stored opening has the size of a digest, and is derived from a keyed digest of the term's digest. Its
// first labelBytes identify the term, and its last four bytes are the encrypted opening. Without the key it
// looks random.
const (
	// OpeningRole is the role under which openings are stored among a case's terms.
	OpeningRole = "opening"
	labelBytes  = 12
)

// Openings returns what to store for these terms under OpeningRole.
func Openings(key keyring.Key, terms []match.Term) (stored []keyring.Digest) {
	digest := key.Quick()
	for _, term := range terms {
		if opening, ok := term.Opening(); ok {
			label, pad := labelOf(digest, digest([]byte(term.Canonical)))
			stored = append(stored, keyring.Digest(binary.LittleEndian.AppendUint32(label[:], pad^uint32(opening))))
		}
	}
	return stored
}

func labelOf(digest func([]byte) keyring.Digest, term keyring.Digest) (label [labelBytes]byte, pad uint32) {
	return cut(digest(append([]byte("\x00opening"), term[:]...)))
}

func cut(d keyring.Digest) (label [labelBytes]byte, rest uint32) {
	return [labelBytes]byte(d[:]), binary.LittleEndian.Uint32(d[labelBytes:])
}

// openingsOf returns the openings of all the terms. It returns nil if any term has none, as in a case from an
// earlier release.
func openingsOf(digest func([]byte) keyring.Digest, terms map[keyring.Digest][]Term) *match.Openings {
	stored := map[[labelBytes]byte]uint32{}
	for d, meanings := range terms {
		if label, encrypted := cut(d); meanings[0].Role == OpeningRole {
			stored[label] = encrypted
		}
	}
	openings := new(match.Openings)
	for d, meanings := range terms {
		if meanings[0].Role == OpeningRole {
			continue
		}
		label, pad := labelOf(digest, d)
		encrypted, ok := stored[label]
		if !ok || (encrypted^pad)>>match.OpeningBits != 0 {
			return nil
		}
		openings.Add(match.Opening(encrypted ^ pad))
	}
	return openings
}
