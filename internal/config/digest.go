package config

import (
	"crypto/sha256"
	"fmt"
)

// Digest returns a hash that is equal for two configs if they search the same collections in the
// same way. URLs and limits are left out, because they may differ from worker to worker.
func (c *Config) Digest() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %v %v\n", c.TaskQueue, c.Directory, c.Retained)
	for _, d := range c.Destinations {
		fmt.Fprintf(hash, "%q %q %q %q %q\n", d.Name, d.Kind, d.Ghost, d.Exclude, d.ContactsVia)
		for _, col := range d.Collections {
			plain := *col
			plain.Sources, plain.Joins, plain.NotesOn, plain.Retain = nil, nil, nil, nil
			fmt.Fprintf(hash, "%v %v\n", plain, col.Retain)
			for kind, links := range [][]*Source{col.Sources, col.Joins, col.NotesOn} {
				fmt.Fprintln(hash, links == nil)
				for _, link := range links {
					fmt.Fprintf(hash, "%d %v %q %q\n", kind, link.Field, link.Of.Ref(), link.Key)
				}
			}
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
