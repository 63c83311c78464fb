package order

import (
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/settings"
)

// CurrentRung returns the rung of a waiting order, on a ladder that may have
// been edited since the order climbed to it.
func (o *Order) CurrentRung(ladder settings.Ladder) settings.Rung {
	if o.RungEndTime.IsZero() {
		return ladder[len(ladder)-1]
	}
	return ladder[min(o.Rung, len(ladder))-1]
}

// Escalate moves a waiting order up one rung. The rung gets its full time from
// now, so that an outage skips none.
func (d *Draft) Escalate(by Cause, ladder settings.Ladder, why string) {
	d.record(Escalated, by, d.climb(by.Time, ladder)+": "+why)
}

// release starts an attempt to find a courier.
func (d *Draft) release(by Cause, ladder settings.Ladder) {
	event := d.enter(PendingAssign, by, "")
	d.Attempt++
	d.Offers = nil
	event.Reason = "released to " + d.climb(by.Time, ladder)
}

// climb takes the next rung and describes it.
func (d *Draft) climb(now time.Time, ladder settings.Ladder) string {
	d.Rung++
	rung := ladder[min(d.Rung, len(ladder))-1]
	description := fmt.Sprintf("rung %d, within %d m", d.Rung, rung.RadiusMeters)
	if d.Rung >= len(ladder) {
		d.RungEndTime, d.Attention = time.Time{}, NoCourier
		description += ", in the dispatchers' queue"
	} else {
		d.RungEndTime = now.Add(rung.Duration.Duration)
	}
	d.scheduleWait()
	return description
}

// scheduleWait sets a waiting order's deadline: its rung's end or its first
// offer's expiry, whichever comes first.
func (d *Draft) scheduleWait() {
	d.DueTime = d.RungEndTime
	for _, offer := range d.Offers {
		if offer.State == Open && (d.DueTime.IsZero() || offer.ExpireTime.Before(d.DueTime)) {
			d.DueTime = offer.ExpireTime
		}
	}
}
