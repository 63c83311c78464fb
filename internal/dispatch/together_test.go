package dispatch

import (
	"testing"

	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
)

func TestGroupsSplitNoTripOrBundle(t *testing.T) {
	orders := make([]*order.Draft, 3*ordersPerGroup)
	for i := range orders {
		orders[i] = &order.Draft{}
	}
	last, planned := len(orders)-1, &prospect{Prospect: lookahead.Prospect{Trip: &lookahead.Trip{}}}
	orders[0].ID, orders[last].ID = "first", "last"
	orders[1].Offers = []order.Offer{{ID: "bundle", State: order.Open, Size: 2}}
	orders[last-1].Offers = orders[1].Offers
	groups := Snapshot{Outlook: Outlook{prospects: map[string]*prospect{"first": planned, "last": planned}}}.Together(orders)
	if len(groups) != 3 || len(groups[0]) != ordersPerGroup+2 || len(groups[2]) != ordersPerGroup-2 {
		t.Errorf("%d groups, the first with %d orders", len(groups), len(groups[0]))
	}
}
