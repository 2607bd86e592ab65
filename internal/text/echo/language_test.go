package echo_test

import (
	"slices"
	"testing"

	"unrecall/internal/text/echo"
	"unrecall/internal/text/redact"
)

func TestOnlyHisOwnNewsStaysInEachLanguage(t *testing.T) {
	for _, c := range [][3]string{
		{"I used to work on a ward, but I had to stop.", "Would you ever go back to nursing? ", "I bought a kayak."},
		{"Ich habe früher auf einer Station gearbeitet.", "Würdest du wieder in die Pflege gehen? ", "Ich habe ein Kajak gekauft."},
		{"Je travaillais dans un service de nuit.", "Tu reprendrais les soins infirmiers ? ", "J'ai acheté un kayak."},
		{"Antes trabajaba en una planta del hospital.", "¿Volverías a la enfermería? ", "Compré un kayak."},
		{"Eu trabalhava numa ala do hospital.", "Você voltaria para a enfermagem? ", "Comprei um caiaque."},
		{"Prima lavoravo in un reparto.", "Torneresti a fare l'infermiera? ", "Ho comprato un kayak."},
		{"Ik werkte vroeger op een afdeling.", "Zou je weer de verpleging in gaan? ", "Ik heb een kajak gekocht."},
		{"我以前在病房工作。", "你还想回去当护士吗？", "我买了一艘皮划艇。"},
		{"前は病棟で働いていたんだ。", "また看護師に戻りたい？", "カヤックを買ったよ。"},
		{"예전에 병동에서 일했어요.", "다시 간호사로 돌아갈 건가요? ", "저는 카약을 샀어요."},
	} {
		conversation := echo.New(ilsa)
		next(t, conversation, "ilsa", c[0])
		echoes := next(t, conversation, "tobin", c[1]+c[2])
		got, err := redact.Value(ilsa, []byte(c[1]+c[2]), redact.Options{Drop: echo.Clauses(echoes)})
		if string(got) != c[2] || slices.ContainsFunc(echoes, func(e echo.Echo) bool { return e.Unread }) {
			t.Errorf("%s became %q, %v, by %v", c[1]+c[2], got, err, echoes)
		}
	}
}

func TestTopicAndRepeats(t *testing.T) {
	r := echo.Record{Values: [][]byte{[]byte("I was diagnosed in May, and I bought a kayak. Tobin Marsh bought a kayak. The user keeps bees.")}}
	if got := echo.Clauses(echo.Topic(ilsa, "my diagnoses, bee", r)); !slices.Equal(got, []string{"I was diagnosed in May", "The user keeps bees"}) {
		t.Errorf("the topic takes %q", got)
	}
	if got := echo.Clauses(echo.Repeats(ilsa, []string{"I finally bought myself a kayak!"}, r)); !slices.Equal(got, []string{"I bought a kayak"}) {
		t.Errorf("the repeats are %q", got)
	}
}
