package lang

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/blevesearch/bleve/v2/analysis"
	// Each of these gives its stop words and its stemmer to the registry.
	_ "github.com/blevesearch/bleve/v2/analysis/lang/ar"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/bg"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/ca"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/cs"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/da"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/de"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/el"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/en"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/es"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/fa"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/fi"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/fr"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/hi"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/hr"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/hu"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/id"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/it"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/nl"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/no"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/pl"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/pt"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/ro"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/ru"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/sv"
	_ "github.com/blevesearch/bleve/v2/analysis/lang/tr"
	"github.com/blevesearch/bleve/v2/registry"
)

// lookalikes are Latin-script languages that have no built-in file, but have stop words in the bleve library.
// Their stop words show that a text is not in one of the supported languages.
var lookalikes = []string{"ca", "cs", "da", "fi", "hr", "hu", "id", "no", "pl", "ro", "sv", "tr"}

// libraryStopWords returns nothing for a language that the library lacks.
func libraryStopWords(code string) []string {
	words, _ := registry.NewCache().TokenMapNamed("stop_" + code)
	return slices.Collect(maps.Keys(words))
}

// libraryStemmer returns nil for a language that the library lacks.
func libraryStemmer(code string) func(string) string {
	for _, variant := range []string{"_snowball", "_light", ""} {
		if filter, err := registry.NewCache().TokenFilterNamed("stemmer_" + code + variant); err == nil {
			return remembering(func(word string) string {
				if stems := filter.Filter(analysis.TokenStream{{Term: []byte(word)}}); len(stems) > 0 {
					return string(stems[0].Term)
				}
				return word
			})
		}
	}
	return nil
}

// remembering keeps the stems of the latest words, since a few hundred words make up most of any text.
func remembering(stem func(string) string) func(string) string {
	var latest [4096]atomic.Pointer[[2]string]
	seed := maphash.MakeSeed()
	return func(word string) string {
		slot := &latest[maphash.String(seed, word)%uint64(len(latest))]
		pair := slot.Load()
		if pair == nil || pair[0] != word {
			word = strings.Clone(word) // so that the text that it came from is not kept
			pair = &[2]string{word, stem(word)}
			slot.Store(pair)
		}
		return pair[1]
	}
}
