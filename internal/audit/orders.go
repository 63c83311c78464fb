package audit

import "github.com/courierd/courierd/internal/order"

// Order checks one order's rows.
func (c *Checker) Order(r Records) {
	subject := "order " + r.OrderID
	if r.Order == nil {
		c.checkAbsent(subject, r)
		return
	}
	c.report.Orders++
	o := r.Order
	if r.SharesRequest {
		c.flag(Repeated, subject, "another order has its caller and idempotency key")
	}
	if !o.State.Final() && o.DueTime.IsZero() && len(o.Attention) == 0 {
		c.flag(Forgotten, subject, "it is %s with no deadline, and is not in the dispatchers' queue", o.State)
	}
	c.checkHistory(subject, r)
	c.checkHolder(subject, r)
	c.checkOffers(subject, r)
	c.checkExpiries(subject, r)
	c.checkAssignments(subject, r)
	c.checkLadder(subject, r)
	c.checkPrice(subject, o)
	c.checkPayments(subject, r)
	c.checkBooks(subject, r)
	c.checkCommands(r)
	c.replayOldLoads(o)
}

// checkAbsent allows only refused commands, since a courier may name any order.
func (c *Checker) checkAbsent(subject string, r Records) {
	if len(r.Events)+len(r.Offers)+len(r.Payments)+len(r.Lines)+len(r.JobHolders) > 0 {
		c.flag(LostOrder, subject,
			"it is not stored, but has %d events, %d offers, %d payments, %d ledger lines and %d jobs",
			len(r.Events), len(r.Offers), len(r.Payments), len(r.Lines), len(r.JobHolders))
	}
	c.checkCommands(Records{Commands: r.Commands})
}

func (c *Checker) checkHistory(subject string, r Records) {
	var last order.Event
	acted := make(map[commandKey]bool)
	for _, event := range r.Events {
		if event.Version != last.Version+1 {
			c.flag(BrokenHistory, subject, "event %d follows event %d", event.Version, last.Version)
		}
		legal := event.State == last.State
		if event.Kind == order.StateChanged {
			legal = last.State.CanBecome(event.State)
		}
		if !legal {
			c.flag(IllegalTransition, subject, "event %d goes from %q to %s", event.Version, last.State, event.State)
		}
		if event.Actor.Role == "" || event.Actor.ID == "" || event.Time.IsZero() || event.Reason == "" {
			c.flag(Unexplained, subject, "event %d does not say who, when and why", event.Version)
		}
		if key, found := commandOf(event); found {
			// One command may write several events, but only all at once.
			if acted[key] && (last.CommandID != event.CommandID || !last.Time.Equal(event.Time)) {
				c.flag(Repeated, subject, "command %q took effect again in event %d", event.CommandID, event.Version)
			}
			acted[key] = true
		}
		last = event
	}
	if last.Version != r.Order.Version || last.State != r.Order.State {
		c.flag(BrokenHistory, subject, "it is %s at version %d, but its events end with %q at version %d",
			r.Order.State, r.Order.Version, last.State, last.Version)
	}
}
