package server

import (
	"time"

	"github.com/courierd/courierd/server/internal/api"
)

// Limits says how much a node takes from its callers. Any that is 0 is off.
type Limits struct {
	// These are calls a second, for each caller.
	StaffRate, MerchantRate, PhoneRate int
	// OrdersAtOnce is how many new orders are worked on together. Other kinds of work have room in proportion.
	OrdersAtOnce int
	// ConnectRate is how many new gRPC connections are taken on each second. More wait.
	ConnectRate int
	// AuthTimeout is how long a connection may go without a valid token.
	AuthTimeout time.Duration
}

func (l Limits) start() *api.Limits {
	return api.NewLimits(api.Rates{Staff: l.StaffRate, Merchant: l.MerchantRate, Phone: l.PhoneRate}, l.OrdersAtOnce)
}
