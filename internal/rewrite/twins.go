package rewrite

import (
	"crypto/md5" //nolint:gosec // the frameworks' own choice of checksum
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/sjson"

	"unrecall/adapters"
	"unrecall/internal/record"
)

// renewTwins recomputes each twin (a field computed from another) whose source changed, or that mentions the
// subject.
func (e Edit) renewTwins(before, after *adapters.Record) error {
	for _, twin := range e.Collection.Twins {
		old, has := record.Text(after, twin.Field)
		was, _ := record.Text(before, twin.Of)
		is, _ := record.Text(after, twin.Of)
		if !has || was == is && !e.mentions([]byte(old)) {
			continue
		}
		f, inner := record.Locate(after, twin.Field)
		value := twinOf(is, twin.As)
		if inner == "" {
			f.Value = []byte(value)
			continue
		}
		var err error
		if f.Value, err = sjson.SetBytes(f.Value, inner, value); err != nil {
			return fmt.Errorf("the twin %s cannot be renewed", twin.Field)
		}
	}
	return nil
}

func twinOf(text, as string) string {
	switch as {
	case "md5":
		return fmt.Sprintf("%x", md5.Sum([]byte(text))) //nolint:gosec // as above
	case "sha256":
		return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	case "words":
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
		}), " ")
	}
	return text
}
