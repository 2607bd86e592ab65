package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"unrecall/adapters"
	"unrecall/adapters/all"
	"unrecall/internal/config"
	"unrecall/internal/setup/survey"
)

// embedderPart names the embedder in initParts, where it is listed as if it were a kind of store.
const embedderPart = "embedder"

// initParts returns what init can ask about: each kind of store that has inputs, then the embedder.
func initParts() []adapters.Driver {
	parts := slices.DeleteFunc(all.Drivers(), func(d adapters.Driver) bool { return d.Inputs == nil })
	return append(parts, adapters.Driver{Kind: embedderPart, Inputs: []adapters.Input{
		{Key: "url", Flag: "embedder", Variable: "EMBEDDER_URL", Usage: "an OpenAI-compatible embeddings `URL`"},
		{Key: "token", Variable: "EMBEDDER_TOKEN"},
	}})
}

// notReached is printed by every init. A Mem0 app often keeps its memories in Qdrant, and without
// this warning a config with only Mem0's history database would look complete.
const notReached = "Qdrant, which is Mem0's default store, is not reached. If the app uses it or another store that is not above, list that under `retained`."

type initOptions struct {
	model  string
	update bool
	// given maps each ${VARIABLE} in the drafted config to its value.
	given map[string]string
	// export lists the variables in given that the user still has to set.
	export []string
}

func newInitCommand(a *app) *cobra.Command {
	o := &initOptions{given: map[string]string{}, export: []string{}}
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Look at the stores and draft a config",
		Long: "Reads the stores, recognizes the frameworks that have a preset, and elsewhere guesses people, owners and links\n" +
			"from foreign keys, values and names. It writes a commented config, with ${VARIABLES} in place of connection\n" +
			"strings, and changes no store. With --update it adds what is new to the config that you have.\n\n" +
			"Each flag defaults to its variable; give it as \"\" to leave that store out. Secrets are read from\n",
		Example: "  starter init --postgres postgres://app@db/app --sqlite ~/.mem0/history.db",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd, a) },
	}
	var secrets []string
	for _, part := range initParts() {
		for _, in := range part.Inputs {
			switch {
			case in.Flag == "":
				secrets = append(secrets, in.Variable)
			case in.Variable == "":
				cmd.Flags().String(in.Flag, "", in.Usage)
			default:
				cmd.Flags().String(in.Flag, "", in.Usage+" ($"+in.Variable+")")
			}
		}
	}
	cmd.Long += inWords(secrets, "and") + "."
	cmd.Flags().StringVar(&o.model, "embedder-model", "", "the `MODEL` that the app embeds with")
	cmd.Flags().BoolVar(&o.update, "update", false, "add what is unlisted or unmapped to the existing config, whose stores are read")
	return cmd
}

func (o *initOptions) run(cmd *cobra.Command, a *app) error {
	path := config.Path(a.configPath)
	if o.update {
		return runUpdate(cmd, a, path)
	}
	if _, err := os.Lstat(path); err == nil {
		return badInput(fmt.Errorf("%s exists; add to it with --update, or name another file with --config", path))
	}
	req, err := o.request(cmd)
	if err != nil {
		return badInput(err)
	}
	text, found, err := survey.Draft(cmd.Context(), req)
	if err != nil {
		return surveyError(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // it holds no secret
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return a.print(cmd, map[string]any{"config": path, "destinations": found, "export": o.export, "not_reached": notReached}, o.report(path, found))
}

// surveyError marks an error as bad input, unless the error came from a store.
func surveyError(err error) error {
	if _, fromStore := errors.AsType[*adapters.Fault](err); fromStore {
		return err
	}
	return badInput(err)
}

func (o *initOptions) request(cmd *cobra.Command) (survey.Request, error) {
	var embedder []survey.Setting
	var tables, others []survey.Store
	var flags []string
	for _, part := range initParts() {
		given, err := o.settings(cmd, part.Inputs)
		if err != nil {
			return survey.Request{}, err
		}
		if part.Kind == embedderPart {
			embedder = given
			continue
		}
		flags = append(flags, "--"+part.Inputs[0].Flag)
		if store := (survey.Store{Name: part.Kind, Kind: part.Kind, Settings: given}); given != nil && part.Shape.Primary() {
			tables = append(tables, store)
		} else if given != nil {
			others = append(others, store)
		}
	}
	// init does not connect to the casefile, so a placeholder will do if its database does not
	// exist yet.
	casefile := o.reference("CASEFILE_URL", cmp.Or(os.Getenv("CASEFILE_URL"), "postgres://casefile.invalid/unrecall"))
	req := survey.Request{Casefile: casefile, Getenv: func(name string) string { return o.given[name] }}
	if embedder != nil && o.model != "" {
		req.Embedder = append(embedder, survey.Setting{Key: "model", Value: o.model})
	} else if o.model != "" || cmd.Flags().Changed("embedder") && embedder != nil {
		return req, errors.New("--embedder and --embedder-model go together; give both")
	}
	// Stores with tables come first, because records in other stores mostly derive from their rows.
	if req.Stores = slices.Concat(tables, others); len(req.Stores) == 0 {
		return req, errors.New("no store to look at; give " + inWords(flags, "or"))
	}
	return req, nil
}

// settings returns the config lines for one store or for the embedder, taken from flags and
// variables. It returns none if the first input, which is the address, is not given.
func (o *initOptions) settings(cmd *cobra.Command, inputs []adapters.Input) (lines []survey.Setting, err error) {
	for i, in := range inputs {
		value := os.Getenv(in.Variable)
		if flag := cmd.Flags().Lookup(in.Flag); flag != nil && flag.Changed {
			value = flag.Value.String()
		}
		if value == "" || i > 0 && lines == nil {
			continue
		}
		if in.Clean != nil {
			if value, err = in.Clean(value); err != nil {
				return nil, err
			}
		}
		if in.Variable != "" {
			value = o.reference(in.Variable, value)
		} else {
			value = strings.ReplaceAll(value, "${", "$${")
		}
		lines = append(lines, survey.Setting{Key: in.Key, Value: value})
	}
	return lines, nil
}

// inWords joins two or more items, for example as "a, b and c".
func inWords(items []string, conjunction string) string {
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// reference returns the ${VARIABLE} to write in the config in place of a value. If that variable is
// already set to another value, the name gets the prefix UNRECALL_, so that the config does not
// point at the wrong store.
func (o *initOptions) reference(variable, value string) string {
	if now := os.Getenv(variable); now != "" && now != value {
		variable = "UNRECALL_" + variable
	}
	if o.given[variable] = value; os.Getenv(variable) != value {
		o.export = append(o.export, variable)
	}
	return "${" + variable + "}"
}

func (o *initOptions) report(path string, found []survey.Found) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Wrote %s.\n\n", path)
	for _, f := range found {
		var parts []string
		if len(f.Presets) > 0 {
			parts = append(parts, "recognized "+strings.Join(f.Presets, ", "))
		}
		if f.Guessed > 0 {
			parts = append(parts, fmt.Sprintf("collections guessed: %d", f.Guessed))
		}
		if len(f.Unowned) > 0 {
			parts = append(parts, fmt.Sprintf("with no owner: %d", len(f.Unowned)))
		}
		fmt.Fprintf(&b, "  %-9s %s\n", f.Destination, cmp.Or(strings.Join(parts, "; "), "holds nothing; commented out"))
		if len(f.People) > 0 {
			fmt.Fprintf(&b, "  %-9s people: %s\n", "", strings.Join(f.People, ", "))
		}
		if len(f.Retained) > 0 {
			fmt.Fprintf(&b, "  %-9s retained as bookkeeping: %s\n", "", strings.Join(f.Retained, ", "))
		}
		if len(f.Unmapped) > 0 {
			fmt.Fprintf(&b, "  %-9s left for you to map: %s\n", "", graphic(strings.Join(f.Unmapped, ", ")))
		}
	}
	for _, f := range found {
		if f.NeedsFiles {
			fmt.Fprintf(&b, "\n%s has the paths of uploaded files. Give --files, or add a files destination, for each place that keeps them; until then, each case has an exception.\n", f.Destination)
		}
	}
	b.WriteString("\n" + notReached + "\n")
	b.WriteString("\nRead its guesses")
	if len(o.export) > 0 {
		b.WriteString(", set " + strings.Join(o.export, ", "))
	}
	b.WriteString(", then:\n  starter doctor")
	if path != config.Path("") {
		b.WriteString(" --config " + path)
	}
	return b.String() + "\n"
}
