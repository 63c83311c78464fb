package order

import (
	"cmp"
	"math"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
)

const swapHint = "; latitude and longitude look swapped"

// No city lies south of this. A latitude below it is a longitude in the Americas.
const southernmostLat = -60

// CheckPoint refuses a point at which no delivery can be, under the given field.
func CheckPoint(field string, p geo.Point) error {
	err := p.Validate()
	switch {
	case err != nil && swapped(p).Validate() == nil:
		return refusal.Invalid(field, "%v%s", err, swapHint)
	case err != nil:
		return refusal.Invalid(field, "%v", err)
	case p == geo.Point{}:
		return refusal.Invalid(field, "(0, 0) is what a device reports when it has no position")
	case p.Lat < southernmostLat:
		return refusal.Invalid(field, "lat %v is in the Antarctic%s", p.Lat, swapHint)
	}
	return nil
}

// CheckServed refuses a point too far from the city's center, if it has one.
func CheckServed(field string, p geo.Point, center *geo.Point, city settings.Settings) error {
	if center == nil {
		return nil
	}
	radius := float64(city.ServiceRadiusMeters)
	meters := geo.Distance(*center, p)
	if meters <= radius {
		return nil
	}
	return refusal.Invalid(field, "is %.1f km from the city's center, beyond its service radius of %g km%s",
		meters/1000, radius/1000, hintIf(swapFits(p, *center, radius)))
}

// MeasureTrip returns a trip's length in meters, or refuses one that the city
// does not serve.
func MeasureTrip(pickup, dropoff geo.Point, center *geo.Point, city settings.Settings) (int, error) {
	if err := cmp.Or(
		CheckServed("pickup.point", pickup, center, city),
		CheckServed("dropoff.point", dropoff, center, city),
	); err != nil {
		return 0, err
	}
	meters, longest := geo.Distance(pickup, dropoff), float64(city.MaxTripMeters)
	if meters > longest {
		var hint string
		if swapFits(dropoff, pickup, longest) || swapFits(pickup, dropoff, longest) {
			hint = swapHint + " in one of the two stops"
		}
		const format = "is %.1f km from the pickup, beyond the city's longest trip of %g km%s"
		return 0, refusal.Invalid("dropoff.point", format, meters/1000, longest/1000, hint)
	}
	return int(math.Round(meters)), nil
}

func swapped(p geo.Point) geo.Point { return geo.Point{Lat: p.Lng, Lng: p.Lat} }

func swapFits(p, near geo.Point, meters float64) bool {
	return swapped(p).Validate() == nil && geo.Distance(swapped(p), near) <= meters
}

func hintIf(looksSwapped bool) string {
	if looksSwapped {
		return swapHint
	}
	return ""
}
