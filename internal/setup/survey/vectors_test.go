package survey_test

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"testing"

	"unrecall/dev/embedder"
	"unrecall/dev/testenv"
	"unrecall/internal/config"
	"unrecall/internal/setup/survey"
)

func TestADraftSaysWhatTheAppEmbeds(t *testing.T) {
	t.Parallel()
	statements := "CREATE EXTENSION IF NOT EXISTS vector; CREATE TABLE trozos (id int PRIMARY KEY, titulo text, cuerpo text, v vector(256));"
	for i, body := range []string{"Tengo un kayak de cedro.", "Mi hermano repara acordeones.\nVive en Gante."} {
		vector, err := json.Marshal(embedder.Vector("Notas\n\n" + body))
		testenv.Must(t, err)
		statements += fmt.Sprintf("INSERT INTO trozos VALUES (%d, 'Notas', '%s', '%s');", i, body, vector)
	}
	url, _ := testenv.Postgres(t, statements)
	server := httptest.NewServer(embedder.Handler())
	defer server.Close()
	draft := func() []config.Vector {
		text, _, err := survey.Draft(t.Context(), survey.Request{
			Casefile: "postgres://casefile.invalid/db", Embedder: []survey.Setting{{Key: "url", Value: server.URL}, {Key: "model", Value: embedder.Model}},
			Stores: []survey.Store{{Name: "app", Kind: "postgres", Settings: []survey.Setting{{Key: "url", Value: url}}}},
		})
		testenv.Must(t, err)
		cfg, err := config.Parse([]byte(text), nil)
		testenv.Must(t, err)
		return cfg.Collection("app", "public.trozos").Vectors
	}
	testenv.Equal(t, "the vector", draft(), []config.Vector{{Name: "v", Of: "cuerpo", Template: "{titulo}\n\n{cuerpo}"}})
	server.Close()
	testenv.Equal(t, "the vector, with the embedder down", len(draft()), 0)
}
