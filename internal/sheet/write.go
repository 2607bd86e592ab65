package sheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

// maxCell is a little under a spreadsheet's limit for a cell. A longer cell would spill into new
// rows.
const maxCell = 30_000

// formula matches the start of text that a spreadsheet would run as a formula. It also matches
// after a semicolon, tab or line break, where a spreadsheet set to another separator starts a new
// cell.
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
