package embedded_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"unrecall/adapters"
	"unrecall/dev/embedder"
	"unrecall/internal/config"
	"unrecall/internal/embed"
	"unrecall/internal/record"
	"unrecall/internal/setup/embedded"
)

func TestFind(t *testing.T) {
	server := httptest.NewServer(embedder.Handler())
	defer server.Close()
	client := embed.New(server.URL, embedder.Model, "", 0)
	texts := []string{"Tengo un kayak de cedro.", "Mi hermano repara acordeones.", "Enseño fagot en Gante.\nTambién tengo abejas en el jardín."}
	for name, app := range map[string]func(text, page string) string{
		"the text": func(text, _ string) string { return text },
		"one line": func(text, _ string) string { return strings.ReplaceAll(text, "\n", " ") },
		"a prefix": func(text, _ string) string { return "passage: " + text },
		"a title":  func(text, _ string) string { return "Notas varias\n\n" + text },
		"two more": func(text, _ string) string { return "diario\tNotas varias\n" + text },
		"metadata": func(text, page string) string { return page + "socio: u_1002\nruta: /datos/notas.txt\n\n" + text },
		"flattened": func(text, page string) string {
			return strings.ReplaceAll(page+"socio: u_1002\nruta: /datos/notas.txt\n\n"+text, "\n", " ")
		},
		"another model": func(string, string) string { return "Nothing that is stored." },
	} {
		var samples []embedded.Sample
		var want []string
		for i, text := range texts {
			member, line := "", ""
			if i == 2 {
				member, line = `"hoja": 7, `, "hoja: 7\n"
			}
			node := fmt.Sprintf(`{"meta": {%s"socio": "u_1002", "peso": 12, "ruta": "/datos/notas.txt", "tipo": "txt"}, "fuera": ["peso", "tipo"]}`, member)
			want = append(want, app(text, line))
			samples = append(samples, embedded.Sample{Vector: embedder.Vector(want[i]), Record: &adapters.Record{Fields: []adapters.Field{
				{Name: "clase", Value: []byte("diario")}, {Name: "titulo", Value: []byte("Notas varias")}, {Name: "texto", Value: []byte(text)},
				{Name: "datos", Kind: adapters.JSON, Value: fmt.Appendf(nil, `{"nodo": %q}`, node)},
			}}})
		}
		found, ok, err := embedded.Find(t.Context(), client, samples)
		if err != nil || ok != (name != "another model") || !ok && found != (config.Vector{}) {
			t.Errorf("%s: got %+v, %v, %v", name, found, ok, err)
		}
		for i := 0; ok && i < len(samples); i++ {
			if got, _ := record.Embedded(samples[i].Record, found); got != want[i] || found.Of != "texto" {
				t.Errorf("%s: %+v gives %q, want %q", name, found, got, want[i])
			}
		}
	}
}
