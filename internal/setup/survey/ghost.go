package survey

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"unrecall/internal/config"
	"unrecall/internal/setup/profile"
)

// ghost is the guessed placeholder id that replaces an erased customer's id. If no id was found,
// neededBy names a field that needs one.
type ghost struct{ id, neededBy string }

// guessGhost looks for a placeholder id that every field with a person's id accepts. One is needed
// if such a field cannot be null. If the field has a foreign key, a row with that id must exist.
func (p *destination) guessGhost() {
	var required, numbers, uuids bool
	var targets []*profile.Table
	var rows []string
	for _, t := range filter(p.listed(), func(t *table) bool { return t.Relational() }) {
		for i, s := range slices.Concat(t.owner, t.refers) {
			if s.Fixed || !s.Field() || s.List || s.as == config.About && s.link == nil {
				continue
			}
			required, numbers = required || s.Required, numbers || s.Numbers()
			uuids = uuids || s.Most(func(value string) bool { return uuid.Validate(value) == nil })
			if s.Required && (t.retain != nil || i >= len(t.owner)) {
				p.ghost.neededBy = t.Name + "." + s.Path
			}
			for _, l := range filter(s.Links, (*profile.Link).ToPerson) {
				if rows = append(rows, l.To.Table.Ghosts()...); l.ForeignKey != nil && l.To.Table.Rank != profile.Staff {
					targets = append(targets, l.To.Table)
				}
			}
		}
	}
	people := filter(p.tables, (*table).People)
	for _, id := range append(rows, map[bool]string{false: "0", true: uuid.Nil.String()}[uuids]) {
		fits := !slices.ContainsFunc(targets, func(t *profile.Table) bool { return !t.ID().Holds(id) }) && (!numbers || strings.Trim(id, "-0123456789") == "")
		taken := slices.ContainsFunc(people, func(t *table) bool { return t.ID().Holds(id) && !slices.Contains(t.Ghosts(), id) })
		if fits && !taken && (required || len(rows) > 0) {
			p.ghost.id = id
			return
		}
	}
}
