package order

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
)

// A courier may ride out of the radius between seeing a listing and grabbing it.
const grabSlack = 1.1

// ListingID names the order's time in the pool until its next assignment. A
// listing that is taken stays taken, so that answer can be given from memory.
func (o *Order) ListingID() string { return fmt.Sprintf("%s.pool.%d", o.ID, o.Assignments) }

// IDOfListing returns the ID of a listing's order.
func IDOfListing(listingID string) string {
	id, _, _ := strings.Cut(listingID, ".")
	return id
}

// WhyIneligible says what keeps a courier from the order in every mode, or "". It says Full
// only if nothing else does.
func (o *Order) WhyIneligible(c *courier.Courier, fix courier.Fix, rules *settings.Rules, now time.Time) Exclusion {
	switch {
	case c.Availability != courier.Online:
		return NotOnline
	case !fix.Fresh(now, rules.FixFreshFor.Duration):
		return Stale
	case !c.WorksIn(rules.Zones):
		return OtherZone
	case !o.fits(c):
		return OtherVehicle
	case o.WeightGrams > 0 && o.WeightGrams > c.Vehicle.Speed(rules.Vehicles).MaxGrams:
		return TooHeavy
	case !c.ShiftEnd.IsZero() && now.After(c.ShiftEnd):
		return OffShift
	case slices.Contains(o.BarredCouriers, c.ID):
		return HadIt
	case c.Route.Load() >= c.Limit(rules.LoadLimit):
		return Full
	}
	return ""
}

func (o *Order) fits(c *courier.Courier) bool { return o.Vehicle == "" || o.Vehicle == c.Vehicle }

var unfitMessages = map[Exclusion]string{
	NotOnline:    "go online first",
	Stale:        "your last position is too old; send one, then grab with a new command ID",
	OtherZone:    "the pickup is outside your zones",
	HadIt:        "you have already left this job",
	OtherVehicle: "the order asks for another vehicle",
	TooHeavy:     "the order is too heavy for your vehicle",
	OffShift:     "your shift has ended; go online again",
}

func (d *Draft) grab(listingID string, c *courier.Courier, s Scene) error {
	fix := s.Fixes[c.ID]
	meters := geo.Distance(fix.Point, d.Pickup.Point)
	switch unfit := d.WhyIneligible(c, fix, &s.Rules, s.By.Time); {
	case listingID != d.ListingID() && !d.wasListed(listingID):
		return refusal.New(refusal.NotFound, "%q is not a listing's ID", listingID)
	case listingID != d.ListingID() && d.CourierID != c.ID:
		return ErrTaken
	case d.State == Cancelled || d.CourierID == c.ID:
		return d.whyGone(c)
	case d.PoolRadiusMeters == 0:
		return refusal.New(refusal.NotEligible, "the order is not in the pool")
	case unfit == Full:
		return checkRoom(c, s)
	case unfit != "":
		return refusal.New(refusal.NotEligible, "%s", unfitMessages[unfit])
	case meters > grabSlack*float64(d.PoolRadiusMeters):
		const format = "you are %.0f m from the pickup, and the pool reaches %d m"
		return refusal.New(refusal.NotEligible, format, meters, d.PoolRadiusMeters)
	}
	reason := fmt.Sprintf("first to grab it from the pool on rung %d, %.0f m away", d.Rung, meters)
	d.take(d.enter(Assigned, s.By, reason), c, ByGrab, s)
	return nil
}

func (d *Draft) wasListed(listingID string) bool {
	for past := (Order{ID: d.ID}); past.Assignments < d.Assignments; past.Assignments++ {
		if past.ListingID() == listingID {
			return true
		}
	}
	return false
}

// SameListing reports whether two versions of an order look the same in the pool.
func (o *Order) SameListing(other *Order) bool {
	sameListing := o.ID == other.ID && o.Assignments == other.Assignments
	sameTerms := o.Tip == other.Tip && o.PoolRadiusMeters == other.PoolRadiusMeters && o.Dropoff == other.Dropoff
	return sameListing && sameTerms
}
