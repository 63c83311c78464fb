// Package watch wakes those who follow an order when it changes. A wake-up
// carries nothing and may be lost, so a watcher reads the order itself, and also
// does so now and then unasked.
package watch

import (
	"sync"

	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

// Hub knows who follows which order. The zero value is ready.
type Hub struct {
	mu       sync.Mutex
	watchers map[string]map[chan struct{}]struct{}
}

// Follow returns a channel that receives after the order changes, until stop.
func (h *Hub) Follow(orderID string) (changed <-chan struct{}, stop func()) {
	watcher := make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers == nil {
		h.watchers = make(map[string]map[chan struct{}]struct{})
	}
	if h.watchers[orderID] == nil {
		h.watchers[orderID] = make(map[chan struct{}]struct{})
	}
	h.watchers[orderID][watcher] = struct{}{}
	return watcher, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.watchers[orderID], watcher)
		if len(h.watchers[orderID]) == 0 {
			delete(h.watchers, orderID)
		}
	}
}

// Notice wakes the watchers of the orders that changed.
func (h *Hub) Notice(change store.Change) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, id := range change.OrderIDs {
		for watcher := range h.watchers[id] {
			wake.Nudge(watcher)
		}
	}
}
