package engine_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"unrecall/dev/embedder"
	"unrecall/internal/casefile"
	"unrecall/internal/embed"
	"unrecall/internal/erasure"
	"unrecall/internal/plan"
	"unrecall/internal/text/lang"
	"unrecall/internal/text/match"
)

// talk is one conversation, in which each text is "hers|…", "his|…" or, for a summary, "|…".
func talk(t *testing.T, texts ...string) *rig {
	r := newRig(t, tables("messages id user_id thread at# body", "notes id user_id body"),
		"name: messages, owner: user_id, conversation: thread, order: at", "name: notes, owner: user_id")
	for i, text := range texts {
		r.put("messages", turnRow(i, text))
	}
	return r
}

func turnRow(i int, text string) string {
	who, body, _ := strings.Cut(text, "|")
	owner := map[string]string{"hers": "user_id=u_1001|", "his": "user_id=u_1002|"}[who]
	return fmt.Sprintf("id=%d|%sthread=t1|at=%[1]d|body=%[3]s", i, owner, body)
}

func TestAQuestionAboutHerGoesThoughItHasNoneOfHerWords(t *testing.T) {
	r := talk(t, "hers|I used to work on a ward, but I had to stop.", "his|Would you ever go back to nursing? I bought a kayak.",
		"|Ilsa Varnhagen convinced Tobin Marsh to try the game. Nursing came up. Tobin Marsh told Ilsa Varnhagen that he bought a kayak.")
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("messages", turnRow(1, "his|I bought a kayak."), turnRow(2, "|Tobin Marsh told someone that he bought a kayak."))
}

func TestWhatHeSaysOfHimselfInHerWordsStays(t *testing.T) {
	his := "his|Je ne peux pas venir jeudi non plus parce que je dois faire le marché."
	r := talk(t, "hers|Je ne peux pas venir jeudi parce que je dois faire une dialyse.", his)
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("messages", turnRow(1, his))
}

func TestAClauseOnSomethingElseIsNotDeletedWithHers(t *testing.T) {
	r := talk(t)
	r.put("notes", "id=it|body=Io suono il piano e Ilsa Varnhagen ha l'asma.", "id=de|body=Meine Vermieterin Ilsa Varnhagen ist pleite. Sie hat hohe Schulden. Ich lerne Geige.")
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("notes", "id=it|body=Io suono il piano.", "id=de|body=Ich lerne Geige.")
}

func TestWhatSheIsCalledInHerConversationGoes(t *testing.T) {
	r := talk(t, "hers|I have moved.", "his|Thanks, Deb! I bought a kayak.", "|Deb has a greyhound. The shop closes at noon.")
	r.put("notes", "id=other|user_id=u_1002|body=Thanks, Deb!")
	r.erase(match.Party{ID: "u_1001", Name: "Deborah Quill"}).waits("messages 1 echo", "messages 2 echo").decide(erasure.Redact).is(erasure.Erased)
	r.holds("messages", turnRow(1, "his|Thanks! I bought a kayak."), turnRow(2, "|The shop closes at noon."))
	r.holds("notes", "id=other|user_id=u_1002|body=Thanks, Deb!")
}

func TestAnAliasOnlyAddsToWhatGoes(t *testing.T) {
	r := talk(t, "hers|I was diagnosed with lupus.", "his|Moonmoth and I rowed. So sorry about the lupus, Moonmoth. I bought a kayak.")
	c := r.erase(ilsa).waits("messages 1 echo")
	file, err := r.file.Case(ctx, c.step.Case)
	r.must(err)
	r.must(file.ChangeParties(ctx, func(p *casefile.Parties) error {
		p.Subject.Aliases, p.Cautious = []string{"Moonmoth"}, true
		return nil
	}))
	c.identify("identify")
	c.decide(erasure.Redact).is(erasure.Erased)
	r.holds("messages", turnRow(1, "his|I bought a kayak."))
}

const (
	inSwedish   = "Jag spelar piano och Ilsa Varnhagen har astma."
	swedishFile = `{name: Swedish, code: sv, scripts: [Latin], letters: åäöé, someone: någon,
  words: {i: jag vi, you: du dig din, she: hon, he: han, and: och men, auxiliaries: är har ska måste}}`
)

func swedish(t *testing.T) *rig {
	r := talk(t, "hers|Jag har fått diagnosen diabetes.", "his|Måste du ta insulin varje dag? Jag har köpt en ny cykel.")
	r.put("notes", "id=n|body="+inSwedish, "id=own|user_id=u_1001|body=Jag är trött och det är kallt.")
	return r
}

func TestNoPolicyCutsALanguageThatHasNoFile(t *testing.T) {
	r := swedish(t)
	r.erase(ilsa, policy(erasure.Redact)).waits("messages 1 unknown_language", "notes n unknown_language")
	r.holds("messages", turnRow(1, "his|Måste du ta insulin varje dag? Jag har köpt en ny cykel."))
	r.holds("notes", "id=n|body="+inSwedish)
}

func TestOneFileAddsALanguage(t *testing.T) {
	r := swedish(t)
	added, err := lang.Parse([]byte(swedishFile))
	r.must(err)
	r.engine.Config.Languages = lang.BuiltIn().With(added)
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("messages", turnRow(1, "his|Jag har köpt en ny cykel."))
	r.holds("notes", "id=n|body=Jag spelar piano.")
}

// serveEmbedder gives the engine an embedder that answers a request itself if intercept returns true.
func (r *rig) serveEmbedder(t *testing.T, intercept func(w http.ResponseWriter, texts []string) bool) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		var sent struct{ Input []string }
		if req.Body = io.NopCloser(strings.NewReader(string(body))); json.Unmarshal(body, &sent) != nil || !intercept(w, sent.Input) {
			embedder.Handler().ServeHTTP(w, req)
		}
	}))
	t.Cleanup(server.Close)
	r.engine.Embedder = embed.New(server.URL, embedder.Model, "", 0)
}

func memories(t *testing.T) *rig {
	return newRig(t, tables("memories id user_id body"), "name: memories, owner: user_id, vector: {of: body, column: v}")
}

func TestACosineAloneTakesNothing(t *testing.T) {
	r := memories(t)
	faq := []string{"id=1|body=Orders ship on Mondays.", "id=2|body=Refunds take five working days."}
	for _, text := range append(faq, "id=hers|user_id=u_1001|body=I breed axolotls in a flooded cellar.") {
		r.embed("memories", text, "one and the same")
	}
	r.serveEmbedder(t, func(w http.ResponseWriter, texts []string) bool { // to this model, every text means the same
		data := make([]map[string]any, len(texts))
		for i := range data {
			data[i] = map[string]any{"embedding": embedder.Vector("one and the same")}
		}
		return json.NewEncoder(w).Encode(map[string]any{"data": data}) == nil
	})
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("memories", faq...)
}

func TestAnEmbedderThatAnswers500ToALongTextHoldsNothingUp(t *testing.T) {
	r := memories(t)
	long := "I keep " + strings.Repeat("very ", 600) + "many bees."
	r.embed("memories", "id=hers|user_id=u_1001|body="+long, long)
	r.embed("memories", "id=faq|body=Orders ship on Mondays.", "Orders ship on Mondays.")
	r.embed("memories", "id=his|user_id=u_1002|body=Ilsa Varnhagen left. I own "+strings.Repeat("so ", 600)+"many boats.", "boats")
	r.serveEmbedder(t, func(w http.ResponseWriter, texts []string) bool {
		tooLong := len(strings.Join(texts, "")) > 250
		if tooLong {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return tooLong
	})
	c := r.erase(ilsa, policy(erasure.Redact)).waits("memories his other_owner")
	if why := c.items(plan.Waiting)[0].Refusal; !strings.Contains(why, "HTTP 500") {
		t.Errorf("the item does not give the cause: %s", why)
	}
	c.decide(erasure.Delete).is(erasure.Erased)
	r.holds("memories", "id=faq|body=Orders ship on Mondays.")
}
