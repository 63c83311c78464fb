// Package merchant describes the businesses that send orders. It is pure.
package merchant

import (
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
)

// Merchant is a business that sends orders.
type Merchant struct {
	City string
	ID   string
	Name string
	// Pickup is where their orders start unless they say otherwise. It may be nil.
	Pickup *order.Stop
	// ConfirmsOrders holds the orders that others place until the merchant confirms them.
	ConfirmsOrders bool
	// EstimatesReadyTimes gives their orders with no ready time their kitchen's usual one.
	EstimatesReadyTimes bool
	CreateTime          time.Time
	// Suspension is why the company has stopped their new orders, or "".
	Suspension string
	// Branches are in the order of their IDs.
	Branches []Branch
	// ImportColumns says what the headings of their spreadsheets mean, where they have had to say.
	ImportColumns map[string]string
}

// NotFound is the refusal for a merchant that does not exist.
func NotFound(id string) error {
	return refusal.New(refusal.NotFound, "merchant %.128q is not found", id)
}
