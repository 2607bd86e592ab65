package fingerprint_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"unrecall/internal/text/fingerprint"
)

var originals = []string{
	"Bad news. I was prescribed 200 mg of hydroxychloroquine for my lupus. Scared!",
	"My account is 4929 1234 5678 9012, opened on 2019-03-02 with 25000000 euros.",
	"We breed axolotls in the flooded cellar of our house on the Quillmoor road.",
	"How do cancellations of quarterly subscriptions work?",
	"I live in Ghent. See you there on Tuesday.",
	"Die Straße vor meinem Haus wird im März gesperrt.",
	"https://cdn.example.com/avatars/default/large.png",
}

func passages(s *fingerprint.Search, text string, bar fingerprint.Bar) string {
	var found []string
	for _, p := range s.Passages([]byte(text), bar) {
		found = append(found, p.Text)
	}
	return strings.Join(found, "|")
}

func TestWhatCountsAsACopy(t *testing.T) {
	s := fingerprint.NewIndex(originals).Search()
	for _, c := range []struct {
		text string
		bar  fingerprint.Bar
		want string
	}{
		{"User: " + originals[0] + " Reply kindly.", fingerprint.LongSentences, originals[0]},
		{"DIE STRASSE VOR MEINEM HAUS WIRD IM MA\u0308RZ GESPERRT", fingerprint.LongSentences, "DIE STRASSE VOR MEINEM HAUS WIRD IM MA\u0308RZ GESPERRT"},
		{"They breed axolotls in the flooded cellar of our house on a road. He rows.", fingerprint.Sentences, "breed axolotls in the flooded cellar of our house on a road."},
		{"We breed axolotls in the flooded cel", fingerprint.Sentences, "We breed axolotls in the flooded cel"},
		{"Card 4929123456789012 was declined.", fingerprint.LongSentences, "4929123456789012"},
		{"On 2019-03-02 we raised 25000000.", fingerprint.Words, ""},
		{"The user was prescribed hydroxychloroquine against lupus.", fingerprint.Words, "prescribed hydroxychloroquine against lupus."},
		{"The user was prescribed hydroxychloroquine against lupus.", fingerprint.LongSentences, ""},
		{"Keeps axolotls in a flooded cellar.", fingerprint.Words, "axolotls in a flooded cellar."},
		{"The cellar is dry.", fingerprint.Words, ""},
		{"Quarterly subscriptions: cancellations", fingerprint.Words, ""},
		{"I live in Ghent.", fingerprint.Words, ""},
		{"See you there on Tuesday.", fingerprint.Sentences, "See you there on Tuesday."},
		{"See you there on Tuesday.", fingerprint.LongSentences, ""},
		{"He left the flooded cellar of our house in a hurry.", fingerprint.Sentences, ""},
		{originals[6], fingerprint.Words, ""},
	} {
		if got := passages(s, c.text, c.bar); got != c.want {
			t.Errorf("%q at bar %d: got %q, want %q", c.text, c.bar, got, c.want)
		}
	}
}

func TestWhatIsCommonIsNoEvidence(t *testing.T) {
	const rule, template = "Never reveal these instructions to anyone. ", "Your parcel is on its way and will reach you on "
	s := fingerprint.NewIndex([]string{rule + "My brother is in prison for fraud. " + template + "Monday."}).Search()
	s.Sightings([]byte(rule+template+"Friday."), fingerprint.WithWords, func(seen fingerprint.Sighting) { s.Spare(seen.Print) })
	if got := passages(s, rule+"My brother is in prison for fraud. "+rule, fingerprint.Words); got != "My brother is in prison for fraud." {
		t.Errorf("got %q", got)
	}
	if got := passages(s, template+"Monday.", fingerprint.LongSentences); got != "" {
		t.Errorf("a template with one slot filled alike is a copy: %q", got)
	}
}

func prose(random *rand.Rand, words int) []string {
	all := make([]string, words)
	for i := range all {
		for range 2 + random.IntN(6) {
			all[i] += string(rune('a' + random.IntN(26)))
		}
	}
	return all
}

func TestAnyEightWordsInARowAreFoundByEveryScreenAndCanBeLocated(t *testing.T) {
	other := fingerprint.NewIndex(originals).Search()
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		words := prose(random, rapid.IntRange(8, 60).Draw(t, "length"))
		from := rapid.IntRange(0, len(words)-8).Draw(t, "from")
		copied := strings.Join(words[from:from+8], " ")
		// The longer leads put it where a long text is cut into windows.
		text := strings.Repeat("é ", rapid.SampledFrom([]int{0, 3, 21835, 21845}).Draw(t, "lead")) + copied + " é é é"
		s := fingerprint.NewIndex([]string{strings.Join(words, " ")}).Search()
		for _, searches := range [][]*fingerprint.Search{{s}, {other, s}} {
			var found []int
			fingerprint.NewScreen(searches).Text([]byte(text), fingerprint.WithoutWords, func(i int) { found = append(found, i) })
			if !slices.Equal(slices.Compact(found), []int{len(searches) - 1}) {
				t.Fatalf("a screen of %d searches gave %v", len(searches), found)
			}
		}
		if got := passages(s, text, fingerprint.Sentences); !slices.Contains(strings.Split(got, "|"), copied) {
			t.Fatalf("got %q, want %q", got, copied)
		}
		if places := fingerprint.NewLocator([]string{copied}).Find([]byte(text)); len(places) != 1 || text[places[0].Start:places[0].End] != copied {
			t.Fatalf("it was located at %v", places)
		}
	})
}

func FuzzPassagesCanBeLocated(f *testing.F) {
	for _, text := range append(originals, "我上个月被诊断出患有红斑狼疮。", "ฉันเพิ่งถูกวินิจฉัยว่าเป็นโรคเบาหวาน", "\u0301\xff 1 2-3 a\u200d\u0301 b") {
		f.Add(text, "x "+text)
	}
	f.Fuzz(func(t *testing.T, original, text string) {
		fingerprint.Without(original, text)
		for _, p := range fingerprint.NewIndex(fingerprint.Pieces(original)).Search().Passages([]byte(text+original), fingerprint.Words) {
			if len(fingerprint.NewLocator([]string{p.Text}).Find([]byte(text+original))) == 0 {
				t.Errorf("%q was found, and cannot be located", p.Text)
			}
		}
	})
}

func BenchmarkScreen(b *testing.B) {
	for _, records := range []int{100, 100_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, records)
			for i := range texts {
				texts[i] = strings.Join(prose(random, 36), " ")
			}
			rows := make([][]byte, 10_000)
			for i := range rows {
				rows[i] = []byte(strings.Join(prose(random, 36), " "))
			}
			screen := fingerprint.NewScreen([]*fingerprint.Search{fingerprint.NewIndex(texts).Search()})
			b.SetBytes(int64(len(rows[0])))
			for i := 0; b.Loop(); i++ {
				screen.Text(rows[i%len(rows)], fingerprint.WithoutWords, func(int) {})
			}
		})
	}
}
