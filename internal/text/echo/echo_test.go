package echo_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"unrecall/internal/text/echo"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

var ilsa = match.New(match.Party{ID: "u_1001", Name: "Ilsa Varnhagen"}, []match.Party{{ID: "u_1002", Name: "Tobin Marsh"}, {ID: "u_1003", Name: "Lene Roth"}})

func next(t *testing.T, c *echo.Conversation, by, text string) []echo.Echo {
	t.Helper()
	r := echo.Record{Values: [][]byte{[]byte(text)}, Own: by == "ilsa"}
	if !r.Own {
		r.Owner = by
	}
	return c.Next(r)
}

func TestConversations(t *testing.T) {
	const same = "="
	for name, turns := range map[string][][3]string{
		"replies, facts and a summary": {
			{"tobin", "I bought a kayak. How is the lupus?", same},
			{"ilsa", "I keep bees in Quillmoor. Do you paddle the kayak often?"},
			{"tobin", "Bees sound fun! I paddle on Sundays, but Quillmoor is far.", "I paddle on Sundays."},
			{"tobin", "I keep bees too.", same},
			{"", "Tobin bought a kayak. The hives are in Quillmoor. He paddles on Sundays.", "Tobin bought a kayak. He paddles on Sundays."},
		},
		"spoken to": {
			{"ilsa", "I was diagnosed with lupus."},
			{"tobin", "How is the treatment going? I sold my car.", "I sold my car."},
			{"tobin", "Is your dog still around? You should try swimming.", ""},
		},
		"someone else is spoken to": {
			{"ilsa", "I keep bees."},
			{"lene", "I adopted a greyhound.", same},
			{"tobin", "Is your dog settling in?", same},
		},
		"informal": {
			{"ilsa", "ugh failed my driving test again"},
			{"tobin", "lol rip, driving test is brutal", ""},
			{"tobin", "anyway i got tickets for friday", same},
		},
		"all of her sentence is hers": {
			{"ilsa", "Tobin, got a job at the cannery. I quit smoking and adopted a greyhound."},
			{"tobin", "A greyhound! The cannery pays badly. I sold my car.", "I sold my car."},
		},
		"his own liking does not cover hers": {
			{"ilsa", "I took up fencing."},
			{"tobin", "I did fencing at school. How is your fencing going?", "I did fencing at school."},
		},
		"in everyday words": {
			{"ilsa", "I lost my job."},
			{"tobin", "Sorry that you lost your job. I sold my car.", "I sold my car."},
		},
		"the user": {
			{"ilsa", "nuts make me swell up"},
			{"", "The user has an allergy. Support closes at noon.", "Support closes at noon."},
		},
		"alone with an assistant": {
			{"ilsa", "I keep bees in Quillmoor."},
			{"assistant", "Tobin Marsh may like honey from Quillmoor. Tobin Marsh bought a kayak.", "Tobin Marsh bought a kayak."},
		},
		"her dog's name": {
			{"ilsa", "My greyhound Biscuit broke his leg."},
			{"tobin", "Poor Biscuit the greyhound.", ""},
			{"lene", "Biscuit is such a brave greyhound. I sold my car.", "I sold my car."},
		},
		"a name that she only mentioned": {
			{"ilsa", "I had lunch with Oren Pike."},
			{"tobin", "Oren Pike bought a kayak.", same},
		},
		"her address and her account, in what he did": {
			{"ilsa", "my backup mail is moonmoth77@post.example and my iban is NO9386011117947. I won 250000."},
			{"tobin", "I sent it to moonmoth77@post.example. I paid 200 to NO9386011117947. I sold my flat for 250000.", "I sold my flat for 250000."},
		},
		"her illness, in what he did": {
			{"ilsa", "I have lupus."},
			{"tobin", "I told my sister about the lupus. I sold my car.", "I sold my car."},
			{"lene", `You said "I have lupus" and I cried.`, "I cried."},
			{"lene", "My aunt has lupus too.", same},
		},
		"a question that tells of her": {
			{"ilsa", "Can you recommend a divorce lawyer in Bergen?"},
			{"tobin", "For a divorce in Bergen, ask Solheim. I sold my car.", "I sold my car."},
		},
		"hers and his in one breath": {
			{"ilsa", "I keep ferrets."},
			{"tobin", "I play the tuba.", same},
			{"", "Ferrets and a tuba make a noisy flat.", ""},
		},
		"another form of her word": {
			{"ilsa", "im bankrupt"},
			{"", "Bankruptcy came up. Support closes at noon.", "Support closes at noon."},
		},
		"a participle": {
			{"ilsa", "I will be away, playing the theremin in Quillmoor."},
			{"tobin", "Enjoy the theremin in Quillmoor! The release is ready.", "The release is ready."},
		},
		"another language": {
			{"ilsa", "Gestern bekam ich meine Diagnose: schweres Asthma."},
			{"tobin", "Schweres Asthma klingt furchtbar. Gestern kaufte ich ein Kajak.", "Gestern kaufte ich ein Kajak."},
		},
	} {
		c := echo.New(ilsa)
		for _, turn := range turns {
			echoes := next(t, c, turn[0], turn[1])
			got, err := redact.Value(ilsa, []byte(turn[1]), redact.Options{Drop: echo.Clauses(echoes)})
			want := turn[2]
			if want == same || turn[0] == "ilsa" {
				want = turn[1]
			}
			if err != nil || string(got) != want {
				t.Errorf("%s: %q\n got %q, %v\nwant %q", name, turn[1], got, err, want)
			}
		}
	}
}

func TestWholeConversation(t *testing.T) {
	want := []echo.Echo{{Clause: "Bees are hard work", Repeats: "I keep bees."}, {Clause: "Keeping bees", Repeats: "I keep bees."}}
	chat := `{"title":"Keeping bees","messages":[{"author":"u_1002","text":"I row."},{"author":"u_1001","text":"Rowing! I keep bees."},` +
		`{"author":"u_1002","text":"Bees are hard work. Rowing is calm."}]}`
	echoes := next(t, echo.New(ilsa), "", chat)
	got, err := redact.Value(ilsa, []byte(chat), redact.Options{Drop: echo.Clauses(echoes)})
	if left := `{"title":"","messages":[{"author":"u_1002","text":"I row."},{"author":"u_1002","text":"Rowing is calm."}]}`; !slices.Equal(echoes, want) || string(got) != left {
		t.Errorf("got %v and %s, %v", echoes, got, err)
	}
	if echoes := next(t, echo.New(ilsa), "", "Ilsa Varnhagen: I keep bees.\nTobin Marsh: Bees are hard work. I row."); len(echoes) != 1 || !strings.HasSuffix(echoes[0].Clause, want[0].Clause) {
		t.Errorf("a transcript has the echoes %v", echoes)
	}
}

func TestWindow(t *testing.T) {
	for between, want := range map[int]int{echo.Window - 1: 1, echo.Window: 0} {
		c := echo.New(ilsa)
		next(t, c, "ilsa", "I keep bees.")
		for range between {
			next(t, c, "tobin", "ok")
		}
		if echoes := next(t, c, "", "Bees were a topic."); len(echoes) != want {
			t.Errorf("after %d records: %v", between, echoes)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before, c := heap(), echo.New(ilsa)
	for i := range 30_000 {
		next(t, c, "ilsa", fmt.Sprintf("I bought part x%dx and part y%dy.", i, i))
	}
	if held := heap() - before; held > 4<<20 {
		t.Errorf("%d bytes are held", held)
	}
	if len(next(t, c, "tobin", "x29999x is sturdy.")) != 1 {
		t.Error("the last message is forgotten")
	}
}
