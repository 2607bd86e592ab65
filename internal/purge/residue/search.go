package residue

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sourcegraph/conc/pool"
)

// Search looks for many samples at once. It is safe for concurrent use.
type Search struct {
	Sampler
	// Form, if set, makes Below also find vectors that are stored in that form, with Width bytes
	// for each number. The search then takes several times as long.
	Form  Form
	Width int
	// Controls are searches for live records. Below stops each one at its first hit, because
	// confirming a common sentence a million times would be slow.
	Controls []*Search
	hit      atomic.Bool
	// filter is a bit set, indexed by the leading bits of each tag. It rejects most windows at the
	// cost of one multiplication and one lookup.
	filter []uint64
	shift  int
	// places is sorted. Each element packs a tag, its offset in a sample, and that sample's length.
	places  []uint64
	digests map[uint64]bool
}

// NewSearch returns a search for these samples.
func (s Sampler) NewSearch(samples []Sample) *Search {
	const bitsPerTag, mostBits = 9, 27 // both are exponents: 2^9 filter bits for each tag, and at most 2^27
	size := min(bits.Len(uint(len(samples)*stride))+bitsPerTag, mostBits)
	search := &Search{Sampler: s, filter: make([]uint64, 1<<(size-6)), shift: 32 - size, digests: map[uint64]bool{}}
	for _, sample := range samples {
		search.digests[sample.Digest] = true
		for offset, tag := range sample.Tags {
			search.filter[tag>>search.shift/64] |= 1 << (tag >> search.shift % 64)
			search.places = append(search.places, uint64(tag)<<32|uint64(offset)<<8|uint64(sample.Length))
		}
	}
	slices.Sort(search.places)
	search.places = slices.Compact(search.places)
	return search
}

// In calls visit with a sample's digest for each occurrence of that sample in data.
func (s *Search) In(data []byte, visit func(digest uint64)) {
	for at := s.next(data, 0); at+window <= len(data); at = s.next(data, at+stride) {
		tag := s.tag(data[at : at+window])
		for i, _ := slices.BinarySearch(s.places, uint64(tag)<<32); i < len(s.places) && uint32(s.places[i]>>32) == tag; i++ {
			start := at - int(uint8(s.places[i]>>8))
			if end := start + int(uint8(s.places[i])); start >= 0 && end <= len(data) && s.digests[s.sum(data[start:end])] {
				visit(s.sum(data[start:end]))
			}
		}
	}
}

// next returns the first position from at whose window passes the filter. This is the hot loop, so
// it makes only calls that are inlined.
func (s *Search) next(data []byte, at int) int {
	filter, shift, keys := s.filter, s.shift&31, Sampler{k0: s.k0, k1: s.k1}
	for ; at+window <= len(data); at += stride {
		if bit := keys.tag(data[at:at+window:at+window]) >> shift; filter[bit/64]&(1<<(bit%64)) != 0 {
			break
		}
	}
	return at
}

// Found is what the files below a directory hold.
type Found struct {
	// Files maps the path of each file that contains samples to the digests of those samples.
	Files map[string]map[uint64]bool
	// Read counts the files, and Bytes their size. Unreadable counts the files and directories that
	// could not be read.
	Read, Unreadable int
	Bytes            int64
}

// Below searches every file below a directory, or the single file at that path. It follows symbolic
// links, which stores often use for logs and tablespaces. It calls progress after each file.
func (s *Search) Below(ctx context.Context, root string, progress func(files int)) (Found, error) {
	const mostReaders, chunk = 4, 256 << 10 // a chunk of this size fits in the CPU's cache
	found := Found{Files: map[string]map[uint64]bool{}}
	if _, err := os.Stat(root); err != nil {
		return found, err
	}
	var mu sync.Mutex
	note := func(path string, digests map[uint64]bool, size int64, err error) {
		mu.Lock()
		defer mu.Unlock()
		if len(digests) > 0 {
			found.Files[path] = digests
		}
		if found.Read, found.Bytes = found.Read+1, found.Bytes+size; err != nil && !errors.Is(err, fs.ErrNotExist) { // the store may remove a file at any time
			found.Unreadable++
		}
		progress(1)
	}
	readers, buffers := pool.New().WithMaxGoroutines(min(runtime.GOMAXPROCS(0), mostReaders)), sync.Pool{New: func() any { return new([chunk]byte) }}
	visited := map[string]bool{}
	var walk func(path string)
	walk = func(path string) {
		switch info, err := os.Stat(path); {
		case err != nil:
			note(path, nil, 0, err)
		case ctx.Err() != nil:
		case info.Mode().IsRegular():
			readers.Go(func() {
				buffer := buffers.Get().(*[chunk]byte)
				defer buffers.Put(buffer)
				digests, size, err := s.file(ctx, path, buffer[:])
				note(path, digests, size, err)
			})
		case info.IsDir():
			resolved, _ := filepath.EvalSymlinks(path) // if this fails, ReadDir below reports the error
			if visited[resolved] {
				return
			}
			visited[resolved] = true
			entries, err := os.ReadDir(path)
			if err != nil {
				note(path, nil, 0, err)
			}
			for _, entry := range entries {
				walk(filepath.Join(path, entry.Name()))
			}
		}
	}
	walk(root)
	readers.Wait()
	return found, ctx.Err()
}

func (s *Search) file(ctx context.Context, path string, buffer []byte) (digests map[uint64]bool, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = file.Close() }()
	digests = map[uint64]bool{}
	look := func(data []byte) {
		s.In(data, func(digest uint64) { digests[digest] = true })
		for _, control := range s.Controls {
			if len(control.places) > 0 && !control.hit.Load() {
				control.In(data, func(digest uint64) {
					digests[digest] = true
					control.hit.Store(true)
				})
			}
		}
	}
	var converted []byte
	for kept := 0; ctx.Err() == nil; {
		n, err := file.Read(buffer[kept:])
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return digests, size, err
		}
		data := buffer[:kept+n]
		look(data)
		for first := 0; s.Form != nil && first < min(s.Width, len(data)); first++ { // try each offset, since a number may start at any byte
			converted = s.Form(converted[:0], data[first:])
			look(converted)
		}
		size, kept = size+int64(n), copy(buffer, data[max(0, len(data)-5*longest):]) // keep the end: a sample may span two reads
	}
	return digests, size, nil
}
