package sheet

import (
	"errors"
	"fmt"
	"strings"

	"unrecall/internal/erasure"
)

var decisionSheet = layout{
	columns: map[string]string{"id": "id", "decision": "decision", "ground": "ground", "reviewby": "review_by", "case": "case"},
	needs:   "the columns id and decision",
	enough:  func(has func(string) bool) bool { return has("id") && has("decision") },
	maxRows: 250_000,
}

// Decision is a row of a review's sheet.
type Decision struct {
	Line             int
	Item             string
	Decision         erasure.Decision
	Ground, ReviewBy string
}

// Decisions reads a review sheet for a case. It skips repeated rows, and rows with no decision. It
// calls check on each decision, and reports those errors together with its own.
func Decisions(text, caseID string, check func(Decision) error) (decisions []Decision, undecided int, err error) {
	earlier := map[string]Decision{}
	_, err = decisionSheet.read(text, func(r row) (err error) {
		d := Decision{Item: strings.ToLower(r.cells["id"]), Decision: erasure.Decision(strings.ToLower(r.cells["decision"])), Ground: words(r.cells["ground"])}
		switch of := r.cells["case"]; {
		case d.Decision == "":
			undecided++
			return nil
		case of != "" && of != caseID: // reject it, because item ids such as m1 exist in every case
			return fmt.Errorf("the row is from the sheet of another case, %.60q", of)
		case erasure.ItemNumber(d.Item) == 0:
			return errors.New("id is not an item id, such as m3")
		case d.Decision == "anonymise":
			d.Decision = erasure.Anonymize
		}
		if d.ReviewBy, err = r.date("review_by"); err != nil {
			return err
		}
		d.Item = erasure.ItemID(erasure.ItemNumber(d.Item))
		if first, repeat := earlier[d.Item]; repeat {
			if d.Line = first.Line; d != first {
				return fmt.Errorf("%s is decided differently on line %d; keep one", d.Item, first.Line)
			}
			return nil
		}
		d.Line = r.line
		earlier[d.Item], decisions = d, append(decisions, d)
		return check(d)
	})
	if err != nil {
		return nil, 0, err
	}
	return decisions, undecided, nil
}
