package engine

import (
	"context"
	"errors"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/casefile"
	"unrecall/internal/config"
	"unrecall/internal/erasure"
	"unrecall/internal/keyring"
	"unrecall/internal/plan"
	"unrecall/internal/record"
)

const (
	noteControls          = "controls/"
	controlsPerCollection = 3
	// candidateBatch is how many records are checked against the manifest at once.
	candidateBatch = 50
	// maxStays bounds the records in and around mixed items that are watched, per collection.
	maxStays = 2000
)

var errEnough = errors.New("enough")

// watched are the keys in one collection that a deletion stage must leave.
type watched struct {
	// Controls are other people's records. Stays are in and around mixed items.
	Controls [][]byte `json:"controls"`
	Stays    [][]byte `json:"stays"`
	// Begun is true once a stage has started. Early counts the controls that had gone by then, and so not by our doing.
	Begun bool `json:"begun,omitempty"`
	Early int  `json:"early,omitempty"`
	// Taken is true if one went while a stage ran, in a store that cannot say what a delete took with it.
	Taken bool `json:"taken,omitempty"`
}

// Controls is what became of the records that a deletion stage had to leave.
type Controls struct {
	// Control is intact, lost or no_control.
	Control string `json:"control"`
	// StaysLost counts the records in and around mixed items that have gone.
	StaysLost int `json:"stays_lost,omitempty"`
}

// NoteControls notes, just before a deletion stage, records that must still be there after it.
func (e *Engine) NoteControls(ctx context.Context, step Step) error {
	o, release, err := e.at(ctx, step)
	if err != nil {
		return err
	}
	defer release()
	d := e.Config.Destination(step.Destination)
	collections, err := o.concerned(ctx, d)
	if err != nil {
		return err
	}
	noted := map[string]watched{}
	for _, c := range collections {
		if c.Layer == config.Cache || d.Service() { // entries expire; a service lists no one else
			continue
		}
		var w watched
		if w.Controls, err = o.controls(ctx, c); err != nil {
			return err
		}
		if w.Stays, err = o.stays(ctx, c); err != nil {
			return err
		}
		noted[c.Name] = w
	}
	return o.file.SetNote(ctx, noteControls+d.Name, noted)
}

func (o *open) controls(ctx context.Context, c *config.Collection) (controls [][]byte, err error) {
	search := o.search(c)
	var candidates []string
	sift := func() error {
		listed, err := o.file.InManifest(ctx, o.refs(c, candidates))
		for _, key := range candidates {
			if len(controls) < controlsPerCollection && !listed[record.Ref(o.file.Digests, c, key)] {
				controls = append(controls, []byte(key))
			}
		}
		if candidates = nil; err == nil && len(controls) == controlsPerCollection {
			return errEnough
		}
		return err
	}
	err = o.Stores.Get(c.Destination).Scan(ctx, c.Name, adapters.Scan{Visit: func(r *adapters.Record) error {
		if hit, _ := search.Screen(r); !hit {
			candidates = append(candidates, r.Clone().Key)
		}
		if len(candidates) == candidateBatch {
			return sift()
		}
		return nil
	}})
	if err == nil {
		err = sift()
	}
	if errors.Is(err, errEnough) {
		err = nil
	}
	return controls, err
}

func (o *open) stays(ctx context.Context, c *config.Collection) (stays [][]byte, err error) {
	var keys []string
	states := []plan.State{plan.Kept, plan.Held, plan.Spared, plan.Ready, plan.Done}
	// A store that watches its deletes cannot take a waiting row unseen. If one goes, the app removed it, and it ends as absent.
	if _, watches := o.Stores.Get(c.Destination).(adapters.Relational); !watches {
		states = append(states, plan.Waiting, plan.Following)
	}
	err = o.file.EachItem(ctx, casefile.Filter{Destination: c.Destination, Collection: c.Name, States: states, Staying: true, Limit: maxStays},
		func(it *plan.Item) { keys = append(keys, it.Facts.Key) })
	if err != nil {
		return nil, err
	}
	present, err := o.present(ctx, c, keys)
	for key := range present {
		stays = append(stays, []byte(key))
	}
	return stays, err
}

func (o *open) refs(c *config.Collection, keys []string) []keyring.Digest {
	refs := make([]keyring.Digest, len(keys))
	for i, key := range keys {
		refs[i] = record.Ref(o.file.Digests, c, key)
	}
	return refs
}

// beforeStage notes how many controls the app has removed before the first deletion.
func (o *open) beforeStage(ctx context.Context, destination string) error {
	return o.revisitControls(ctx, destination, func(w *watched, lost func() int) {
		if !w.Begun {
			w.Begun, w.Early = true, lost()
		}
	})
}

func (o *open) afterStage(ctx context.Context, destination string) error {
	if _, watches := o.Stores.Get(destination).(adapters.Relational); watches {
		return nil
	}
	return o.revisitControls(ctx, destination, func(w *watched, lost func() int) { w.Taken = w.Taken || lost() > w.Early })
}

func (o *open) revisitControls(ctx context.Context, destination string, visit func(w *watched, lost func() int)) error {
	var noted map[string]watched
	err, changed := o.file.Note(ctx, noteControls+destination, &noted), false
	for name, w := range noted {
		c, was := o.Config.Collection(destination, name), w
		if c == nil || len(w.Controls) == 0 {
			continue
		}
		visit(&w, func() (lost int) {
			if err == nil {
				_, lost, err = o.lookFor(ctx, c, w.Controls)
			}
			return lost
		})
		noted[name], changed = w, changed || w.Begun != was.Begun || w.Taken != was.Taken
	}
	if err != nil || !changed {
		return err
	}
	return o.file.SetNote(ctx, noteControls+destination, noted)
}

// CheckControls reads back what NoteControls noted.
func (e *Engine) CheckControls(ctx context.Context, step Step) (Controls, error) {
	o, release, err := e.at(ctx, step)
	if err != nil {
		return Controls{}, err
	}
	defer release()
	return o.checkControls(ctx, step.Destination)
}

func (o *open) checkControls(ctx context.Context, destination string) (Controls, error) {
	var noted map[string]watched
	if err := o.file.Note(ctx, noteControls+destination, &noted); err != nil {
		return Controls{}, err
	}
	result := Controls{Control: erasure.NoControl}
	var allPresent, allLost int
	for name, w := range noted {
		c, err := o.collection(destination, name)
		if err != nil {
			return result, err
		}
		present, lost, err := o.lookFor(ctx, c, w.Controls)
		if err != nil {
			return result, err
		}
		// The app may remove one at any time. Of more than that, or of all, we must suspect ourselves.
		if lost == controlsPerCollection || lost > 0 && w.Taken || w.Begun && lost-w.Early > 1 {
			result.Control = erasure.ControlLost
		}
		allPresent, allLost = allPresent+present, allLost+lost
		if _, lost, err = o.lookFor(ctx, c, w.Stays); err != nil {
			return result, err
		}
		result.StaysLost += lost
	}
	switch {
	case allPresent == 0 && allLost > 0:
		result.Control = erasure.ControlLost
	case allPresent > 0 && result.Control == erasure.NoControl:
		result.Control = erasure.ControlIntact
	}
	return result, nil
}

// lookFor counts the keys that are present, and those that are gone without any case having deleted them.
func (o *open) lookFor(ctx context.Context, c *config.Collection, noted [][]byte) (present, lost int, err error) {
	keys := make([]string, len(noted))
	for i, key := range noted {
		keys[i] = string(key)
	}
	records, err := o.present(ctx, c, keys)
	if err != nil {
		return 0, 0, err
	}
	missing := slices.DeleteFunc(keys, func(key string) bool { return records[key] })
	if len(missing) == 0 {
		return len(records), 0, nil
	}
	explained, err := o.Casefile.Deleting(ctx, o.refs(c, missing))
	return len(records), len(missing) - len(explained), err
}
