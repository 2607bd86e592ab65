package sqlite

import (
	"context"
	"regexp"
	"strings"

	codes "modernc.org/sqlite/lib"
	_ "modernc.org/sqlite/vec" // the module vec0
)

var (
	modulePattern  = regexp.MustCompile(`(?is)\busing\s+["'\[\x60]?(\w+)`)
	contentPattern = regexp.MustCompile(`(?i)[(,]\s*content\s*=\s*('(?:[^']|'')*'|"(?:[^"]|"")*"|\[[^]]*]|\x60[^\x60]*\x60|[^\s,)]*)`)
	vectorPattern  = regexp.MustCompile(`(?i)[(,]\s*(\w+)\s+(float|f32|int8|i8|bit)\w*\s*\[`)
	textKeyPattern = regexp.MustCompile(`(?i)\btext\s+primary\s+key\b`)
	// shadowPattern matches the names of each module's internal (shadow) tables. SQLite marks only some of them itself.
	shadowPattern = map[string]*regexp.Regexp{
		"fts3": fullTextShadow, "fts4": fullTextShadow,
		"vec0":      regexp.MustCompile(`^(.+?)_(info|chunks|rowids|auxiliary|(vector_chunks|metadatachunks|metadatatext|rescore_[a-z]+|diskann_[a-z]+|vectors)\d+)$`),
		"vss0":      regexp.MustCompile(`^(.+)_(data|index)$`),
		"spellfix1": regexp.MustCompile(`^(.+)_vocab$`),
	}
	fullTextShadow = regexp.MustCompile(`^(.+)_(content|segments|segdir|docsize|stat)$`)
)

// describeVirtual finds out which virtual tables we can open, and which tables are their internal (shadow) tables.
func (s *session) describeVirtual(ctx context.Context, schema map[string]relation) error {
	modules := map[string]bool{}
	for key, r := range schema {
		if found := modulePattern.FindStringSubmatch(r.definition); r.kind == "virtual" && found != nil {
			_, err := s.rows(ctx, "SELECT 1 FROM pragma_table_xinfo(?)", r.name)
			if err != nil && code(err)&0xff != codes.SQLITE_ERROR {
				return err
			}
			r.module, r.closed = lower(found[1]), err != nil // an error means that we lack the table's module or tokenizer
			schema[key], modules[r.module] = r, true
		}
	}
	for module := range modules {
		for key, r := range schema {
			if pattern := shadowPattern[module]; pattern != nil && r.kind == "table" {
				if found := pattern.FindStringSubmatch(key); found != nil && schema[found[1]].module == module {
					r.kind, r.closed = "shadow", schema[found[1]].closed
					schema[key] = r
				}
			}
		}
	}
	return nil
}

func (r relation) fullText() bool { return r.module == "fts5" && !r.closed }
func (r relation) vectors() bool  { return r.module == "vec0" && !r.closed }

// follows is true of a full-text index over a listed table. Such an index is not searched, because Tidy keeps it in
// sync.
func (s *session) follows(r relation) bool {
	table, _ := r.content()
	return r.fullText() && table != "" && s.list.Listed(table)
}

// gap returns why a relation is not searched, and the fix. It returns "" if the relation is searched.
func (r relation) gap(label string) string {
	switch table, elsewhere := r.content(); {
	case r.closed:
		return label + " needs a module or a tokenizer that only the app has, such as FTS4, and is not searched; have the app erase from it"
	case elsewhere && table == "":
		return label + " keeps words without their text, and is not searched; have the app rebuild it"
	}
	return ""
}

// content reads a full-text index's content= option. Elsewhere is true if the index does not store its own text. Table
// then names the table that does, or is "" if the text is not stored at all.
func (r relation) content() (table string, elsewhere bool) {
	found := contentPattern.FindStringSubmatch(r.definition)
	if found == nil || !strings.HasPrefix(r.module, "fts") {
		return "", false
	}
	if table = found[1]; len(table) >= 2 && strings.Contains("'\"[`", table[:1]) {
		table = strings.ReplaceAll(table[1:len(table)-1], table[:1]+table[:1], table[:1])
	}
	return table, true
}

// erasable is true of a table, of a full-text index that holds its own text, and of a table of sqlite-vec.
func (r relation) erasable() bool {
	_, elsewhere := r.content()
	return r.kind == "table" || r.fullText() && !elsewhere || r.vectors()
}

// elements returns the type of each of sqlite-vec's vector columns, by its name in lower case.
func (r relation) elements() map[string]string {
	if !r.vectors() {
		return nil
	}
	types := map[string]string{}
	for _, found := range vectorPattern.FindAllStringSubmatch(r.definition, -1) {
		types[lower(found[1])] = lower(found[2])
	}
	return types
}

// holder maps a shadow table that stores rows to its virtual table, and other shadow tables to "". An ordinary table
// maps to itself.
func (t *table) holder(name string) string {
	if t.schema[lower(name)].kind != "shadow" {
		return name
	}
	for _, suffix := range []string{"_content", "_rowids"} {
		if virtual, ok := strings.CutSuffix(name, suffix); ok {
			return virtual
		}
	}
	return ""
}
