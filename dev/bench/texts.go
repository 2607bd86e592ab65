package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"unrecall/internal/erasure"
	"unrecall/internal/text/match"
)

// ownTexts is how many records the subject owns in these rows, so that the search looks for copies of their words too.
const ownTexts = 50

// script makes up prose in one writing system, and has a subject whose name is written in it.
type script struct {
	subject match.Party
	// Words are made of these syllables, and have at most so many.
	syllables []string
	longest   int
	// space is what stands between words, and comma and stop are the punctuation.
	space, comma, stop string
}

var (
	english = script{subject, strings.Fields("the an er in on re at en or ti es is it al ar st to nd ing ed ou se ha as le ve co me de hi ri ro ic ne ea ra ce li ch be ma si om ur"), 3, " ", ", ", ". "}
	russian = script{
		match.Party{ID: subject.ID, Name: "Людмила Прокофьева", Emails: subject.Emails},
		strings.Fields("по на не то ст но ен ов ни ра во ко ро ли ка ер ет ал пр ре ла го ос от ть ва ол де ом ит ны ле та ск ель че да ме ди жи ую ых ся лю ще ёт"), 4, " ", ", ", ". ",
	}
	chinese = script{
		match.Party{ID: subject.ID, Name: "欧阳文静", Emails: subject.Emails},
		strings.Split("的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里用道行所然家种事成方多经么去法学如都同现当没动面起看定天分还进好小部其些主样理心她本前开但因只从想实文阳", ""), 2, "", "，", "。",
	}
)

// sentence has about twelve words of a vocabulary of 20,000. As in real text, a few words are very common and most are rare.
func (l script) sentence(random *rand.Rand) string {
	var text strings.Builder
	ranks := rand.NewZipf(random, 1.05, 2, 20_000)
	for i, n := 0, 6+random.IntN(12); i < n; i++ {
		spelling := rand.New(rand.NewPCG(ranks.Uint64(), 3)) //nolint:gosec // sample text
		letters := []rune(pick(spelling, l.syllables))
		for range spelling.IntN(l.longest) {
			letters = append(letters, []rune(pick(spelling, l.syllables))...)
		}
		if i == 0 || spelling.IntN(25) == 0 {
			letters[0] = []rune(strings.ToUpper(string(letters[0])))[0]
		}
		text.WriteString(string(letters))
		switch {
		case i == n-1:
			text.WriteString(l.stop)
		case random.IntN(8) == 0:
			text.WriteString(l.comma)
		default:
			text.WriteString(l.space)
		}
	}
	return text.String()
}

// sentences returns the lines of the file that -prose names, or else made-up sentences.
func (b *bench) sentences(l script) ([]string, error) {
	if b.prose != "" {
		text, err := os.ReadFile(b.prose)
		return strings.Split(strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", " \n"), "\n"), err
	}
	all, random := make([]string, 50_000), rand.New(rand.NewPCG(1, 4)) //nolint:gosec // sample text
	for i := range all {
		all[i] = l.sentence(random)
	}
	return all, nil
}

// layout writes one record of a row, from an opening and from as many texts as it asks for.
type layout func(n int, opening string, text func(characters int) string) string

func plainText(_ int, opening string, text func(int) string) string { return opening + text(150) }

// checkpoint is an agent's state of about 19 KB: a list of messages, as LangGraph stores them.
func checkpoint(n int, opening string, text func(int) string) string {
	type object = map[string]any
	var messages []object
	for i := range 31 {
		kind := []string{"Human", "AI"}[i%2]
		message := object{"content": opening + text(100) + "\n\n" + text(100), "type": strings.ToLower(kind), "id": key(fmt.Sprint("message", n), i), "additional_kwargs": object{}}
		if opening = ""; kind == "AI" {
			message["response_metadata"] = object{"model_name": "chat-large-2026-03-04", "finish_reason": "stop",
				"token_usage": object{"prompt_tokens": 90*i + n%70, "completion_tokens": 40 + n%90}, "created_at": time.Unix(int64(1.7e9+100*n+i), 0).UTC()}
		}
		messages = append(messages, object{"lc": 1, "type": "constructor", "id": []string{"langchain", "schema", "messages", kind + "Message"}, "kwargs": message})
	}
	state, _ := json.Marshal(object{"v": 4, "id": key("checkpoint", n), "channel_values": object{"messages": messages}}) // texts and numbers always encode
	return string(state)
}

// texts measures the search of one kind of text in Postgres beside streaming it, and then a recheck beside that search.
// The column is the SQL type that holds the text.
func (b *bench) texts(ctx context.Context, l script, write layout, column string, records int, what string, goal float64) error {
	sentences, err := b.sentences(l)
	if err != nil {
		return err
	}
	own, sentences := sentences[:len(sentences)/5], sentences[len(sentences)/5:] // the subject's sentences are in no other record
	record := func(n int) memory {
		m, opening, random := others(n), "", rand.New(rand.NewPCG(uint64(n), 5)) //nolint:gosec // sample text
		next := func() string { return pick(random, sentences) }
		switch {
		case n >= records:
			m.owner, next = l.subject.ID, func() string { return pick(random, own) }
		case n%mentionEvery == 0:
			opening = l.subject.Name + l.stop
		}
		m.text = write(n, opening, func(characters int) (text string) {
			for len([]rune(text)) < characters {
				text += next()
			}
			return text
		})
		return m
	}
	return b.at(ctx, []opener{openPostgres}, func(s *site) error {
		p, all := s.stores[0].(*postgres), records+ownTexts
		if _, err := p.conn.Exec(ctx, fmt.Sprintf("ALTER TABLE memories ALTER content TYPE %s USING content::%[1]s", column)); err != nil {
			return err
		}
		if err := s.load(ctx, record, 0, all); err != nil {
			return err
		}
		if err := s.start(ctx, ""); err != nil {
			return err
		}
		const past = 100
		for n := range past {
			if _, err := s.pastCase(ctx, n); err != nil {
				return err
			}
		}
		search := func(name string, who match.Party, planted int) *runner {
			return s.onWorker(name, func() (time.Duration, error) {
				id, status, err := s.runRequest(ctx, erasure.Request{Subject: who, DryRun: true})
				if err != nil {
					return 0, err
				}
				// By chance, a few other records have a run of the subject's words, and are found as copies.
				if found := status.Destinations[0].Found; found < planted || found > planted+records/100 {
					return 0, fmt.Errorf("%d records were planted, but the case ended as %+v", planted, status)
				}
				h, err := s.history(ctx, id)
				return h.scanning, err
			})
		}
		// If the subject owns records, those are read closely, and the store is also searched for copies of their words.
		named := search("a search", match.Party{Name: l.subject.Name, Emails: l.subject.Emails}, mentionsIn(records))
		owner := search("a search with copies", l.subject, mentionsIn(records)+ownTexts)
		stream, recheck := s.streaming(ctx, all), s.onWorker("a recheck", s.inVain(ctx, "", past, all))
		if err := s.race(named, stream, owner, recheck); err != nil {
			return err
		}
		b.table.against(sprintf("Identify in %d %s", records, what), named, stream, goal)
		b.table.against(sprintf("The same for a subject who owns %d of them, with the search for copies", ownTexts), owner, stream, goal)
		b.table.against(sprintf("A recheck of %d %s for %d past cases", records, what, past), recheck, owner, 2)
		b.table.aside("The same, beside a search with no copies", recheck.took, named.name, named.took)
		return nil
	})
}
