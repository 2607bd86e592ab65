package sheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

// maxCell is within what a spreadsheet holds in a cell. Past that, it spills into new rows.
const maxCell = 30_000

// formula finds what a spreadsheet would run. It looks after semicolons, tabs and line breaks too,
// since one that is set to another separator starts a new cell there, whatever the quotes.
var formula = regexp.MustCompile(`((?:^|[;\t\r\n])[\s\p{Z}"]*)([=+@＝＋＠－-])`)

// Write writes rows as CSV in which no cell is a formula. The byte-order mark tells a spreadsheet that it is UTF-8.
func Write(w io.Writer, rows [][]string) error {
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = formula.ReplaceAllString(cell, "$1'$2"); len(cells[i]) > maxCell {
				cells[i] = strings.ToValidUTF8(cells[i][:maxCell], "") + " [cut short]"
			}
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
