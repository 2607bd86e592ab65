package engine

import (
	"context"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/plan"
)

const noteCommon = "common"

// common holds the name forms that matched too many records in the last pass, such as a first name that thousands
// share.
type common struct {
	Forms []string `json:"forms,omitempty"`
	// Passed counts, by destination, the records that were skipped because they matched only these forms.
	Passed map[string]int `json:"passed,omitempty"`
}

func (o *open) reviewsCommon() bool { return o.request.ReviewCommon || o.parties.ReviewCommon }

// holdBack keeps a possible match in memory until it is known whether the name forms that it matched are too common.
func (sc *scanner) holdBack(item *plan.Item, r adapters.Record) {
	for _, form := range item.Facts.Forms {
		if sc.forms[form]++; sc.forms[form] > plan.CommonAbove && !slices.Contains(sc.scan.Common, form) {
			sc.scan.Common = append(sc.scan.Common, form)
		}
	}
	sc.possible = append(sc.possible, casefile.Hit{Item: item, Body: sc.body(item, r)})
}

func (sc *scanner) allCommon(forms []string) bool {
	return !slices.ContainsFunc(forms, func(form string) bool { return !slices.Contains(sc.scan.Common, form) })
}

// passCommon counts and drops the possible matches that matched only common name forms.
func (sc *scanner) passCommon() {
	before, bytes := len(sc.possible), 0
	sc.possible = slices.DeleteFunc(sc.possible, func(hit casefile.Hit) bool {
		rare := !sc.allCommon(hit.Item.Facts.Forms)
		if rare {
			bytes += hit.Body.Record.Size()
		}
		return !rare
	})
	if sc.scan.Passed += before - len(sc.possible); bytes > hitBytes || len(sc.possible) > hitBatch {
		sc.hits, sc.possible = append(sc.hits, sc.possible...), nil
	}
}

// noteCommon stores the common name forms and the counts of skipped records, over all scans of a pass.
func (o *open) noteCommon(ctx context.Context, scans []casefile.Scan) error {
	var before common
	if err := o.file.Note(ctx, noteCommon, &before); err != nil {
		return err
	}
	all := common{Passed: map[string]int{}}
	for _, scan := range scans {
		if all.Forms = append(all.Forms, scan.Common...); scan.Passed > 0 {
			all.Passed[scan.Destination] += scan.Passed
		}
	}
	if len(all.Forms)+len(before.Forms) == 0 {
		return nil
	}
	return o.file.SetNote(ctx, noteCommon, all)
}
