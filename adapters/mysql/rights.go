package mysql

import (
	"regexp"
	"slices"
	"strings"

	"unrecall/adapters"
)

// grantPattern matches a row of SHOW GRANTS that is about the whole server or a whole database.
var grantPattern = regexp.MustCompile("^(GRANT|REVOKE) ([A-Z_, ]+) ON (\\*|[\"`].+[\"`])\\.\\* (?:TO|FROM) ")

// In a grant, a database's name is a LIKE pattern. This turns it into a regular expression, after regexp.QuoteMeta.
var likeToRegexp = strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*")

// granted reports whether the user has a right on the whole database, directly or through a role.
func (s *session) granted(right string) (has bool) {
	for _, row := range s.grants {
		parts := grantPattern.FindStringSubmatch(row[0])
		if parts == nil {
			continue
		}
		rights, on := strings.Split(parts[2], ", "), parts[3]
		if !slices.Contains(rights, right) && rights[0] != "ALL PRIVILEGES" {
			continue
		}
		if on != "*" {
			pattern := likeToRegexp.Replace(regexp.QuoteMeta(on[1 : len(on)-1]))
			// Skip a grant for another database. Also skip PROCESS here, which counts only when granted on the whole server.
			if fits, _ := regexp.MatchString("^"+pattern+"$", s.store.database); !fits || right == "PROCESS" {
				continue
			}
		}
		if has = parts[1] == "GRANT"; !has {
			return false
		}
	}
	return has
}

// grant is the statement that gives the user rights on the database.
func (s *session) grant(rights string) string {
	return "GRANT " + rights + " ON " + backquote(s.store.database) + ".* TO " + s.user + ";"
}

// writingRights are what a change needs. Without TRIGGER, the catalog hides the triggers that would react to it.
var writingRights = []string{"SELECT", "UPDATE", "DELETE", "TRIGGER"}

func (s *session) mayWrite() bool {
	return !slices.ContainsFunc(writingRights, func(right string) bool { return !s.granted(right) })
}

// lacksRights is the fault that lists all the rights needed. PROCESS shows every foreign key and the open transactions.
func (s *session) lacksRights() error {
	return adapters.Faultf(adapters.Denied, nil, "the MySQL user lacks rights; %s GRANT PROCESS, %s ON *.* TO %s;",
		s.grant(strings.Join(writingRights, ", ")), s.choose("REPLICATION CLIENT", "REPLICA MONITOR"), s.user)
}
