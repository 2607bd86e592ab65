package survey

import (
	"slices"

	"unrecall/internal/setup/profile"
	"unrecall/internal/setup/rules"
)

var (
	bills, baskets, figures = rules.Get("bill"), rules.Get("basket"), rules.Get("figure")
	// personalWords match the fields that say who a person is, where they live or what they wrote.
	personalWords = []*rules.Rule{rules.Get("detail"), rules.Get("remark"), rules.Get("delivery"), rules.Get("particular")}
)

func isPersonal(c *profile.Column) bool {
	return slices.ContainsFunc(personalWords, func(r *rules.Rule) bool { return r.Any(c.Words) })
}

// isAmount reports whether a column holds money. It judges by the name, or by values with two
// decimals. If the names are not English, any numeric column that reaches 10 counts.
func (t *table) isAmount(c *profile.Column) bool {
	switch {
	case !c.Field() || c.Links != nil || c == t.ID() || c.NamedAsID() || c.Times():
		return false
	case rules.IsMoney(c.Path):
		return (len(c.Values) == 0 || c.Numbers() || c.Cents()) && !slices.Contains(c.Words, "number")
	}
	return !c.Quantity() && (c.Cents() && !c.Most(func(value string) bool { return value[0] == '0' }) || c.Scalar && c.Reaches(10) && !t.English() && c.Maybe == nil)
}

func (t *table) namedBill() bool {
	numbered := len(named(t.Fields, []string{"invoicenumber", "invoiceno", "receiptnumber"})) > 0
	return t.Is(bills) || numbered || slices.Contains(t.Noun(), "credit") && slices.Contains(t.Noun(), "note")
}

// billing reports whether the table looks like bookkeeping: it has an amount of money, and either a
// date or a name such as "invoices".
func (t *table) billing() bool {
	amounts := filter(t.Columns, t.isAmount)
	if !t.Relational() || t.People() || len(amounts) == 0 {
		return false
	}
	dated := slices.ContainsFunc(t.Columns, func(c *profile.Column) bool {
		return c.Field() && (c.Times() || t.Rows == 0 && len(c.Words) > 0 && slices.Contains([]string{"at", "on", "date"}, c.Words[len(c.Words)-1]))
	})
	// In a table with sentences, a number is often a token count or a score, so stronger evidence
	// is needed.
	sure := slices.ContainsFunc(amounts, func(c *profile.Column) bool { return c.Cents() && !t.English() || slices.Contains(c.Words, "amount") }) ||
		slices.ContainsFunc(t.Columns, (*profile.Column).Currencies)
	content := len(t.Vectors) > 0 || t.Is(ownWork) || t.Is(utterances) || baskets.In(t.Bare()) || !sure && slices.ContainsFunc(t.Columns, (*profile.Column).Sentences)
	return t.namedBill() || !content && (dated || sure && !t.English())
}

// guessRetained proposes `retain` for a billing table, listing the fields to keep. A bill's child
// rows, such as line items, stay unchanged, so a child with personal fields gets `retain` too.
func (a *app) guessRetained(t *table) {
	withBill := t.source != nil && t.source.link != nil && t.source.of.billing() && t.Relational() && len(t.Vectors) == 0 && len(t.owner) == 0
	personal := slices.ContainsFunc(t.Columns, func(c *profile.Column) bool {
		return c.Field() && (isPersonal(c) && !t.isAmount(c) && !slices.Contains(c.Words, "name") || c.Prose && !t.English())
	})
	if withBill && !personal || !withBill && (!t.billing() || len(t.owner) == 0 && t.source == nil && !t.namedBill()) {
		return
	}
	t.retain = []string{}
	for _, c := range filter(t.Columns, func(c *profile.Column) bool { return c.Field() && c != t.ID() }) {
		toRecord := slices.ContainsFunc(c.Links, func(l *profile.Link) bool {
			to := a.byKey[l.To.Table]
			return to.Tenant() || to.billing() && to.reached()
		})
		byValues := !t.English() && (c.Scalar || c.Times() || c.Currencies() || c.Serials())
		figure := c.Links == nil && !c.Unlisted && !c.Object && !c.Prose && (figures.Any(c.Words) || byValues) && !isPersonal(c)
		// Keep the code of a voucher or a booking that involves a second customer, who may still
		// need it.
		code := c.Links == nil && c.Required && c.Unique() && c.Tokens() && !isPersonal(c) &&
			len(filter(slices.Concat(t.owner, t.refers), func(m selector) bool { return !handles.Any(m.Words) })) > 1
		if toRecord || figure || code || t.isAmount(c) {
			t.retain = append(t.retain, c.Path)
		}
	}
}
