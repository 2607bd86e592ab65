package lang

import (
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

var givenNames = sync.OnceValue(func() map[string]Kind {
	var byPronoun map[string]string
	data, _ := files.ReadFile("files/given-names.yaml") // the file is embedded, and a test checks it
	_ = yaml.Unmarshal(data, &byPronoun)
	names := map[string]Kind{}
	for pronoun, list := range byPronoun {
		for _, name := range fields(list) {
			names[name] = lists[pronoun]
		}
	}
	return names
})

// PronounOf returns She or He if a person's title or given name usually goes with that pronoun, and otherwise 0.
func PronounOf(name string) Kind {
	if _, given, turned := strings.Cut(name, ","); turned {
		name = given
	}
	given, _, _ := strings.Cut(fold(strings.TrimSpace(name)), " ")
	given = strings.TrimSuffix(given, ".")
	pronoun := givenNames()[given]
	for i := 2; i < len(given) && pronoun == 0; i++ {
		pronoun = givenNames()["-"+given[i:]]
	}
	return pronoun
}
