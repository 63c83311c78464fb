package orders

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/store"
)

const (
	positionEvery = time.Second
	// A watch also rereads its order unasked, in case it missed a wake-up.
	rereadEvery = 5 * time.Second
)

// Watch shows an order now, after each change and each time that its courier may have moved, until it is finished.
func (s Service) Watch(ctx context.Context, who access.Principal, cityID, id string, show func(View) error) error {
	read := func() (order.Order, error) { return s.Read(ctx, who, access.ReadOrder, cityID, id) }
	return s.follow(ctx, who, id, read, func(o order.Order) error {
		if live, err := s.Cities.Couriers(ctx, o.City); err == nil && o.State.Held() {
			live.Watch(o.CourierID)
		}
		return show(s.view(ctx, who, o))
	})
}

func (s Service) follow(
	ctx context.Context, who access.Principal, id string,
	read func() (order.Order, error), show func(order.Order) error,
) error {
	changed, stop := s.Watches.Follow(id)
	defer stop()
	o, err := read()
	if err != nil {
		return err
	}
	expired := time.After(time.Until(who.ExpireTime))
	moved := time.Tick(positionEvery)
	reread := time.Tick(rereadEvery)
	for {
		if err := show(o); err != nil || o.State.Final() {
			return err
		}
		select {
		case <-moved:
			continue
		case <-changed:
		case <-reread:
		case <-expired:
			return token.Expired(who.ExpireTime)
		case <-s.Stopping:
			return app.ErrStopping
		case <-ctx.Done():
			return ctx.Err()
		}
		// While the database is away, the order stays as it was and its courier moves on.
		if current, err := read(); err == nil {
			o = current
		} else if !store.Unavailable(err) {
			return err
		}
	}
}
