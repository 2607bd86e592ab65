package repeat

import (
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
)

const (
	shortestWord = 3
	// stemLength is how many letters are compared, so that "diagnosed" and "diagnosis" are equal.
	stemLength = 6
)

var emptyWords = slices.Sorted(strings.FieldsSeq(`all and any are but can did for get got had has her him his how its let may new not now off one our out see she the too two use was way who why yes yet you
	about after again also been before being both could does done each from good great have hello here into
	just know like made make many more most much need only other over please really removed said same should some such sure than thank thanks
	that their them then there these they this those user very want well were what when where which while will with would your assistant`))

// Words returns the sorted checksums of the distinctive words in texts. They are used to recognize repeated
// text, and are only stored encrypted.
func Words(texts ...string) (words []uint32) {
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
			if _, empty := slices.BinarySearch(emptyWords, word); len(word) >= shortestWord && !empty {
				letters := []rune(word)
				words = append(words, crc32.ChecksumIEEE([]byte(strings.TrimSuffix(string(letters[:min(len(letters), stemLength)]), "s"))))
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// Shared counts the words that are also in others, which must be sorted.
func Shared(words, others []uint32) (n int) {
	for _, word := range words {
		if _, found := slices.BinarySearch(others, word); found {
			n++
		}
	}
	return n
}
