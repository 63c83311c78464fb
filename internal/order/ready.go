package order

import (
	"cmp"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/settings"
)

const (
	defaultReadyWithin = 4 * time.Hour
	// A kitchen may miss a promise, but not by more than this.
	furthestPastPromise = time.Hour
)

// ReadyIsForetold reports whether the ready time is the sender's word about the future, and so may be
// wrong. It is not if they have said that the goods are there, or if a window or a run sets it.
func (o *Order) ReadyIsForetold() bool {
	return o.ReadyTime.After(o.CreateTime) && !o.Pickup.SaidReady && o.WindowStartTime.IsZero() && !o.Run.Wanted
}

// noteWhetherReady follows a sender's giving a ready time. Their clock may be a little fast.
func (o *Order) noteWhetherReady(s Scene) {
	justNow := s.By.Time.Add(s.Rules.Lookahead.Minute() / 2)
	o.Pickup.SaidReady = o.ReadyTime.After(o.CreateTime) && !o.ReadyTime.After(justNow)
}

// whyReadyIsFarOff says why the ready time is probably a mistake, such as in its date or time zone, or "".
func (o *Order) whyReadyIsFarOff(city *settings.Settings, now time.Time) string {
	ahead, pastPromise := o.ReadyTime.Sub(now), o.ReadyTime.Sub(o.PromisedTime)
	promiseIsWorkedOut := o.PromisedTime.Equal(o.ReadyTime.Add(city.DefaultPromise.Duration))
	within := cmp.Or(city.ReadyWithin.Duration, defaultReadyWithin)
	switch {
	case o.Run.Wanted || !o.WindowStartTime.IsZero():
	case -ahead > within:
		return "its ready time is long past"
	case min(pastPromise, ahead) > furthestPastPromise:
		return fmt.Sprintf("its ready time is %v after its promised time", pastPromise.Round(time.Minute))
	case promiseIsWorkedOut && ahead > within:
		return fmt.Sprintf("its ready time is %v away", ahead.Round(time.Minute))
	}
	return ""
}

// checkReadyTime tells the dispatchers of a ready time that has just been given, if it is far off.
func (d *Draft) checkReadyTime(s Scene) {
	d.dropReadyFarOff()
	if why := d.whyReadyIsFarOff(&s.Rules.Settings, s.By.Time); why != "" {
		d.Flag(ReadyFarOff, "", why, s.By)
	}
}

func (d *Draft) dropReadyFarOff() {
	if d.Attention.Has(ReadyFarOff) {
		d.Attention = d.Attention.without(ReadyFarOff)
	}
}
