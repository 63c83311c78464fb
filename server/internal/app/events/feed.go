// Package events holds the use cases by which other programs hear of orders: the feed that they
// read, and the webhooks that call them. Package outbox does the calling.
package events

import (
	"context"
	"fmt"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/store"
)

// Service carries them out.
type Service struct{ *app.Env }

// Feed returns up to limit events after a cursor, and the cursor after them. The cursor may also be
// "" for the oldest that is kept, or "now". A merchant gets only their own.
func (s Service) Feed(
	ctx context.Context, who access.Principal, cityID, cursor string, limit int,
) (notices []order.Notice, next string, err error) {
	shard, allowed, err := s.Narrow(ctx, who, access.ReadEvents, access.Resource{City: cityID})
	if err != nil {
		return nil, "", err
	}
	var after store.Cursor
	switch cursor {
	case "":
	case "now":
		after, err = shard.FeedEnd(ctx)
	default:
		after, err = parseCursor(cityID, cursor)
	}
	if err != nil {
		return nil, "", err
	}
	notices, end, err := shard.Notices(ctx, allowed.MerchantID, after, limit)
	return notices, cursorText(cityID, end), err
}

// cursorText names the city, since another's cursor would skip events in silence. Users store it.
func cursorText(cityID string, c store.Cursor) string {
	return fmt.Sprintf("%d.%d.%s", c.Batch, c.ID, cityID)
}

func parseCursor(cityID, text string) (c store.Cursor, err error) {
	_, err = fmt.Sscanf(text, "%d.%d.", &c.Batch, &c.ID)
	if err != nil || c.Batch < 1 || cursorText(cityID, c) != text {
		return c, refusal.Invalid("cursor", `is not "now" or a next_cursor of this city's events`)
	}
	return c, nil
}
