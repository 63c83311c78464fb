package settings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/courierd/courierd/internal/refusal"
)

const maxRungs = 20

// Mode says how a rung looks for a courier.
type Mode string

// The modes.
const (
	ModeOffer  Mode = "DISPATCH_MODE_OFFER"
	ModeGrab   Mode = "DISPATCH_MODE_GRAB"
	ModeAssign Mode = "DISPATCH_MODE_ASSIGN"
)

// Ladder lists the rungs that a waiting order climbs. The last one is the
// dispatchers' queue, and has no duration.
type Ladder []Rung

// Rung is one step of a Ladder.
type Rung struct {
	Mode         Mode     `json:"mode"`
	RadiusMeters int      `json:"radiusMeters"`
	Duration     Duration `json:"duration,omitzero"`
	TipPercent   int      `json:"tipPercent,omitzero"`
	Urgent       bool     `json:"urgent,omitzero"`
}

// Top returns the last rung.
func (l Ladder) Top() Rung { return l[len(l)-1] }

// HasPool reports whether an order that has climbed all of l is in the pool.
func (l Ladder) HasPool() bool {
	return slices.ContainsFunc(l, func(r Rung) bool { return r.Mode == ModeGrab })
}

// SearchMode returns how couriers are sought for an order that has climbed all of l, or
// "" if they must come to it. The pool adds to the way of the rungs before it.
func (l Ladder) SearchMode() Mode {
	for i, rung := range slices.Backward(l) {
		if rung.Mode != ModeGrab && (!rung.Urgent || i == len(l)-1) {
			return rung.Mode
		}
	}
	return ""
}

func (l Ladder) validate() error {
	if len(l) == 0 || len(l) > maxRungs {
		return refusal.Invalid("settings.ladder", "has %d rungs; it needs from 1 to %d", len(l), maxRungs)
	}
	var before Rung
	for i, rung := range l {
		if err := rung.validate(fmt.Sprintf("ladder[%d].", i), before, i == len(l)-1); err != nil {
			return err
		}
		before = rung
	}
	return nil
}

func (r Rung) validate(field string, before Rung, last bool) error {
	const smaller = "%d is smaller than the %d of the rung before"
	refuse := func(name, format string, args ...any) error {
		return refusal.Invalid("settings."+field+name, format, args...)
	}
	err := cmp.Or(
		within(field+"radius_meters", r.RadiusMeters, 1, maxMeters),
		within(field+"tip_percent", r.TipPercent, 0, 100),
	)
	if err != nil {
		return err
	}
	switch {
	case r.Mode != ModeOffer && r.Mode != ModeGrab && r.Mode != ModeAssign:
		return refuse("mode", "%q is not a mode", r.Mode)
	case r.Urgent && r.Mode != ModeAssign:
		return refuse("urgent", "is only for %s", ModeAssign)
	case r.RadiusMeters < before.RadiusMeters:
		return refuse("radius_meters", smaller, r.RadiusMeters, before.RadiusMeters)
	case r.TipPercent < before.TipPercent:
		return refuse("tip_percent", smaller, r.TipPercent, before.TipPercent)
	case last && r.Duration.Duration != 0:
		return refuse("duration", "the last rung is the dispatchers' queue and has no end; leave its duration out")
	case last:
		return nil
	}
	return r.Duration.validate(field + "duration")
}
