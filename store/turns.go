package store

import (
	"context"
	"sync"
)

// turns makes this node's changes to one courier go one at a time. Left to race, a
// hundred sent at once would each be decided up to a hundred times.
type turns struct{ held sync.Map }

func (t *turns) take(ctx context.Context, city, courierID string) (release func(), err error) {
	key, mine := courierKey{city, courierID}, make(chan struct{})
	for {
		stored, taken := t.held.LoadOrStore(key, mine)
		if !taken {
			return func() {
				t.held.Delete(key)
				close(mine)
			}, nil
		}
		theirs, _ := stored.(chan struct{})
		select {
		case <-theirs:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
