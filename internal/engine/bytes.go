package engine

import (
	"context"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/keyring"
	"unrecall/internal/purge"
	"unrecall/internal/purge/residue"
)

// sampledRecords is how many records of a collection a stage takes samples of.
const sampledRecords = 64

// noteBytes saves samples of records that are about to be deleted, so that a purge can look for them on disk. For
// rewrites, left has what stays of each record, and only the rest is sampled.
func (st *stage) noteBytes(ctx context.Context, c *config.Collection, records, left []*adapters.Record) error {
	if len(records) == 0 || st.Config.Destination(c.Destination).Service() {
		return nil
	}
	if left == nil {
		left = make([]*adapters.Record, len(records))
	}
	var samples []residue.Sample
	var members []keyring.Digest
	sampler, known := residue.NewSampler(st.file.Digests), st.sampled[c.Name] > 0
	for i, r := range records {
		if member := r.Field(adapters.FieldCollection); member != nil {
			if digest := purge.Member(st.file.Digests, string(member.Value)); !slices.Contains(members, digest) {
				members = append(members, digest)
			}
		}
		if st.sampled[c.Name]++; st.sampled[c.Name] <= sampledRecords {
			samples = append(samples, sampler.Record(r, left[i])...)
		}
	}
	if known && len(samples)+len(members) == 0 {
		return nil
	}
	return st.file.AddRemains(ctx, c.Destination, c.Name, members, samples)
}
