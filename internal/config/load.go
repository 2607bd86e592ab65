package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

const maxSize = 1 << 20

// Path returns the file that Load would read: path, else $UNRECALL_CONFIG, else unrecall.yaml.
func Path(path string) string { return cmp.Or(path, os.Getenv("UNRECALL_CONFIG"), "unrecall.yaml") }

// Load reads the file at Path(path), with the process's environment.
func Load(path string) (*Config, error) {
	path = Path(path)
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no config: %w; write one with `starter init`, or name yours with --config", err)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, err
	}
	cfg, err := Parse(data, os.Getenv)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cfg, nil
}

// Parse checks a config and expands its presets. Its error has a line for each problem.
func Parse(data []byte, getenv func(string) string) (*Config, error) {
	if len(data) > maxSize {
		return nil, errors.New("the config is over 1 MB, which is the limit")
	}
	root, err := parseYAML(data)
	if err != nil {
		return nil, err
	}
	r := &reader{getenv: getenv}
	cfg := readConfig(value{r: r}.child("", root))
	if err := r.err(); err != nil {
		return nil, err
	}
	return cfg, nil
}

func parseYAML(data []byte) (*yaml.Node, error) {
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the config is empty; write one with `starter init`")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err, string(data))
		case len(doc.Content) == 0 || doc.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document starts here; remove the ---", doc.Line)
		default:
			root = doc.Content[0]
		}
	}
}

// quotation matches the text that a YAML error quotes from the file. That text is removed, because
// it could be a password.
var quotation = regexp.MustCompile(` ?('[^']{2,}'|"[^"]{2,}")`)

// slips are common causes of YAML syntax errors. If the bad line contains sign, the error suggests
// fix.
var slips = []struct {
	sign, fix string
	// invisible is true for a whitespace mistake, which the parser may report one line too late.
	invisible bool
}{
	{"\u00a0", "replace the non-breaking space with an ordinary one", true},
	{"```", "remove the Markdown fence", false},
	{"\t", "indent with spaces, not tabs", true},
	{"${", "inside {…} or […], put quotes round a value that has a ${VARIABLE}", false},
	{"*", "put quotes round a value that starts with *", false},
}

func syntaxError(err error, text string) error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return errors.New("the config is not YAML")
	}
	if load.Stage == yaml.ReaderStage {
		return fmt.Errorf("the config is not UTF-8 text (%s); save it as UTF-8", load.Message)
	}
	message := load.Message
	if load.Stage != yaml.ParserStage {
		message = quotation.ReplaceAllString(message, "")
	}
	lines := strings.Split(text, "\n")
	for _, slip := range slips {
		for _, n := range []int{load.Mark.Line, load.ContextMark.Line, load.Mark.Line - 1} {
			if n >= 1 && n <= len(lines) && (n == load.Mark.Line || slip.invisible) && strings.Contains(lines[n-1], slip.sign) {
				return fmt.Errorf("line %d: not YAML: %s; %s", n, message, slip.fix)
			}
		}
	}
	return fmt.Errorf("line %d: not YAML: %s; check the indentation and the quotes", load.Mark.Line, message)
}
