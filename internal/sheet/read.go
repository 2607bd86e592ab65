// Package sheet reads and writes the CSV files that people edit in spreadsheets: lists of requests,
// and review decisions. It depends on packages erasure and match, and opens no file itself.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxBytes is the size limit of a sheet.
const MaxBytes = 128 << 20

const (
	// headerWithin is how many rows may come before the header row. The header must also be within
	// the first headerBytes of the file.
	headerWithin = 20
	headerBytes  = 64 << 10
	maxColumns   = 1000
	maxProblems  = 20
)

// layout says what a kind of sheet holds.
type layout struct {
	// columns maps each accepted heading to its column. Headings are in lower case, without spaces
	// or punctuation: "E-mail address" is "emailaddress".
	columns map[string]string
	// needs describes the required columns for an error message, and enough tests that they are
	// present.
	needs   string
	enough  func(has func(column string) bool) bool
	maxRows int
}

// row is a row's cells by column, trimmed.
type row struct {
	line  int
	cells map[string]string
}

// problems collects the errors in a sheet, so that the user can fix them all at once.
type problems struct {
	first []string
	count int
}

func (p *problems) add(line int, err error) {
	if p.count++; p.count <= maxProblems {
		p.first = append(p.first, fmt.Sprintf("line %d: %v", line, err))
	}
}

// err is nil if there are no problems.
func (p *problems) err() error {
	if p.count == 0 {
		return nil
	}
	text := strings.Join(p.first, "\n")
	if p.count > maxProblems {
		text += fmt.Sprintf("\nand %d more", p.count-maxProblems)
	}
	return errors.New(text)
}

// read calls visit for each row that is not empty, and returns the headings that it does not know.
// It goes on after an error in a row, and returns all such errors together.
func (l layout) read(text string, visit func(row) error) (ignored []string, err error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	separator, headerLine, header := l.findHeader(text)
	if header == nil {
		return nil, l.noHeader(text)
	}
	if len(header) > maxColumns {
		return nil, fmt.Errorf("line %d: there are over %d columns; keep only those that are needed", headerLine, maxColumns)
	}
	columns, needed := l.name(header), 0
	for i, column := range columns {
		switch heading := strings.TrimSpace(header[i]); {
		case column != "" && slices.Index(columns, column) < i:
			return nil, fmt.Errorf("line %d: two columns stand for %s; keep one", headerLine, column)
		case column != "":
			needed = i + 1
		case heading != "":
			ignored = append(ignored, heading)
		}
	}

	var found problems
	for reader, rows := newReader(text, separator), 0; ; {
		cells, tooLong, err := reader.next()
		if tooLong {
			return nil, err
		}
		if errors.Is(err, io.EOF) {
			return ignored, found.err()
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			if bad.StartLine > headerLine {
				found.add(bad.StartLine, errors.New(`a quote is out of place; put the whole cell in quotes, and write a quote inside it as ""`))
			}
			continue
		}
		line, _ := reader.FieldPos(0)
		// Skip blank rows, a header that is repeated because two files were joined, and Markdown
		// code fences.
		if line <= headerLine || blank(cells) || slices.Equal(l.name(cells), columns) || strings.TrimSpace(cells[0]) == "```" {
			continue
		}
		if rows++; rows > l.maxRows {
			return nil, fmt.Errorf("there are over %d rows; split the file", l.maxRows)
		}
		if len(cells) < needed || !blank(cells[min(len(header), len(cells)):]) {
			found.add(line, fmt.Errorf("the row has %d cells and the header %d; give it one for each column, and put a cell that holds %q in quotes",
				len(cells), len(header), separator))
			continue
		}
		r, err := newRow(line, columns[:needed], cells)
		if err == nil {
			err = visit(r)
		}
		if err != nil {
			found.add(line, err)
		}
	}
}

// findHeader picks the separator and the row that give the most known columns.
func (l layout) findHeader(text string) (separator rune, line int, header []string) {
	most := 0
	for _, candidate := range ",;\t|" {
		reader := newReader(text[:min(len(text), headerBytes)], candidate)
		for range headerWithin + 1 {
			cells, err := reader.Read()
			if err != nil {
				continue
			}
			known := slices.DeleteFunc(l.name(cells), func(column string) bool { return column == "" })
			if len(known) > most && l.enough(func(column string) bool { return slices.Contains(known, column) }) {
				most, separator, header = len(known), candidate, cells
				line, _ = reader.FieldPos(0)
			}
		}
	}
	return separator, line, header
}

func (l layout) noHeader(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("the file is empty")
	case strings.ContainsRune(text, 0):
		return errors.New("this is not a text file; save it as CSV UTF-8")
	}
	return fmt.Errorf("no header was found; one of the first %d rows must name %s", headerWithin+1, l.needs)
}

// name returns the column for each heading, or "" for an unknown heading.
func (l layout) name(headings []string) []string {
	columns := make([]string, len(headings))
	for i, heading := range headings {
		if len(heading) < 64 {
			columns[i] = l.columns[strings.ToLower(punctuation.ReplaceAllString(heading, ""))]
		}
	}
	return columns
}

var (
	punctuation = regexp.MustCompile(`[\p{Z}\p{Cf} _*.:-]`)
	// asText matches the ways in which spreadsheets mark a value as text: ="007" and '007.
	asText = regexp.MustCompile(`^(?:="(.*)"|'([=+@0-9-].*))$`)
)

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

func newRow(line int, columns, cells []string) (row, error) {
	r := row{line, map[string]string{}}
	for i, column := range columns {
		cell := strings.TrimFunc(cells[i], func(c rune) bool { return unicode.IsSpace(c) || unicode.Is(unicode.Cf, c) })
		switch {
		case column == "":
			continue
		case strings.ContainsRune(cell, utf8.RuneError):
			return r, fmt.Errorf("%s is not UTF-8; save the file as CSV UTF-8", column)
		case strings.ContainsFunc(cell, func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }):
			return r, fmt.Errorf("%s holds a control character; type it again", column)
		}
		r.cells[column] = asText.ReplaceAllString(cell, "$1$2")
	}
	return r, nil
}

// words returns a cell on one line, with single spaces between its words.
func words(cell string) string { return strings.Join(strings.Fields(cell), " ") }
