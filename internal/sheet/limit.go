package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxRow is the size limit of one row, in bytes. It fits two full spreadsheet cells of 4-byte
// letters.
const MaxRow = 256 << 10

func errLongRow(line int) error {
	return fmt.Errorf("line %d: the row is over %d KiB; shorten it, or close the quote that it leaves open", line, MaxRow>>10)
}

// Bounded returns an io.Reader that fails at the first line over MaxRow, so that the rest need not be read.
func Bounded(r io.Reader) io.Reader { return &lines{Reader: r, line: 1} }

type lines struct {
	io.Reader
	line, length int
}

func (l *lines) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	for _, b := range p[:n] {
		if l.length++; b == '\n' {
			l.line, l.length = l.line+1, 0
		} else if b == '\r' {
			l.length = 0
		} else if l.length > MaxRow {
			return 0, errLongRow(l.line)
		}
	}
	return n, err
}

// rows is a CSV reader that stops once a row exceeds MaxRow. A row with quotes can span many lines.
type rows struct {
	*csv.Reader
	text        string
	given, from int64
}

var errPastLimit = errors.New("the row is too long")

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func newReader(text string, separator rune) *rows {
	r := &rows{text: text}
	r.Reader = csv.NewReader(readerFunc(func(p []byte) (int, error) {
		if r.given == int64(len(text)) {
			return 0, io.EOF
		} else if r.given > r.from+MaxRow {
			return 0, errPastLimit
		}
		n := copy(p, text[r.given:min(int64(len(text)), r.from+MaxRow+1)])
		r.given += int64(n)
		return n, nil
	}))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// next returns the next row. After a row that is too long, nothing more can be read.
func (r *rows) next() (cells []string, tooLong bool, err error) {
	r.from = int64(len(r.text) - len(strings.TrimLeft(r.text[r.InputOffset():], "\n")))
	if cells, err = r.Read(); r.InputOffset() > r.from+MaxRow {
		return nil, true, errLongRow(1 + strings.Count(r.text[:r.from], "\n"))
	}
	return cells, false, err
}
