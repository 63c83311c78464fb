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
	// EditVersion is the version at which the state or the courier last changed, or a
	// flag was raised.
	EditVersion int64
	State       State

	Request    Request
	MerchantID string
	// CustomerID is empty for an order on account.
	CustomerID  string
	Reference   string
	Pickup      Stop
	Dropoff     Stop
	WeightGrams int
	GoodsValue  pricing.Money
	// Vehicle is the only one that may carry the order, or "".
	Vehicle        courier.Vehicle
	DistanceMeters int
	Road           Road
	Proof          Proof
	// Outcome is what a sandbox's robots are to do, and "" in a real city.
	Outcome Outcome
	// Price includes the customer's tip, and CourierPay no tip.
	Price        pricing.Money
	CourierPay   pricing.Money
	Bill         Bill
	ReadyTime    time.Time
	PromisedTime time.Time
	// WindowStartTime and ReleaseTime are set for a scheduled order.
	WindowStartTime time.Time
	ReleaseTime     time.Time
	// Unconfirmed is true while the merchant's confirmation is still needed.
	Unconfirmed bool
	Run         Run

	Stage Stage
	// Attempt counts the times that the order has started up the ladder.
	Attempt int
	// WaitTime is when its goods began, or will begin, to wait for a courier in this attempt.
	WaitTime time.Time
	// Rung counts from 1 as the order climbs the ladder. It is 0 while the planner holds the
	// order or no vehicle can carry it, and again once a courier has firmly taken it.
	Rung        int
	HighestRung int
	// RungEndTime is zero on the last rung, and for a held order the end of the hold.
	RungEndTime time.Time
	// PoolRadiusMeters is 0 unless the order is in the pool.
	PoolRadiusMeters int
	// Tip is what the ladder adds to CourierPay.
	Tip pricing.Money
	// Trigger is set when dispatch owes the order a recorded search.
	Trigger Trigger

	CourierID      string
	CourierName    string
	CourierVehicle courier.Vehicle
	Urgent         bool
	// Assignments counts the times that the order has become Assigned.
	Assignments int
	// PastCouriers have held the order and lost it or given it up.
	PastCouriers []string
	// BarredCouriers are those of them who gave it up or were taken off it by hand.
	// They cannot grab it, or giving a job back would be a way to a tip.
	BarredCouriers []string
	Claims         Claims
	// TransferTo is the colleague with an open offer to take the order over.
	TransferTo string
	// Handover says where the goods were when they last changed courier, or is nil.
	Handover       *Stop
	FailedAttempts int
	FailureReason  string
	CancelReason   string
	Stars          int
	RatingComment  string
	Complaint      Complaint

	// StepEndTime is the deadline of any state but PendingAssign.
	StepEndTime time.Time
	// DueTime is when the scanner must next look: the first of all the deadlines.
	DueTime   time.Time
	Attention Attentions
	// Alerted is true once the order has been in the dispatchers' queue.
	Alerted bool

	CreateTime        time.Time
	UpdateTime        time.Time
	AssignTime        time.Time
	PickupTime        time.Time
	FinishTime        time.Time
	ClaimedPickupTime time.Time
	ClaimedFinishTime time.Time
	EraseTime         time.Time
}

// Request identifies the call that placed an order, so that a repeat finds it.
type Request struct {
	Caller string
	Key    string
	// Fingerprint tells a repeat from another order under the same key.
	Fingerprint string
	Origin      Origin
}

// Origin says where a request came from.
type Origin struct {
	// EntryPoint is "GRPC" or "REST".
	EntryPoint string
	UserAgent  string
}

// Repeat is a later request under an order's key.
type Repeat struct {
	Origin
	// ID orders the repeats.
	ID   int
	Time time.Time
	// Refused is true if its body was not the first one's.
	Refused bool
}

// Stop is one end of a delivery. Its JSON is stored.
type Stop struct {
	Point        geo.Point `json:"point"`
	Address      string    `json:"address,omitempty"`
	ContactName  string    `json:"contactName,omitempty"`
	ContactPhone string    `json:"contactPhone,omitempty"`
	Note         string    `json:"note,omitempty"`
	ContactEmail string    `json:"contactEmail,omitempty"`
	// Language is that of messages to the contact, or "" for the city's.
	Language string `json:"language,omitempty"`
	// OnRecord is true of a pickup taken from its merchant's record, and BranchID says from which branch.
	OnRecord bool   `json:"onRecord,omitempty"`
	BranchID string `json:"branchId,omitempty"`
	Door     Door   `json:"door,omitzero"`
	// SaidReady is true of a pickup whose sender has said, since placing the order, that the goods are there.
	SaidReady bool `json:"saidReady,omitempty"`
	// BookEntryID is set only in a request, which asks for the stop to be filled in from that entry.
	BookEntryID string `json:"-"`
}

// Stage says how far the search for a courier has come; "" if there is none.
type Stage string

// The stages.
const (
	StageConfirmation    Stage = "CONFIRMATION"
	StageScheduled       Stage = "SCHEDULED"
	StageHeld            Stage = "HELD"
	StageBooked          Stage = "BOOKED"
	StagePlanned         Stage = "PLANNED"
	StageOffer           Stage = "OFFER"
	StagePool            Stage = "POOL"
	StageAssign          Stage = "ASSIGN"
	StageUrgent          Stage = "URGENT"
	StageQueue           Stage = "QUEUE"
	StageAcknowledgement Stage = "ACKNOWLEDGEMENT"
)

// Outcome says what a sandbox's robots do with an order.
type Outcome string

// The outcomes.
const (
	OutcomeDeliver   Outcome = "DELIVER"
	OutcomeFail      Outcome = "FAIL"
	OutcomeReturn    Outcome = "RETURN"
	OutcomeNoCourier Outcome = "NO_COURIER"
)
