package echo

import (
	"errors"
	"math"
)

const (
	// fewestTerms is how many words that say something a text needs for its vector to mean much.
	fewestTerms = 2
	// sameMeaning is the least cosine of two texts that say the same.
	sameMeaning = 0.6
)

// paraphrases finds the open clauses that are closer to a sentence of the subject's than to
// anything that the others said. Sentences are embedded only once something is compared with them.
func (r *reply) paraphrases() error {
	if len(r.open) == 0 {
		return nil
	}
	var pending []*sentence
	texts := r.open[:len(r.open):len(r.open)]
	for _, s := range r.sentences {
		if s.compare && s.vector == nil {
			pending, texts = append(pending, s), append(texts, s.text)
		}
	}
	vectors, err := r.embed(texts)
	if err != nil {
		return err
	}
	if len(vectors) != len(texts) {
		return errors.New("the embedder did not give one vector for each text")
	}
	for i, s := range pending {
		s.vector = vectors[len(r.open)+i]
	}
	for i, text := range r.open {
		var nearest *sentence
		most := sameMeaning
		for _, s := range r.sentences {
			if c := cosine(vectors[i], s.vector); c >= most {
				nearest, most = s, c
			}
		}
		if nearest != nil && nearest.subject {
			r.echoes = append(r.echoes, Echo{Clause: text, Repeats: nearest.text})
		}
	}
	return nil
}

func cosine(a, b []float32) float64 {
	if len(a) != len(b) {
		return 0
	}
	var dot, aa, bb float32
	for i := range a {
		dot, aa, bb = dot+a[i]*b[i], aa+a[i]*a[i], bb+b[i]*b[i]
	}
	return float64(dot) / math.Sqrt(float64(aa)*float64(bb))
}
