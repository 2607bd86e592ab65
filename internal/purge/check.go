package purge

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"unrecall/adapters"
	"unrecall/adapters/neo4j"
	"unrecall/internal/casefile"
	"unrecall/internal/erasure"
	"unrecall/internal/progress"
	"unrecall/internal/purge/residue"
	"unrecall/internal/receipt"
	"unrecall/internal/stores"
)

// controlRecords is how many live records are sampled as controls. The search must find at least
// one control in the files, which shows that it is able to find records there.
const controlRecords = 50

// Check searches the store's files for samples of the records that the cases erased. result is what
// Compact returned, and Check returns it with the findings added.
func (p *Purger) Check(ctx context.Context, task Task, result erasure.Purged) (erasure.Purged, error) {
	err := p.with(ctx, task, func(t *target) error {
		erased := map[string][]residue.Sample{}
		for _, r := range t.due {
			erased[r.CaseID] = append(erased[r.CaseID], residue.Decode(r.Samples)...)
		}
		maps.DeleteFunc(erased, func(_ string, samples []residue.Sample) bool { return !slices.ContainsFunc(samples, t.visible) })
		switch {
		case len(t.due) == 0:
			result.State = erasure.Clean
		case t.dataDir == "":
			problem(&result, "its files were not searched; give it a data_dir that the worker can read")
		case len(erased) == 0:
			problem(&result, "its cases left nothing to search for: what they erased was too short, or an earlier release erased it")
		default:
			return t.check(ctx, erased, &result)
		}
		return nil
	})
	return result, err
}

func (t *target) isNeo4j() bool {
	d := t.Config.Destination(t.Destination)
	return d != nil && d.Kind == neo4j.Driver.Kind
}

// visible reports whether the store writes a sample's bytes unchanged, so that a search can find
// them. Neo4j packs short strings into fewer bits.
func (t *target) visible(s residue.Sample) bool {
	const longestPacked = 43
	return s.Length > longestPacked || !t.isNeo4j()
}

func (t *target) check(ctx context.Context, erased map[string][]residue.Sample, result *erasure.Purged) error {
	sampler, all := residue.NewSampler(t.key), slices.Concat(slices.Collect(maps.Values(erased))...)
	controls, err := t.controls(ctx, sampler)
	if err != nil {
		return err
	}
	search, isVector := sampler.NewSearch(all), func(s residue.Sample) bool { return s.Vector }
	for _, vector := range []bool{false, true} {
		search.Controls = append(search.Controls, sampler.NewSearch(slices.DeleteFunc(slices.Clone(controls), func(s residue.Sample) bool { return s.Vector != vector })))
	}
	_, compacted := t.store.(adapters.Purger)
	if d := t.Config.Destination(t.Destination); d != nil && d.Driver().PartialPurge {
		compacted = false
	}
	if t.isNeo4j() {
		search.Form, search.Width = residue.Doubles, 8
	} else if !compacted {
		search.Form, search.Width = residue.Scaled, 4
	}
	found, err := search.Below(ctx, t.dataDir, progress.Start(ctx, "reading the files of "+t.Name(), 0).Add)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		problem(result, "its data_dir cannot be read on the worker's machine; check the path and its rights")
		return nil
	}
	seen := map[uint64]bool{}
	for _, digests := range found.Files {
		maps.Copy(seen, digests)
	}
	isSeen := func(s residue.Sample) bool { return seen[s.Digest] }
	vectors := slices.ContainsFunc(all, isVector)
	alive, err := t.alive(ctx, sampler, slices.DeleteFunc(all, func(s residue.Sample) bool { return !isSeen(s) }))
	if err != nil {
		return err
	}
	left, gone, again, doubtful := sift(erased, seen, alive)
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(found.Files)), func(path string) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(found.Files[path])), func(digest uint64) bool { return left[digest] })
	})

	sound := len(result.Problems) == 0 // trust the search only if compaction had no problem: a skipped step may leave unsampled bytes
	if found.Unreadable > 0 {
		sound = false
		problem(result, receipt.Count(found.Unreadable, "file")+" in its data_dir could not be read; let the worker read them all")
	}
	if !slices.ContainsFunc(controls, isSeen) {
		sound = false
		problem(result, "the search did not find records that are still there either, so it proves nothing; check that data_dir is this store's, and is not encrypted or compressed")
	}
	if compressor, ok := t.store.(adapters.Compressor); ok && sound {
		if compresses, err := compressor.Compresses(ctx); err != nil {
			return err
		} else if compresses {
			sound = false
			problem(result, "the store compresses its files, or does not let this user ask whether it does, so the search can miss erased bytes that are there")
		}
	}
	if sound && !compacted && vectors && slices.ContainsFunc(controls, isVector) &&
		!slices.ContainsFunc(controls, func(s residue.Sample) bool { return s.Vector && isSeen(s) }) {
		sound = false
		problem(result, "the search did not find the vectors that are still there, so it proves nothing of the erased ones; the store keeps them in a form that it cannot read")
	}
	if doubtful > 0 {
		problem(result, "most of what "+receipt.Count(doubtful, "case")+" erased is in records that are there now; run `starter recheck`, in case a backup was restored")
	}
	unsampled := len(t.cases(func(r casefile.Remains) bool { return !compacted && erased[r.CaseID] == nil }))
	if unsampled > 0 {
		problem(result, receipt.Count(unsampled, "case")+" left nothing to search for, and no step of a purge is sure to clear this store, so those bytes may be there still")
	}
	switch result.Files, result.Searched = len(paths), found.Read; {
	case len(paths) > 0:
		result.State = erasure.Remains
		problem(result, fmt.Sprintf("erased bytes are still in %s; %s", receipt.Count(len(paths), "file"), t.advice))
	case sound && doubtful+unsampled == 0:
		result.State = erasure.Clean
	default:
		result.State = erasure.Unchecked
	}
	if !sound {
		gone = nil
	}
	if err := t.Casefile.SetCompacted(ctx, t.Destination, t.Before, again, false); err != nil {
		return err
	}
	if err := t.Casefile.SetPurgeNote(ctx, t.note("gone"), gone); err != nil {
		return err
	}
	return t.Casefile.SetPurgeNote(ctx, pathsNote(t.Name()), paths[:min(len(paths), mostListed)])
}

// sift classifies the cases by which of their samples were seen in the files. A sample in alive
// does not count, because a live record has the same text and so the same vector.
//
// left has the erased samples that are still in the files. again lists the cases that have such
// samples, and gone those that have none. doubtful counts the cases where most records are also
// alive.
func sift(erased map[string][]residue.Sample, seen, alive map[uint64]bool) (left map[uint64]bool, gone, again []string, doubtful int) {
	left = map[uint64]bool{}
	for _, id := range slices.Sorted(maps.Keys(erased)) {
		// For each erased record, records says whether it has text that no live record has, and shared says whether a live record has any
		// of its samples.
		records, shared := map[uint16]bool{}, map[uint16]bool{}
		for _, s := range erased[id] {
			records[s.Record], shared[s.Record] = records[s.Record] || !s.Vector && !alive[s.Digest], shared[s.Record] || alive[s.Digest]
		}
		remains, own := false, 0
		for _, s := range erased[id] {
			if seen[s.Digest] && !alive[s.Digest] && (!s.Vector || !shared[s.Record] || records[s.Record]) {
				left[s.Digest], remains = true, true
			}
		}
		for record, hasOwn := range records {
			if hasOwn || !shared[record] {
				own++
			}
		}
		switch {
		case remains:
			again = append(again, id)
		case 2*own < len(records):
			doubtful++
		default:
			gone = append(gone, id)
		}
	}
	return left, gone, again, doubtful
}

// controls returns samples of live records, preferably from the collections that the cases changed.
func (t *target) controls(ctx context.Context, sampler residue.Sampler) (samples []residue.Sample, err error) {
	touched := func(name string) bool {
		return slices.ContainsFunc(t.due, func(r casefile.Remains) bool { return r.Collection == name })
	}
	for _, wanted := range []bool{true, false} {
		for _, name := range t.collections {
			if touched(name) != wanted || len(samples) >= controlRecords {
				continue
			}
			records, err := stores.Sample(ctx, t.store, name, controlRecords)
			keys := make([]string, len(records))
			for i := range records {
				keys[i] = records[i].Key
			}
			if err == nil && len(keys) > 0 {
				records, err = t.store.Read(ctx, name, keys) // read the records again by key, because a scan leaves out the vectors
			}
			if err != nil {
				return nil, err
			}
			for i := range records {
				samples = append(samples, sampler.Record(&records[i], nil)...)
			}
		}
	}
	return samples, nil
}

// alive scans the store, and returns the digests of the samples that also occur in a live record.
func (t *target) alive(ctx context.Context, sampler residue.Sampler, samples []residue.Sample) (map[uint64]bool, error) {
	alive, search := map[uint64]bool{}, sampler.NewSearch(samples)
	for i := 0; i < len(t.collections) && len(samples) > 0; i++ {
		meter := progress.Start(ctx, "comparing with "+t.Name()+"/"+t.collections[i], 0)
		err := t.store.Scan(ctx, t.collections[i], adapters.Scan{Visit: func(r *adapters.Record) error {
			for _, f := range r.Fields {
				search.In(f.Value, func(digest uint64) { alive[digest] = true })
				search.In(residue.Compressed(f.Value), func(digest uint64) { alive[digest] = true })
			}
			meter.Add(1)
			return nil
		}})
		if err != nil {
			return nil, err
		}
	}
	return alive, nil
}

func pathsNote(store string) string { return "paths/" + store }

// AddPaths fills in Paths for each store in a report: the files in which erased bytes were last
// found.
func AddPaths(ctx context.Context, file *casefile.File, report *erasure.Purge) error {
	if _, err := file.Ready(ctx); err != nil {
		return err
	}
	for _, store := range report.Stores() {
		if store.Files > 0 {
			if err := file.PurgeNote(ctx, pathsNote(store.Name), &store.Paths); err != nil {
				return err
			}
		}
	}
	return nil
}
