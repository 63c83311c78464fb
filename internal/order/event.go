package order

import "time"

// Actor is who makes a change: a token's role and subject.
type Actor struct {
	Role string
	ID   string
}

// System is the actor of timeouts and dispatch.
var System = Actor{Role: "system", ID: "courierd"}

// Cause says who makes a change, and when.
type Cause struct {
	Actor Actor
	Time  time.Time
	// CommandID is set when a courier's command makes the change.
	CommandID string
}

// EventKind says what happened to an order.
type EventKind string

// The kinds of event.
const (
	StateChanged   EventKind = "STATE_CHANGED"
	Offered        EventKind = "OFFERED"
	OfferDeclined  EventKind = "OFFER_DECLINED"
	OfferExpired   EventKind = "OFFER_EXPIRED"
	OfferWithdrawn EventKind = "OFFER_WITHDRAWN"
	Escalated      EventKind = "ESCALATED"
	Flagged        EventKind = "FLAGGED"
)

// Event records one change to an order.
type Event struct {
	Cause
	OrderID string
	// Version and State are the order's after the change.
	Version   int64
	State     State
	Kind      EventKind
	Reason    string
	CourierID string
	// CourierVersion is set where a job is taken or freed, and LoadLimit where one
	// is taken. They let an audit replay a courier's load without trusting clocks.
	CourierVersion int64
	LoadLimit      int
}

// TakesJob reports whether the event adds to its courier's load.
func (e Event) TakesJob() bool { return e.CourierVersion != 0 && e.State.Held() }

// FreesJob reports whether the event takes from its courier's load.
func (e Event) FreesJob() bool { return e.CourierVersion != 0 && !e.State.Held() }
