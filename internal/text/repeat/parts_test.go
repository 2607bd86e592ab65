package repeat_test

import (
	"testing"

	"unrecall/internal/text/repeat"
)

func TestWithout(t *testing.T) {
	hers := repeat.Words("My clinic is in Ghent. I keep bees in Zennorwick.")
	for name, c := range map[string]struct {
		erased     []bool
		text, want string
	}{
		"by her words":          {[]bool{true, false}, "Has a bassoon school.<SEP>Where the clinic is.<SEP>Has gardens.", "Has a bassoon school.<SEP>Has gardens."},
		"by its place":          {[]bool{false, true}, "Has gardens.<SEP>Where the author is treated.", "Has gardens."},
		"words before place":    {[]bool{true, false}, "Has gardens.<SEP>Has the clinic.", "Has gardens."},
		"two parts of hers":     {[]bool{true, false}, "Has the clinic.<SEP>Near Zennorwick.<SEP>Has gardens.", "Has gardens."},
		"a word that all have":  {[]bool{true, false}, "Bees of Zennorwick.<SEP>Bees of a teacher.<SEP>Bees on a roof.", "Bees of a teacher.<SEP>Bees on a roof."},
		"each other keeps one":  {[]bool{true, false}, "Has the clinic.<SEP>Keeps many gardens.", "Keeps many gardens."},
		"no sign of whose":      {[]bool{true, false, false}, "A city.<SEP>A port town.", "A city.<SEP>A port town."},
		"the heading stays":     {[]bool{true, false}, "Ghent\nHas the clinic.<SEP>Has gardens.", "Ghent\nHas gardens."},
		"a list of ids is none": {[]bool{true, false}, "clinic_1<SEP>school_2", "clinic_1<SEP>school_2"},
	} {
		if got, _ := (repeat.Share{Erased: c.erased, Words: hers}).Without(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
