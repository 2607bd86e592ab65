// Package keyring reads UNRECALL_KEY, and provides the encryption ("sealing") and keyed digests
// that are based on it. It depends on no other package of Unrecall.
package keyring

import (
	"bufio"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"slices"
	"strings"
	"sync"

	"github.com/dchest/siphash"
)

// minSecret is the least length of UNRECALL_KEY, in characters.
const minSecret = 32

// ErrWrongKey means that something was sealed under a key that the ring does not hold.
var ErrWrongKey = errors.New("UNRECALL_KEY is not the key that sealed this casefile; " +
	"set the right one, or list the earlier one in UNRECALL_OLD_KEYS")

// Key is 32 secret bytes.
type Key []byte

// NewKey returns a random key.
func NewKey() Key {
	key := make(Key, 32)
	_, _ = rand.Read(key) // never fails
	return key
}

// Derive returns a subkey of k for one purpose. Each purpose gets a different subkey.
func (k Key) Derive(purpose string) Key {
	derived, err := hkdf.Key(sha256.New, k, nil, "unrecall "+purpose, 32)
	if err != nil {
		panic(err) // happens only if the requested length is too large
	}
	return derived
}

// Digest is HMAC-SHA-256 of the parts, cut to 128 bits.
func (k Key) Digest(parts ...string) Digest {
	d, _ := digesters.Get().(*digester)
	if d == nil || !hmac.Equal(d.key, k) {
		d = &digester{key: slices.Clone(k), mac: hmac.New(sha256.New, k)}
	}
	defer digesters.Put(d)
	d.mac.Reset()
	d.buf = d.buf[:0]
	for _, part := range parts {
		d.buf = append(binary.AppendUvarint(d.buf, uint64(len(part))), part...)
	}
	d.mac.Write(d.buf)
	clear(d.buf)
	d.buf = d.mac.Sum(d.buf[:0])
	return Digest(d.buf)
}

// digesters pools HMAC states. A recheck takes a digest of every record's key, and creating an HMAC
// costs three times as much as using it.
var digesters sync.Pool

type digester struct {
	key Key
	mac hash.Hash
	buf []byte
}

// DigestJoined returns the same as Digest(a+"\x00"+b, ..., last), with one part for each pair {a,
// b}. It does not copy the strings, which may be long.
func (k Key) DigestJoined(pairs [][2]string, last string) Digest {
	mac := hmac.New(sha256.New, k)
	w := bufio.NewWriterSize(mac, 512)
	write := func(size int, texts ...string) {
		_, _ = w.Write(binary.AppendUvarint(w.AvailableBuffer(), uint64(size))) // writing to a hash cannot fail
		for _, text := range texts {
			_, _ = w.WriteString(text)
		}
	}
	for _, p := range pairs {
		write(len(p[0])+1+len(p[1]), p[0], "\x00", p[1])
	}
	write(len(last), last)
	_ = w.Flush()
	return Digest(mac.Sum(nil))
}

// Digest is a keyed digest.
type Digest [16]byte

// Quick returns a fast keyed digest function (SipHash-2-4, 128 bits). It is cheap enough to apply
// to every sequence of words in a store.
func (k Key) Quick() func([]byte) Digest {
	key := k.Derive("quick")
	k0, k1 := binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[8:])
	return func(text []byte) (d Digest) {
		low, high := siphash.Hash128(k0, k1, text)
		binary.LittleEndian.PutUint64(d[:], low)
		binary.LittleEndian.PutUint64(d[8:], high)
		return d
	}
}

// Sealer returns AES-256-GCM under the key. It chooses its own nonces: pass nil for them.
func (k Key) Sealer() cipher.AEAD {
	block, err := aes.NewCipher(k)
	if err != nil {
		panic(err) // only for a key that is not 32 bytes
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		panic(err)
	}
	return aead
}

// Ring holds the current key and the earlier keys that it replaced.
type Ring struct {
	Current Key
	Old     []Key
}

// FromEnv reads UNRECALL_KEY, and the comma-separated UNRECALL_OLD_KEYS.
func FromEnv(getenv func(string) string) (Ring, error) {
	secret := strings.TrimSpace(getenv("UNRECALL_KEY"))
	if len(secret) < minSecret {
		return Ring{}, fmt.Errorf("UNRECALL_KEY must be set to %d or more random characters; make one with: openssl rand -base64 32", minSecret)
	}
	ring := Ring{Current: Key(secret).Derive("root")}
	for old := range strings.SplitSeq(getenv("UNRECALL_OLD_KEYS"), ",") {
		if old = strings.TrimSpace(old); old != "" {
			ring.Old = append(ring.Old, Key(old).Derive("root"))
		}
	}
	return ring, nil
}

// Wrap encrypts a key with the current key. label says what the key is for, and Unwrap needs it
// too.
func (r Ring) Wrap(key Key, label string) []byte {
	return r.Current.Derive("wrap").Sealer().Seal(nil, nil, key, []byte(label))
}

// Unwrap decrypts what Wrap returned, trying the current key and then the earlier ones.
func (r Ring) Unwrap(wrapped []byte, label string) (Key, error) {
	for _, root := range append([]Key{r.Current}, r.Old...) {
		if key, err := root.Derive("wrap").Sealer().Open(nil, nil, wrapped, []byte(label)); err == nil {
			return key, nil
		}
	}
	return nil, ErrWrongKey
}
