package casefile

import (
	"encoding/json"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"

	fastjson "github.com/segmentio/encoding/json"
)

func TestTheFastDecoderReadsFactsAsTheStandardOneDoes(t *testing.T) {
	same := func(facts sealedFacts) bool {
		var standard, fast sealedFacts
		text, err := json.Marshal(facts)
		return err == nil && json.Unmarshal(text, &standard) == nil && fastjson.Unmarshal(text, &fast) == nil && reflect.DeepEqual(standard, fast)
	}
	if quick.Check(same, &quick.Config{MaxCount: 30, Rand: rand.New(rand.NewSource(1))}) != nil {
		t.Error("the decoders differ")
	}
}
