// Package decode finds the text inside a stored value: JSON, escapes, base64, hex, MIME, markup, gzip, zlib,
// msgpack and pickle, nested in any order. It recognizes each format from the bytes alone. It does no I/O,
// and depends on no other package of ours.
package decode

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"sync"
	"unicode/utf8"
)

// The limits of Walk. A value that exceeds one of them is reported as unreadable.
const (
	MaxLayers   = 12       // encodings inside one another
	MaxNesting  = 256      // levels of one JSON or msgpack document
	MaxInflated = 32 << 20 // total bytes decompressed from one value
)

const (
	// maxDigest is the size of the longest common hash. Random-looking data that is longer is treated as
	// ciphertext.
	maxDigest = 64
	// minFragment is the shortest text inside unknown binary data that is unlikely to occur by chance.
	minFragment = 6
)

// Walk calls visit with each text inside value, and reports whether some part could not be read.
// A text is valid only during the call.
func Walk(value []byte, visit func(text []byte)) (unreadable bool) {
	w := walker{visit: func(text []byte, _ bool) { visit(text) }}
	w.value(value, 0)
	return w.unreadable
}

// Search is like Walk, for a caller that only asks whether something is present. It may skip strings that
// repeat in a JSON document, such as member names. run is true if the text may have twelve letters, digits,
// dashes or underscores in a row. A search for long keys can skip the other texts.
func Search(value []byte, visit func(text []byte, run bool)) (unreadable bool) {
	w := walker{visit: visit, skipRepeats: true}
	w.value(value, 0)
	return w.unreadable
}

// Texts is like Walk, but visits each text only once. It skips the extra variants that only a search needs,
// such as the text without markup.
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
	once        bool         // visit each text once, without variants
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

// known walks b and returns true if b is text or a known binary format.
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
	if IsUUID(b) { // fast path for the most common kind of key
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

// marked walks the extra forms of a text that may be an e-mail or contain markup.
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

// payload walks a string or byte array from a binary format. A short one is never reported as unreadable.
func (w *walker) payload(b []byte, layer int) {
	if len(b) > maxOpaque {
		w.value(b, layer)
	} else {
		w.known(b, layer)
	}
}

// escaped walks the decoded form of b, and returns false if b has no escapes. The escaped form itself is not
// visited, because cus_42%5Fb (cus_42_b) would wrongly match cus_42.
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

// inflate walks b if it is gzip or zlib. If the data is damaged, the part before the damage is still walked.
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

// fragments visits the pieces of text inside unknown binary data, such as a protobuf. A name in plain text is
// then found even though the whole value is unreadable.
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
