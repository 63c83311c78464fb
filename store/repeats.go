package store

import (
	"context"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	repeats "github.com/courierd/courierd/store/internal/ent/repeat"
)

// answerRepeat records a request under a key that has placed an order, and answers it.
func (s *Store) answerRepeat(ctx context.Context, placed order.Order, request order.Request) (order.Order, error) {
	refused := placed.Request.Fingerprint != request.Fingerprint
	err := s.writer.Repeat.Create().SetCity(placed.City).SetOrderID(placed.ID).SetRefused(refused).SetCreatedAt(s.Now()).
		SetEntryPoint(request.Origin.EntryPoint).SetUserAgent(request.Origin.UserAgent).Exec(ctx)
	if err == nil && refused {
		return order.Order{}, refusal.New(refusal.IdempotencyKeyReused,
			"this idempotency key placed order %s, with a different body; a new order needs a new key", placed.ID)
	}
	return placed, err
}

// Repeats lists up to limit of an order's repeats with IDs above the given one, oldest first.
func (s *Store) Repeats(ctx context.Context, city, orderID string, after, limit int) ([]order.Repeat, error) {
	rows, err := s.reader.Repeat.Query().Where(repeats.City(city), repeats.OrderID(orderID), repeats.IDGT(after)).
		Order(repeats.ByID()).Limit(limit).All(ctx)
	return lists.Map(rows, func(row *ent.Repeat) order.Repeat {
		return order.Repeat{
			Origin: order.Origin{EntryPoint: row.EntryPoint, UserAgent: row.UserAgent}, ID: row.ID, Time: row.CreatedAt.UTC(), Refused: row.Refused,
		}
	}), err
}
