package store

import (
	"errors"

	"github.com/courierd/courierd/store/internal/dialect"
)

// ErrConflict means that another transaction changed a row first.
var ErrConflict = dialect.ErrConflict

// Trouble is a reason why the database is of no use until somebody acts.
type Trouble = dialect.Trouble

// Troubles lists them all.
var Troubles = dialect.Troubles

// Unavailable reports whether a failure is the database's and likely to pass.
func Unavailable(err error) bool { return dialect.Unavailable(err) }

// Lost reports whether a failure means that the database was of no use, and not just busy.
func Lost(err error) bool { return dialect.Unreachable(err) }

// ShardDown reports whether a failure is Unavailable only for the cities on one of Vitess's shards.
func ShardDown(err error) bool { return dialect.ShardDown(err) }

// conflictIfDuplicate is for an insert whose key was free when the transaction
// looked: running it again finds the row that won.
func conflictIfDuplicate(err error) error {
	if dialect.DuplicateKey(err) {
		return errors.Join(ErrConflict, err)
	}
	return err
}

// exactlyOne judges a conditional update. Each raises a version, because MySQL
// counts the rows changed and not the rows matched.
func exactlyOne(updated int, err error) error {
	if err == nil && updated != 1 {
		return ErrConflict
	}
	return err
}
