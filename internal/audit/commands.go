package audit

import (
	"slices"

	"github.com/courierd/courierd/internal/order"
)

type commandKey struct{ courierID, id string }

// commandOf returns the courier's command that wrote an event, if one did.
func commandOf(event order.Event) (key commandKey, found bool) {
	return commandKey{event.Actor.ID, event.CommandID}, event.CommandID != "" && event.Actor.Role == order.CourierRole
}

// checkCommands wants each stored answer to be true, and each command that took effect to have one.
func (c *Checker) checkCommands(r Records) {
	acted := make(map[commandKey]bool)
	for _, event := range r.Events {
		if key, found := commandOf(event); found {
			acted[key] = true
		}
	}
	answered := make(map[commandKey]bool)
	for _, command := range r.Commands {
		key, subject := commandKey{command.CourierID, command.ID}, "courier "+command.CourierID
		answered[key] = true
		switch {
		case command.Refused == "" && !acted[key]:
			c.flag(LostCommand, subject, "%s command %q was acknowledged, but no order has its event",
				command.Kind, command.ID)
		case command.Refused != "" && acted[key]:
			c.flag(Repeated, subject, "%s command %q was refused, and yet took effect", command.Kind, command.ID)
		}
	}
	for _, event := range r.Events {
		if key, found := commandOf(event); found && answersBundle(r, event) {
			answered[key] = true
		}
	}
	for _, event := range r.Events {
		if key, found := commandOf(event); found && !answered[key] && event.Version > r.PackedThrough {
			c.flag(LostCommand, "courier "+key.courierID,
				"command %q took effect, but its answer is not stored", key.id)
			answered[key] = true
		}
	}
}

// answersBundle reports whether an event closes an offer that goes by another order. That order has the same
// command's event, and its answer is checked there.
func answersBundle(r Records, event order.Event) bool {
	return slices.ContainsFunc(r.Offers, func(o order.Offer) bool {
		wasAnswered := o.State == order.Accepted || o.State == order.Declined
		return wasAnswered && o.CloseVersion == event.Version && order.IDOfListing(o.ID) != r.OrderID
	})
}
