// Package lang holds the word lists and rules of each language, one data file per language, and detects the
// language of a text. It depends on no other package of ours. docs/languages.md describes the file format.
package lang

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// Kind is a bit set of the word lists that contain a word.
type Kind uint64

// The lists of a language file. docs/languages.md gives examples of each.
const (
	Stop Kind = 1 << iota // a word with no meaning of its own; every kind up to Asks implies Stop
	I
	Me
	You
	She
	Her
	He
	Him
	They
	It
	User
	The
	A
	Of
	Topic
	Preposition
	Auxiliary
	Modal
	And
	That
	Which
	Question
	Too
	Remark
	Greeting
	Honorific
	Tells
	Asks
	Verb
	Participle
	Private
	Weather
	Whole
)

// lists are the keys under `words` in a file.
var lists = map[string]Kind{
	"small_talk": Stop, "i": I, "me": Me, "you": You, "she": She, "her": Her, "he": He, "him": Him, "they": They, "it": It, "user": User,
	"the": The, "a": A, "of": Of, "topic": Topic, "prepositions": Preposition, "auxiliaries": Auxiliary, "modals": Modal,
	"and": And, "that": That, "which": Which, "questions": Question, "too": Too, "remarks": Remark, "greetings": Greeting, "honorifics": Honorific,
	"tells": Tells, "asks": Asks, "verbs": Verb, "participles": Participle, "private": Private, "weather": Weather, "whole": Whole,
}

// byStem are the lists that match a word in any inflected form.
const byStem = Stop | Remark | Tells | Asks | Private | Weather

// file is the YAML form of a language.
type file struct {
	Name             string            `yaml:"name"`
	Code             string            `yaml:"code"`
	Scripts          []string          `yaml:"scripts"`
	Letters          string            `yaml:"letters"`
	Someone          string            `yaml:"someone"`
	DropsSubject     bool              `yaml:"drops_subject"`
	CapitalizesNouns bool              `yaml:"capitalizes_nouns"`
	Compounds        bool              `yaml:"compounds"`
	Endings          string            `yaml:"endings"`
	Introduces       string            `yaml:"introduces"`
	Closings         map[string]string `yaml:"closings"`
	Words            map[string]string `yaml:"words"`
}

// Language is one language. It is safe for concurrent use.
type Language struct {
	Name, Code string
	// Someone replaces the name of an erased person who is only being told something: "Tobin told someone".
	Someone string
	// DropsSubject is true if a clause may omit its grammatical subject, as in Spanish and Japanese.
	DropsSubject bool
	// CapitalizesNouns is true if all nouns are capitalized, as in German, so a capital does not indicate a
	// name.
	CapitalizesNouns bool
	// Compounds is true if the language joins several nouns into one word.
	Compounds bool
	// Unspaced is true if the language has no spaces between words.
	Unspaced bool

	scripts  []*unicode.RangeTable
	letters  string
	endings  []string // the longest first
	intros   []string
	closings map[string]string
	forms    map[string]Kind // words and phrases as they are listed, with _ for a space
	stems    map[string]Kind
	byEnd    map[string]Kind
	starts   map[string]bool // the beginnings of the phrases
	stemmer  func(string) string
}

// Unknown is used for every language that has no file. It can split a text into words, but has no word lists.
var Unknown = &Language{}

// maxFile is the size limit of a language file.
const maxFile = 1 << 20

// Load reads the language file at a path.
func Load(path string) (*Language, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Parse reads the text of a language file.
func Parse(data []byte) (*Language, error) {
	if len(data) > maxFile {
		return nil, errors.New("the file is over 1 MB, which is the limit")
	}
	var f file
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&f); err != nil {
		return nil, fmt.Errorf("it is not a language file: %w", err)
	}
	if f.Name == "" || f.Code == "" || len(f.Scripts) == 0 || f.Someone == "" {
		return nil, errors.New("name, code, scripts and someone are required")
	}
	for _, list := range []string{"i", "you", "she", "he", "and"} {
		if strings.TrimSpace(f.Words[list]) == "" {
			return nil, fmt.Errorf("words.%s is required", list)
		}
	}
	l := &Language{
		Name: f.Name, Code: f.Code, Someone: f.Someone, DropsSubject: f.DropsSubject, CapitalizesNouns: f.CapitalizesNouns, Compounds: f.Compounds,
		letters: fold(f.Letters), endings: fields(f.Endings), intros: fields(fold(f.Introduces)), closings: f.Closings, stemmer: libraryStemmer(f.Code),
		forms: map[string]Kind{}, stems: map[string]Kind{}, byEnd: map[string]Kind{}, starts: map[string]bool{},
	}
	slices.SortStableFunc(l.endings, func(a, b string) int { return len(b) - len(a) })
	for _, name := range f.Scripts {
		if unicode.Scripts[name] == nil {
			return nil, fmt.Errorf("scripts: %q is not the name of a Unicode script, such as Latin or Cyrillic", name)
		}
		l.scripts = append(l.scripts, unicode.Scripts[name])
		l.Unspaced = l.Unspaced || slices.Contains(unspacedScripts, unicode.Scripts[name])
	}
	for _, word := range libraryStopWords(f.Code) {
		l.forms[word] = Stop
	}
	for _, list := range slices.Sorted(maps.Keys(f.Words)) {
		if lists[list] == 0 {
			return nil, fmt.Errorf("words.%s is unknown; the lists are %s", list, strings.Join(slices.Sorted(maps.Keys(lists)), ", "))
		}
		for _, entry := range fields(f.Words[list]) {
			l.add(entry, lists[list])
		}
	}
	return l, nil
}

// fields divides a list at spaces and commas.
func fields(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return unicode.IsSpace(r) || r == ',' })
}

func (l *Language) add(entry string, kind Kind) {
	if ending, is := strings.CutPrefix(entry, "-"); is {
		l.byEnd[fold(ending)] |= kind
		return
	}
	if !l.CapitalizesNouns { // in German the capital matters: Sie and sie are different words
		entry = fold(entry)
	}
	stemmed := kind&byStem != 0 && !l.Unspaced
	if kind <= Asks {
		kind |= Stop
	}
	if stemmed {
		l.stems[l.stem(fold(entry))] |= kind
	}
	l.forms[entry] |= kind
	for i, r := range entry {
		if i > 0 && (r == '_' || l.Unspaced) {
			l.starts[entry[:i]] = true
		}
	}
}

// stem returns a lower-case word without its ending.
func (l *Language) stem(word string) string {
	if l.stemmer != nil {
		return l.stemmer(word)
	}
	return word[:len(word)-len(l.ending(word))]
}

func (l *Language) ending(word string) string {
	for _, ending := range l.endings {
		if len(word) > len(ending) && strings.HasSuffix(word, ending) {
			return ending
		}
	}
	return ""
}

// spells reports whether every letter of a lower-case word is in the language's alphabet.
func (l *Language) spells(word string) bool {
	if isASCII(word) && slices.Contains(l.scripts, unicode.Latin) {
		return true
	}
	return !strings.ContainsFunc(word, func(r rune) bool {
		return unicode.IsLetter(r) && r != 'ー' && r != '々' &&
			(!unicode.In(r, l.scripts...) || r > unicode.MaxASCII && unicode.Is(unicode.Latin, r) && !strings.ContainsRune(l.letters, r))
	})
}
