package rules

import "slices"

var stock, reaction, basket, belonging, linkField = Get("stock"), Get("reaction"), Get("basket"), Get("belonging"), Get("link_field")

// Attaches reports whether a table seems to attach the rows of target to a customer's record, as
// chat_documents attaches documents to a chat. rest are the table's fields other than keys and
// links.
func Attaches(table, target string, rest []string) bool {
	if stock.Has(noun(target)) || reaction.Has(noun(table)) || basket.In(table) && !belonging.Has(noun(target)) {
		return false
	}
	return noun(table) == noun(target) || !slices.ContainsFunc(rest, func(field string) bool { return !linkField.In(field) })
}
