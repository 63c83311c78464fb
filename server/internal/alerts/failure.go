package alerts

import (
	"context"
	"fmt"

	"github.com/courierd/courierd/server/internal/wake"
)

// SayCityFailed tells the chat that a city's work has stopped on a node. It needs no database, and
// keeps trying until the chat has taken it or ctx ends. The cause stays in the log, since it may quote users' data.
func (r *Robot) SayCityFailed(ctx context.Context, cityID, node string) {
	const failed = "courierd, %s: CITY FAILED on node %s, and may be making no offers. " +
		"It is being tried again, and other cities are not affected. The node's log says why."
	text := fmt.Sprintf(failed, plain(cityID), node)
	for r.Say(ctx, text) != nil {
		if !wake.After(ctx, lookEvery) {
			return
		}
	}
}
