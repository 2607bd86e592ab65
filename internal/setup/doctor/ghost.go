package doctor

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"unrecall/adapters"
	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
)

const addGhost = "add a row for a deleted user, and give its id as the destination's `ghost`"

// ghost checks the destination's ghost: the placeholder id that replaces an erased customer's id in
// records that stay. It must not be a real customer's id, and each such field must accept it.
func (e *exam) ghost(ctx context.Context, own, all []sampled) {
	id, before := e.destination.Ghost, len(e.checks)
	block := func(text, fix string) {
		e.checks = append(e.checks, Check{Part: e.destination.Name, Level: Blocks, Text: text, Fix: fix, Line: e.destination.GhostLine})
	}
	has := map[*profile.Table]bool{}
	for _, people := range all {
		if id == "" || people.Rank == 0 {
			continue
		}
		rows, err := people.read(ctx, id)
		if has[people.Table] = len(rows) > 0; err != nil {
			e.fail("", err)
		} else if slices.ContainsFunc(rows, func(r adapters.Record) bool { return !people.StandsIn(&r) }) {
			block("the ghost is the id of what looks like a real person in "+people.config.Ref()+", who would be given erased customers' records",
				addGhost+"; name it Deleted user, with an address that ends in .invalid")
		}
	}
	for _, s := range own {
		for _, c := range s.Columns {
			owner, reference := picks(s.config.Owner, c), picks(s.config.Refers, c)
			if c.Fixed || c.List || !c.Field() || c.Emails() || !owner && (!reference || !c.Required && len(s.config.Owner) > 0) {
				continue
			}
			if id == "" && c.Required && (reference || s.outlivesOwner(all)) {
				s.warn(addGhost, "%s cannot be null and there is no ghost, so a record that is to stay would wait in review", c.Path)
			} else if why := refuses(c, id, has); id == "" || why == "" || !s.mayStay() {
				continue
			} else if len(c.Links) == 1 && c.Links[0].To.Table.Rank == profile.Staff {
				s.warn("add a row with the ghost's id there too, if staff are ever erased", "%s would refuse the ghost, %s", c.Path, why)
			} else {
				block(fmt.Sprintf("%s of %s would refuse the ghost, %s", c.Path, s.Name, why), addGhost)
			}
		}
	}
	if id != "" && len(own) > 0 && len(e.checks) == before {
		e.add(OK, "", "the ghost is no customer, and the owner fields accept it", "")
	}
}

// outlivesOwner reports whether a record might have to stay after its owner is erased: because the
// law requires it, because it also concerns another person, or because other records point to it.
func (s sampled) outlivesOwner(all []sampled) bool {
	c := s.config
	party := slices.ContainsFunc(c.Refers, func(r config.Selector) bool { return r.As == config.Party })
	return c.Retain != nil || party || len(c.Owner) > 1 || s.Prose() && c.Layer != config.Cache || slices.ContainsFunc(all, func(from sampled) bool {
		return !from.config.DerivesFrom(c) && slices.ContainsFunc(from.Links(), func(l *profile.Link) bool { return l.To.Table == s.Table && l.ForeignKey != nil })
	})
}

// mayStay reports whether a record could stay and be given the ghost id. In a preset's optional
// tables, only retained records can: the others are tokens and memberships, which are always
// deleted.
func (s sampled) mayStay() bool {
	return !s.config.Optional || len(s.exam.destination.Presets) == 0 || s.config.Retain != nil
}

// refuses says why a field cannot hold the ghost id, or returns "" if it can. has tells which
// tables of people have a row with that id.
func refuses(c *profile.Column, ghost string, has map[*profile.Table]bool) (why string) {
	for _, l := range c.Links {
		if l.ForeignKey != nil && l.To.Table.Rank != 0 && !has[l.To.Table] {
			return "since its foreign key finds no such row in " + l.To.Table.Name
		}
	}
	if len(c.Table.Sample) == 0 || !c.Table.Relational() {
		return ""
	}
	_, notNumber := strconv.ParseInt(ghost, 10, 64)
	for i := range c.Table.Sample {
		switch f := c.Table.Sample[i].Field(c.Path); {
		case f == nil:
		case f.Kind == adapters.Scalar && notNumber != nil:
			return "which is not a number"
		case f.Typed && uuid.Validate(string(f.Value)) == nil && uuid.Validate(ghost) != nil:
			return "which is not a UUID"
		}
	}
	return ""
}
