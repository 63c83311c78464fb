package commit

import (
	"context"
	"sync"
)

// Turns makes changes under one key go one at a time. Left to race, a hundred sent at
// once would each be decided up to a hundred times. The zero value is ready.
type Turns struct {
	// held has, by key, a channel that is closed when the turn ends.
	held sync.Map
}

// Take waits for a key's turn, which lasts until release is called.
func (t *Turns) Take(ctx context.Context, key string) (release func(), err error) {
	mine := make(chan struct{})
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
