package mysql

import (
	"context"
	"regexp"
	"strconv"

	"unrecall/adapters"
	"unrecall/adapters/internal/sqlstore"
)

// These patterns parse the output of SHOW ENGINE INNODB STATUS. The table INNODB_TRX is not used, because it is a cache
// that is not refreshed while anyone keeps polling it.
var (
	counterPattern = regexp.MustCompile(`(?m)^Trx id counter (\d+)`)
	writerPattern  = regexp.MustCompile(`(?m)^---TRANSACTION (\d+), ACTIVE.*\n(?:mysql tables in use.*\n)?.*undo log entries \d+.*(?:\n\w+ thread id (\d+))?`)
)

func (s *session) engineStatus(ctx context.Context) (string, error) {
	rows, err := s.rows(ctx, "SHOW ENGINE INNODB STATUS")
	if err != nil {
		return "", err
	} else if len(rows) == 0 || !counterPattern.MatchString(rows[0][2]) {
		return "", adapters.Faultf(adapters.Unsupported, nil, "the server does not list its open transactions; use MySQL or MariaDB with InnoDB")
	}
	return rows[0][2], nil
}

// Mark returns the next transaction id, which is higher than that of every transaction that has written so far.
func (s *Store) Mark(ctx context.Context) (mark string, err error) {
	err = s.Transact(ctx, sqlstore.Reading, "the server", func(tx *session) error {
		status, err := tx.engineStatus(ctx)
		if err == nil {
			mark = counterPattern.FindStringSubmatch(status)[1]
		}
		return err
	})
	return mark, err
}

// AwaitWriters waits for every transaction that wrote before the mark, because the server does not show which tables it
// wrote.
func (s *Store) AwaitWriters(ctx context.Context, mark string) error {
	next, err := strconv.ParseUint(mark, 10, 64)
	if err != nil {
		return adapters.Faultf(adapters.Failed, err, "the mark is not one that this store gave; start the case again")
	}
	return s.Await(ctx, func(tx *session) (string, error) {
		status, err := tx.engineStatus(ctx)
		for _, writer := range writerPattern.FindAllStringSubmatch(status, -1) {
			if id, _ := strconv.ParseUint(writer[1], 10, 64); id < next {
				who := "connection " + writer[2]
				if writer[2] == "" {
					who = "see XA RECOVER"
				}
				return "an older transaction (" + who + ") has written rows and is still open, so a search cannot see them yet; end it, and the case goes on", nil
			}
		}
		return "", err
	})
}
