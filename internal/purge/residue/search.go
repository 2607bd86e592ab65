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
	// Form, if set, makes Below also find vectors in that form, whose numbers have Width bytes. It takes several times as long.
	Form  Form
	Width int
	// Controls are further searches, each of which Below drops once it has found anything. A common sentence is slow to confirm a million times.
	Controls []*Search
	hit      atomic.Bool
	// filter has a bit for the leading bits of each tag, so that most windows cost one multiplication and one lookup.
	filter []uint64
	shift  int
	// places are sorted, and each is a tag, its offset in a sample and that sample's length.
	places  []uint64
	digests map[uint64]bool
}

// NewSearch returns a search for these samples.
func (s Sampler) NewSearch(samples []Sample) *Search {
	const bitsPerTag, mostBits = 9, 27 // as powers of two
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

// In visits the digest of each sample that is in data, as often as it is there.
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

// next returns the first place, from at on, whose window passes the filter. It calls nothing, so that its loop stays in registers.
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
	// Files holds, by their paths, the digests of the samples in each file that has any.
	Files map[string]map[uint64]bool
	// Read and Bytes count what was read, and Unreadable the files and directories that could not be.
	Read, Unreadable int
	Bytes            int64
}

// Below reads every file below a directory, or the one file at that path. It follows links, since a log or a tablespace is often one.
// It tells progress of each file.
func (s *Search) Below(ctx context.Context, root string, progress func(files int)) (Found, error) {
	const mostReaders, chunk = 4, 256 << 10 // which stays in the processor's cache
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
			resolved, _ := filepath.EvalSymlinks(path) // if it has just gone, so will ReadDir find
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
		for first := 0; s.Form != nil && first < min(s.Width, len(data)); first++ { // a number may start at any byte
			converted = s.Form(converted[:0], data[first:])
			look(converted)
		}
		size, kept = size+int64(n), copy(buffer, data[max(0, len(data)-5*longest):]) // a sample may lie across two reads
	}
	return digests, size, nil
}
