package order

import (
	"slices"
	"time"

	"github.com/courierd/courierd/internal/refusal"
)

// Attention says why an order is in the dispatchers' queue.
type Attention string

// Conditions, which end when the order moves on.
const (
	NoCourier        Attention = "NO_COURIER"
	NoVehicle        Attention = "NO_VEHICLE"
	Overdue          Attention = "OVERDUE"
	CourierSuspended Attention = "COURIER_SUSPENDED"
	CourierSilent    Attention = "COURIER_SILENT"
	PINLocked        Attention = "PIN_LOCKED"
	Unplanned        Attention = "UNPLANNED"
)

// Incidents, which stay until a person dismisses them.
const (
	ImpossibleTime  Attention = "IMPOSSIBLE_TIME"
	LateCommand     Attention = "LATE_COMMAND"
	LostOrDamaged   Attention = "LOST_OR_DAMAGED"
	KeepsComingBack Attention = "KEEPS_COMING_BACK"
	CashDiffers     Attention = "CASH_DIFFERS"
	// PaymentMismatch also ends when the payments come to agree.
	PaymentMismatch Attention = "PAYMENT_MISMATCH"
	// ProofMissing also ends when the proof comes.
	ProofMissing Attention = "PROOF_MISSING"
	// ReadyFarOff also ends when the time is corrected, a dispatcher assigns the order, or it is collected.
	ReadyFarOff Attention = "READY_FAR_OFF"
)

// Attentions is a set. Its methods leave the slice that they are given alone.
type Attentions []Attention

// Has reports whether a is in the set.
func (set Attentions) Has(a Attention) bool { return slices.Contains(set, a) }

func (set Attentions) only(keep ...Attention) (kept Attentions) {
	for _, a := range set {
		if slices.Contains(keep, a) {
			kept = append(kept, a)
		}
	}
	return kept
}

func (set Attentions) without(gone Attention) Attentions {
	return slices.DeleteFunc(slices.Clone(set), func(a Attention) bool { return a == gone })
}

func (set Attentions) incidents() Attentions {
	return set.only(
		ImpossibleTime, LateCommand, LostOrDamaged, KeepsComingBack, CashDiffers, PaymentMismatch, ProofMissing,
		ReadyFarOff,
	)
}

// Flag puts the order in the dispatchers' queue.
func (d *Draft) Flag(attention Attention, courierID, reason string, by Cause) {
	d.Attention, d.Alerted = including(d.Attention, attention), true
	d.record(Flagged, by, reason).CourierID = courierID
	d.EditVersion = d.Version
	if attention == Overdue || attention == ProofMissing || attention == Unplanned {
		d.setStepEnd(time.Time{})
	}
}

// dismiss takes the order out of the queue, unless it is there for want of a courier. It turns down any claims.
func (d *Draft) dismiss(reason string, s Scene) error {
	var kept Attentions
	if d.State == PendingAssign {
		kept = d.Attention.only(NoCourier, NoVehicle)
	}
	switch {
	case len(d.Attention) == 0:
		const format = "order %s is %s, and is not in the dispatchers' queue"
		return refusal.New(refusal.IllegalTransition, format, d.Number, d.State)
	case len(kept) == len(d.Attention):
		const format = "order %s is %s, and stays in the queue until it is assigned or cancelled"
		return refusal.New(refusal.IllegalTransition, format, d.Number, d.State)
	}
	d.record(Dismissed, s.By, reason)
	if d.Attention.Has(Overdue) || d.Attention.Has(Unplanned) {
		d.setStepEnd(s.By.Time.Add(s.Rules.OverdueAfter.Duration))
	}
	if d.Attention.Has(PINLocked) {
		d.Proof.WrongPINs = 0
	}
	d.Attention = kept
	d.Claims.Open = nil
	return nil
}
