package sampleapp

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"strconv"
	"strings"
	"text/template"

	"unrecall/dev/embedder"
)

// ConfigOptions is what a config needs beyond the app's own names.
type ConfigOptions struct {
	// URL is where Handler is served. Without it the config has no drill, and no local embedder.
	URL string
	// TaskQueue is empty for Unrecall's default.
	TaskQueue string
	// ExcludeOthers keeps other namespaces' classes, labels and keys off the receipt's exceptions.
	ExcludeOthers bool
}

//go:embed unrecall.yaml.tmpl
var configText string

var configTemplate = template.Must(template.New("config").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(configText))

// Config returns the text of an unrecall.yaml for this app. It holds the addresses and passwords
// of Options.Env, CASEFILE_URL among them. More top-level keys can be appended to it.
func (a *App) Config(opts ConfigOptions) string {
	model := a.opts.Embedder
	if opts.URL != "" {
		model = cmp.Or(model, &Model{URL: opts.URL + "/v1", Name: embedder.Model})
	}
	var text strings.Builder
	err := configTemplate.Execute(&text, struct {
		ConfigOptions
		Names
		Env      map[string]string
		Embedder *Model
	}{opts, a.Names, a.opts.Env, model})
	if err != nil {
		panic(err) // only a mistake in the template can cause this
	}
	return text.String()
}

// ReadEnv reads the variables that `make up` wrote, for Options.Env.
func ReadEnv(path string) (map[string]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; run `make up`", err)
	}
	env := map[string]string{}
	for line := range strings.Lines(string(data)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		env[name] = value
	}
	return env, nil
}
