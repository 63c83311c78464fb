package order

import (
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/pricing"
)

// Order is one delivery. A time that has not come to pass is zero.
type Order struct {
	City   string
	ID     string
	Number string
	// Version is the number of events.
	Version int64
	State   State

	Request    Request
	MerchantID string
	// CustomerID is empty for an order on account.
	CustomerID     string
	Reference      string
	Pickup         Stop
	Dropoff        Stop
	WeightGrams    int
	GoodsValue     pricing.Money
	DistanceMeters int
	Price          pricing.Money
	ReadyTime      time.Time
	PromisedTime   time.Time

	CourierID      string
	CourierName    string
	CourierVehicle courier.Vehicle

	// Attempt counts the times that the order has started up the ladder.
	Attempt int
	// Rung counts from 1 while the order waits for a courier, and is 0 otherwise.
	Rung int
	// RungEndTime is zero on the last rung.
	RungEndTime time.Time
	// DueTime is when the scanner must next look at the order.
	DueTime      time.Time
	Attention    Attention
	CancelReason string

	CreateTime time.Time
	UpdateTime time.Time
	AssignTime time.Time
	PickupTime time.Time
	FinishTime time.Time
}

// Request identifies the call that placed an order, so that a repeat finds it.
type Request struct {
	Caller string
	Key    string
	// Fingerprint tells a repeat from another order under the same key.
	Fingerprint string
}

// Stop is one end of a delivery. Its JSON is stored.
type Stop struct {
	Point        geo.Point `json:"point"`
	Address      string    `json:"address,omitempty"`
	ContactName  string    `json:"contactName,omitempty"`
	ContactPhone string    `json:"contactPhone,omitempty"`
	Note         string    `json:"note,omitempty"`
}

// Attention says why an order is in the dispatchers' queue; "" if it is not.
type Attention string

// The reasons for attention.
const (
	NoCourier        Attention = "NO_COURIER"
	Overdue          Attention = "OVERDUE"
	CourierSuspended Attention = "COURIER_SUSPENDED"
)

// Payment is a capture that the operator's payment provider reported.
type Payment struct {
	OrderID   string
	EventID   string
	Amount    pricing.Money
	OccurTime time.Time
}
