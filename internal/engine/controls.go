package engine

import (
	"cmp"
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
	// maxStays limits how many records that must stay are checked in each collection.
	maxStays = 2000
	// If a search for controls reads more than longSearch records and finds too few, the rest of the pass reuses the ones that it found.
	longSearch = 10_000
)

var errEnough = errors.New("enough")

// watched holds the keys of records in one collection that must still exist after a deletion stage.
type watched struct {
	// Controls are records of other customers. Stays are records in the manifest that are not to be deleted.
	Controls [][]byte `json:"controls"`
	Stays    [][]byte `json:"stays"`
	// Exhausted is the pass in which a long search found too few controls, or 0.
	Exhausted int `json:"exhausted,omitempty"`
	// Begun is true once a stage has started. Early counts the controls that the app had already deleted by then.
	Begun bool `json:"begun,omitempty"`
	Early int  `json:"early,omitempty"`
	// Taken is true if a control disappeared during a stage, in a store that does not check its deletes for cascades.
	Taken bool `json:"taken,omitempty"`
}

// Controls reports whether the records that a deletion had to leave alone still exist.
type Controls struct {
	// Control is intact, lost or no_control.
	Control string `json:"control"`
	// StaysLost counts the manifest's records that were meant to stay and are gone.
	StaysLost int `json:"stays_lost,omitempty"`
}

// NoteControls notes, just before a deletion stage, records that must still be there after it.
func (e *Engine) NoteControls(ctx context.Context, step Step) error {
	o, release, err := e.openWithSlot(ctx, step)
	if err != nil {
		return err
	}
	defer release()
	d := e.Config.Destination(step.Destination)
	collections, err := o.concerned(ctx, d)
	if err != nil {
		return err
	}
	staying, err := o.mayHave(ctx, d, casefile.Filter{Staying: true})
	if err != nil {
		return err
	}
	noted, before := map[string]watched{}, map[string]watched{}
	if err := o.file.Note(ctx, noteControls+d.Name, &before); err != nil {
		return err
	}
	for _, c := range collections {
		if c.Layer == config.Cache || d.Service() { // cache entries expire by themselves, and a service cannot list other customers
			continue
		}
		w, err := o.controls(ctx, c, step.Pass, before[c.Name])
		if err == nil && staying(c) {
			w.Stays, err = o.stays(ctx, c)
		}
		if err != nil {
			return err
		}
		noted[c.Name] = w
	}
	return o.file.SetNote(ctx, noteControls+d.Name, noted)
}

// controls picks a few records of a collection that have nothing to do with the case.
func (o *open) controls(ctx context.Context, c *config.Collection, pass int, before watched) (w watched, err error) {
	search, read := o.search(c), 0
	var candidates []string
	sift := func() error {
		listed, err := o.file.InManifest(ctx, o.refs(c, candidates))
		for _, key := range candidates {
			if len(w.Controls) < controlsPerCollection && !listed[record.Ref(o.file.Digests, c, key)] {
				w.Controls = append(w.Controls, []byte(key))
			}
		}
		if candidates = nil; err == nil && len(w.Controls) == controlsPerCollection {
			return errEnough
		}
		return err
	}
	visit := func(r *adapters.Record) error {
		read++
		if hit, _ := search.Screen(r); !hit {
			candidates = append(candidates, r.Clone().Key)
		}
		if len(candidates) == candidateBatch {
			return sift()
		}
		return nil
	}
	if before.Exhausted != pass || pass == 0 {
		err = o.Stores.Get(c.Destination).Scan(ctx, c.Name, adapters.Scan{Visit: visit})
	} else {
		var records map[string]*adapters.Record
		records, err = o.readKeys(ctx, c, keyStrings(before.Controls))
		for _, r := range records {
			err = cmp.Or(err, visit(r))
		}
		w.Exhausted = pass
	}
	if err == nil {
		err = sift()
	}
	if errors.Is(err, errEnough) {
		return w, nil
	}
	if read > longSearch {
		w.Exhausted = pass
	}
	return w, err
}

func keyStrings(noted [][]byte) []string {
	keys := make([]string, len(noted))
	for i, key := range noted {
		keys[i] = string(key)
	}
	return keys
}

// checksCascades reports whether a store itself refuses a delete that would remove other records too.
func (o *open) checksCascades(destination string) bool {
	_, ok := o.Stores.Get(destination).(adapters.Relational)
	return ok
}

func (o *open) stays(ctx context.Context, c *config.Collection) (stays [][]byte, err error) {
	var keys []string
	states := []plan.State{plan.Kept, plan.Held, plan.Spared, plan.Ready, plan.Done}
	// Also check the items that wait for review, but only if a cascade from our deletes could remove them unnoticed. In other stores, only
	// the app can have removed such an item.
	if !o.checksCascades(c.Destination) {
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
	if o.checksCascades(destination) {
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
				_, lost, err = o.countLost(ctx, c, w.Controls)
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

// CheckControls checks that the records picked by NoteControls still exist.
func (e *Engine) CheckControls(ctx context.Context, step Step) (Controls, error) {
	o, release, err := e.openWithSlot(ctx, step)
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
		present, lost, err := o.countLost(ctx, c, w.Controls)
		if err != nil {
			return result, err
		}
		// Controls are other customers' records, which must survive. The app may delete one by itself. Report a loss if more are gone, or if
		// one vanished while we were deleting.
		if lost == controlsPerCollection || lost > 0 && w.Taken || w.Begun && lost-w.Early > 1 {
			result.Control = erasure.ControlLost
		}
		allPresent, allLost = allPresent+present, allLost+lost
		if _, lost, err = o.countLost(ctx, c, w.Stays); err != nil {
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

// countLost counts the keys that are present, and those that are gone although no case deleted them.
func (o *open) countLost(ctx context.Context, c *config.Collection, noted [][]byte) (present, lost int, err error) {
	keys := keyStrings(noted)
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
