package rules

import "slices"

var stock, reaction, basket, belonging, linkField = Get("stock"), Get("reaction"), Get("basket"), Get("belonging"), Get("link_field")

// Attaches reports whether the rows of a table seem to attach those of another to something of a customer's, as
// chat_documents do documents. Rest are the fields that a row has besides its keys and links.
func Attaches(table, target string, rest []string) bool {
	if stock.Has(noun(target)) || reaction.Has(noun(table)) || basket.In(table) && !belonging.Has(noun(target)) {
		return false
	}
	return noun(table) == noun(target) || !slices.ContainsFunc(rest, func(field string) bool { return !linkField.In(field) })
}
