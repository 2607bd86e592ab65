package decode

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// Bare returns the text without markup that can split a word, and with quoted-printable decoded. ok is false if nothing
// changed. Callers must search v too, because Bare can lose text: it drops tag attributes, and may mistake an ordinary
// "id=20" for quoted-printable, where "=20" is a space.
func Bare(v View) (bare View, ok bool) {
	bare = v
	if Printable(v.Text) {
		bare = unquotePrintable(bare)
		bare, _ = bare.resolve(unescaper{})
	}
	if hasTag(bare.Text) {
		bare = untag(bare)
	}
	if hasMarks(bare.Text) {
		bare = unmark(bare)
	}
	return bare, len(bare.Text) != len(v.Text)
}

// builder builds a new View (a decoded text) from an existing one, and tracks where each byte was in the original text.
type builder struct {
	from View
	View
}

func newBuilder(from View) *builder {
	return &builder{from, View{make([]byte, 0, len(from.Text)), make([]int32, 0, len(from.Text)+1)}}
}

func (b *builder) keep(start, end int) {
	b.Text = append(b.Text, b.from.Text[start:end]...)
	for i := start; i < end; i++ {
		b.offsets = append(b.offsets, int32(b.from.Source(i)))
	}
}

// put appends replacement text, and maps all its bytes to offset at.
func (b *builder) put(at int, text string) {
	b.Text = append(b.Text, text...)
	for range len(text) {
		b.offsets = append(b.offsets, int32(b.from.Source(at)))
	}
}

func (b *builder) done() View {
	b.offsets = append(b.offsets, int32(b.from.Source(len(b.from.Text))))
	return b.View
}

func hasTag(text []byte) bool {
	for {
		i := bytes.IndexByte(text, '<')
		if i < 0 || i+2 >= len(text) {
			return false
		}
		if text = text[i+1:]; text[0] == '/' || text[0] == '!' || isLower(text[0]|0x20) {
			return bytes.IndexByte(text, '>') > 0
		}
	}
}

var blocks = " address article blockquote body br dd div dl dt footer h1 h2 h3 h4 h5 h6 head header hr html li ol option p pre section sep table tbody td th title tr ul w:p w:br w:tab "

// untag drops tags and comments. A tag that ends a block leaves a line break.
func untag(v View) View {
	b, z, at := newBuilder(v), html.NewTokenizer(bytes.NewReader(v.Text)), 0
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		z.NextIsNotRawText()
		end := at + len(z.Raw())
		name, _ := z.TagName()
		switch {
		// <ilsa@v.example> is an address, not a tag.
		case kind == html.TextToken, bytes.IndexByte(name, '@') >= 0, bytes.HasPrefix(v.Text[at:], []byte("<![CDATA[")):
			b.keep(at, end)
		case len(name) > 0 && strings.Contains(blocks, " "+string(name)+" "):
			b.put(at, "\n")
		}
		at = end
	}
	b.keep(at, len(v.Text))
	return b.done()
}

// marks matches Markdown emphasis and link targets, BBCode tags and terminal colour codes.
var marks = regexp.MustCompile("[*`]+|~~|\\]\\([^()\\s]{1,500}\\)|(?i:\\[/?(?:[bius]|colou?r|size|font|url|email)(?:=[^\\[\\]]{1,500})?\\])|\\[|\x1b\\[[0-9;]*m")

// hasMarks reports whether markup could split a search term: emphasis inside a word, or any link or tag.
// Emphasis around whole words cannot split a term.
func hasMarks(text []byte) bool {
	joins := func(c byte) bool { return isAlnum(c) || c >= 0x80 || c == '@' }
	for i := 1; i+1 < len(text); i++ {
		switch c := text[i]; c {
		case '*', '`', '~':
			end := i
			for end+1 < len(text) && text[end] == c {
				end++
			}
			if (joins(text[i-1]) || text[i-1] == '.') && joins(text[end]) {
				return true
			}
			i = max(i, end-1)
		case ']':
			if text[i+1] == '(' {
				return true
			}
		case '[':
			if text[i+1] == '/' || text[i-1] == 0x1b {
				return true
			}
		}
	}
	return false
}

func unmark(v View) View {
	b, at := newBuilder(v), 0
	for _, mark := range marks.FindAllIndex(v.Text, -1) {
		b.keep(at, mark[0])
		at = mark[1]
	}
	b.keep(at, len(v.Text))
	return b.done()
}

var pairedTag = regexp.MustCompile(`<(/?)([a-zA-Z][\w:-]*)(?:\s[^<>]*)?>|\[(/?)([bius]|colou?r|size|font|url|email)(?:=[^\[\]]*)?\]`)

// Unpaired returns the tags in stretch whose opening or closing partner is outside it. Text that replaces the
// stretch must keep these tags, or the surrounding markup would break.
func Unpaired(stretch []byte) string {
	var names, tags []string
	for _, m := range pairedTag.FindAllSubmatch(stretch, -1) {
		name, closes := strings.ToLower(string(m[2])+string(m[4])), len(m[1])+len(m[3]) > 0
		switch n := len(names) - 1; {
		case bytes.HasSuffix(m[0], []byte("/>")) || strings.Contains(" br wbr hr img sep ", " "+name+" "):
		case closes && n >= 0 && names[n] == name:
			names, tags = names[:n], tags[:n]
		case closes:
			names, tags = append(names, ""), append(tags, string(m[0]))
		default:
			names, tags = append(names, name), append(tags, string(m[0]))
		}
	}
	return strings.Join(tags, "")
}
