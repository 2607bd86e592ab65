package find

import (
	"encoding/binary"
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/record"
	"unrecall/internal/text/decode"
	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
	"unrecall/internal/text/repeat"
)

// maxWords bounds each list of words in an item's facts.
const maxWords = 4096

// compare fills in the digests and words that the plan needs to compare a derived record with its source. The
// record may be a full copy, or may repeat only text that stays, or text that is removed.
func (s *Search) compare(r *adapters.Record, f *plan.Facts) {
	c := s.Collection
	isSource := len(s.Derived(c)) > 0
	if len(c.Sources) == 0 && !isSource {
		return
	}
	capped := func(words []uint32) []uint32 { return words[:min(len(words), maxWords)] }
	texts := record.Texts(r, c)
	if main := record.Main(r, c, texts); len(c.Sources) > 0 && main != "" {
		f.Main = textDigest(s.Key, main)
		if decode.IsJSON([]byte(main)) {
			inside := adapters.Record{Fields: []adapters.Field{{Kind: adapters.JSON, Value: []byte(main)}}}
			for _, text := range record.Texts(&inside, &config.Collection{}) {
				f.Parts = append(f.Parts, textDigest(s.Key, text))
			}
		}
		switch {
		case f.Owned && !f.OtherOwner:
		case f.Original || len(c.Vectors) == 0:
			f.Words = capped(repeat.Words(texts...))
		default:
			f.Words = capped(repeat.Words(match.Texts([]byte(main))...))
		}
	}
	if !isSource {
		return
	}
	f.Texts = TextDigests(s.Key, r, c)
	all := repeat.Words(texts...)
	if own := f.Authored || f.About || !f.OtherOwner && (f.Owned || !f.Matches()); !own {
		left := make([]string, len(texts))
		for i, text := range texts {
			// On an error the result is empty, so all words count as lost.
			redacted, _ := redact.Value(s.Matcher, []byte(text), redact.Options{})
			left[i] = string(redacted)
		}
		f.Left = repeat.Words(left...)
	}
	f.Lost = capped(slices.DeleteFunc(all, func(word uint32) bool { return repeat.Shared([]uint32{word}, f.Left) > 0 }))
	f.Left = capped(f.Left)
}

// TextDigests returns digests of a record's texts, used to recognize copies of the record.
func TextDigests(key keyring.Key, r *adapters.Record, c *config.Collection) []uint64 {
	var digests []uint64
	texts := record.Texts(r, c)
	for _, text := range distinct(append(texts, record.Main(r, c, texts))) {
		digests = append(digests, textDigest(key, text))
	}
	return digests
}

func textDigest(key keyring.Key, text string) uint64 {
	digest := key.Digest("text", strings.TrimSpace(text))
	return binary.BigEndian.Uint64(digest[:])
}
