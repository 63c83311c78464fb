package store

import (
	"context"
	"time"
)

// chore is slow work that goes through a city's orders once, oldest first.
type chore string

const (
	summing chore = "SUMMING"
	packing chore = "PACKING"
	// repacking follows the erasing of contacts, which adds an event.
	repacking chore = "REPACKING"
)

// bookmark says how far a chore has come. A stale owner may turn it back, which only repeats work.
type bookmark struct {
	Time time.Time `sql:"reached_at"`
	// OrderID tells apart the orders that have the same time.
	OrderID string `sql:"order_id"`
}

func (s *Shard) bookmark(ctx context.Context, of chore) (bookmark, error) {
	const query = "SELECT reached_at, order_id FROM bookmarks WHERE city = ? AND chore = ?"
	found, err := queryRows[bookmark](ctx, s.route.Readers, query, []any{s.cityID, string(of)})
	if len(found) == 0 {
		return bookmark{Time: time.Unix(0, 0).UTC()}, err
	}
	return bookmark{Time: found[0].Time.UTC(), OrderID: found[0].OrderID}, err
}

func (tx *transaction) moveBookmark(ctx context.Context, of chore, to bookmark) error {
	const remove = "DELETE FROM bookmarks WHERE city = ? AND chore = ?"
	if _, err := tx.db.ExecContext(ctx, remove, tx.shard.cityID, string(of)); err != nil {
		return err
	}
	const insert = "INSERT INTO bookmarks (city, chore, reached_at, order_id) VALUES (?, ?, ?, ?)"
	_, err := tx.db.ExecContext(ctx, insert, tx.shard.cityID, string(of), Storable(to.Time), to.OrderID)
	return conflictIfDuplicate(err)
}
