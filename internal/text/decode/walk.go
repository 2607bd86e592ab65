// Package decode finds the text inside a stored value: JSON, escapes, base64, hex, MIME, markup,
// gzip, zlib, msgpack and pickle, nested in any order. It recognizes each by its shape, and does no I/O.
package decode

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"sync"
	"unicode/utf8"
)

// The limits of a walk. A value past one of them is unreadable.
const (
	MaxLayers   = 12       // encodings inside one another
	MaxNesting  = 256      // levels of one JSON or msgpack document
	MaxInflated = 32 << 20 // bytes decompressed from one value, in all
)

const (
	// maxDigest is the size of the longest common hash. Encoded noise that is longer is ciphertext.
	maxDigest = 64
	// minFragment is the shortest stretch of text in unknown binary that is unlikely to be chance.
	minFragment = 6
)

// Walk calls visit with each text inside value, and reports whether some part could not be read.
// A text is valid only during the call.
func Walk(value []byte, visit func(text []byte)) (unreadable bool) {
	w := walker{visit: func(text []byte, _ bool) { visit(text) }}
	w.value(value, 0)
	return w.unreadable
}

// Search is Walk for a caller that only asks whether something is there. It may leave out a string that a JSON
// document repeats, such as the name of a member. It also tells whether a text may have a run: twelve letters,
// digits, dashes or underscores in a row. A search for keys can pass over a text that has none.
func Search(value []byte, visit func(text []byte, run bool)) (unreadable bool) {
	w := walker{visit: visit, skipRepeats: true}
	w.value(value, 0)
	return w.unreadable
}

// Texts is Walk for a reader: it visits each text once, without the further readings that only a
// search needs, such as the one without markup.
func Texts(value []byte, visit func(text []byte)) {
	w := walker{visit: func(text []byte, _ bool) { visit(text) }, once: true}
	w.value(value, 0)
}

// Documents calls visit with each JSON document inside value, which is valid only during the call.
func Documents(value []byte, visit func(doc []byte)) {
	w := walker{visit: func([]byte, bool) {}, document: visit, once: true}
	w.value(value, 0)
}

type walker struct {
	visit       func(text []byte, run bool)
	document    func([]byte) // may be nil
	once        bool         // each text is visited in one reading only
	skipRepeats bool
	inflated    int
	unreadable  bool
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

func (w *walker) value(b []byte, layer int) {
	if !w.known(b, layer) {
		w.unreadable = true
		w.mail(b, layer)
		w.fragments(b, layer)
	}
}

// known reads b if it is text or in a known binary format.
func (w *walker) known(b []byte, layer int) bool {
	if len(b) == 0 {
		return true
	}
	if layer > MaxLayers {
		w.unreadable = true
		return true
	}
	if IsJSON(b) {
		w.json(b, layer)
		return true
	}
	if IsUUID(b) { // the commonest of keys
		w.visit(b, true)
		return true
	}
	traits := survey(b)
	switch {
	case b[len(b)-1] == stop && isPickle(b):
		w.pickle(b, layer)
	case isText(b, traits):
		w.unreadable = w.unreadable || overNested(b)
		w.text(b, traits, layer)
	case w.inflate(b, layer):
	case isMsgpack(b):
		w.msgpack(b, layer)
	default:
		return false
	}
	return true
}

func (w *walker) text(b []byte, traits trait, layer int) {
	if traits&escapeByte != 0 && w.escaped(b, layer) {
		return
	}
	w.visit(b, traits&longRun != 0)
	if traits&markByte != 0 {
		w.marked(b, layer)
	}
	if traits&longRun == 0 && (len(b) < minWhole || len(b) >= minRun || traits&otherByte != 0) {
		return
	}
	buf := scratch.Get().(*[]byte)
	eachRun(b, buf, func(run Run) bool {
		if w.known(run.Data, layer+1) {
			return true
		}
		if len(run.Data) > maxDigest/2 || bytes.IndexByte(run.Data, ' ') > 0 {
			w.fragments(run.Data, layer+1)
		}
		if run.End-run.Start == len(b) && run.looksEncrypted(b) {
			w.unreadable = true
		}
		return false
	})
	scratch.Put(buf)
}

// marked reads a text that may be mail or have markup.
func (w *walker) marked(b []byte, layer int) {
	for _, run := range wordRuns(b) {
		w.value(run.Data, layer+1)
	}
	if w.once {
		return
	}
	if bare, ok := Bare(View{Text: b}); ok {
		w.visit(bare.Text, true)
	}
	w.mail(b, layer)
}

// payload reads a string or the bytes of a binary format.
func (w *walker) payload(b []byte, layer int) {
	if len(b) > maxOpaque {
		w.value(b, layer)
	} else {
		w.known(b, layer)
	}
}

// escaped reads what b's escapes stand for, if it has any. The escaped spelling itself is not
// visited, since cus_42%5Fb would pass for cus_42.
func (w *walker) escaped(b []byte, layer int) bool {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	u := unescaper{out: (*buf)[:0]}
	u.run(b)
	*buf = u.out
	if !u.changed {
		return false
	}
	w.value(u.out, layer+1)
	if u.ambiguous {
		u = unescaper{out: u.out[:0], paths: true}
		u.run(b)
		*buf = u.out
		w.visit(u.out, true)
	}
	return true
}

// inflate reads b if it is gzip or zlib. What comes before a fault or the limit is still read.
func (w *walker) inflate(b []byte, layer int) bool {
	var r io.Reader
	var err error
	switch {
	case len(b) < 8:
		return false
	case b[0] == 0x1f && b[1] == 0x8b:
		r, err = gzip.NewReader(bytes.NewReader(b))
	case b[0] == 0x78 && (0x7800+int(b[1]))%31 == 0:
		r, err = zlib.NewReader(bytes.NewReader(b))
	default:
		return false
	}
	if err != nil {
		return false
	}
	data, err := io.ReadAll(io.LimitReader(r, int64(MaxInflated-w.inflated)+1))
	w.inflated += len(data)
	if w.inflated > MaxInflated {
		w.unreadable = true
		return true
	}
	w.value(data, layer+1)
	return err == nil
}

// fragments visits the stretches of text in unknown binary, such as a protobuf, so
// that a name in plain sight is found even though the value as a whole is unreadable.
func (w *walker) fragments(b []byte, layer int) {
	if text, ok := western(b); ok {
		w.known(text, layer+1)
		return
	}
	start := 0
	for i := 0; i <= len(b); {
		r, size := utf8.DecodeRune(b[i:])
		if r == utf8.RuneError || r < utf8.RuneSelf && byteTraits[r]&controlByte != 0 {
			if i-start >= minFragment {
				w.known(b[start:i], layer+1)
			}
			size = max(size, 1)
			start = i + size
		}
		i += size
	}
}
