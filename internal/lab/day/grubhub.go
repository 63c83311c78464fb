package day

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/travel"
)

// Grubhub holds the parameters of an instance of the meal delivery routing problem.
type Grubhub struct {
	SpeedKmh                      float64
	PickupService, DropoffService time.Duration
	// These two are from click to door.
	Target, Limit time.Duration
}

// The instances lie on a plane. On the equator, the Earth is all but the same as one.
var planeOrigin = geo.Point{Lng: -30}

const (
	planeMeters = 500_000
	// A hundredth of a millimeter tells two restaurants at one spot apart, and changes no ride.
	twinDegrees = 1e-5 / travel.MetersPerDegree
)

func readGrubhub(folder string) (Day, error) {
	d, rules := Day{}, &Grubhub{}
	restaurants, twins, names := make(map[string]geo.Point), make(map[geo.Point]int), make(map[[2]string]bool)
	// A solution names each of these by its ID, between spaces.
	id := func(r *row, column string) string {
		text := r.text(column)
		if names[[2]string{column, text}] || strings.ContainsFunc(text, unicode.IsSpace) {
			r.fail(column, "%.40q is there twice, or has a space in it", text)
		}
		names[[2]string{column, text}] = true
		return text
	}
	for _, file := range []struct {
		name    string
		columns []column
		each    func(*row)
	}{
		{"instance_parameters.txt", plain("meters_per_minute", "pickup service minutes", "dropoff service minutes", "target click-to-door", "maximum click-to-door"), func(r *row) {
			if d.Grubhub != nil {
				r.fail("meters_per_minute", "is given a second time")
			}
			d.Grubhub, rules.SpeedKmh = rules, r.whole("meters_per_minute", 2, 100_000)*60/1000
			rules.Target, rules.Limit = r.minutes("target click-to-door"), r.minutes("maximum click-to-door")
			rules.PickupService, rules.DropoffService = r.minutes("pickup service minutes"), r.minutes("dropoff service minutes")
		}},
		{"restaurants.txt", plain("restaurant", "x", "y"), func(r *row) {
			p := r.onPlane()
			restaurants[id(r, "restaurant")] = geo.Point{Lat: p.Lat + twinDegrees*float64(twins[p]), Lng: p.Lng}
			twins[p]++
		}},
		{"orders.txt", plain("order", "x", "y", "placement_time", "restaurant", "ready_time"), func(r *row) {
			pickup, known := restaurants[r.text("restaurant")]
			if !known {
				r.fail("restaurant", "%.40q is not in restaurants.txt", r.text("restaurant"))
			}
			placed := r.minutes("placement_time")
			d.Orders = append(d.Orders, Order{
				ID: id(r, "order"), Restaurant: r.text("restaurant"), Pickup: pickup, Dropoff: r.onPlane(),
				Placed: placed, Ready: r.minutes("ready_time"), Promised: placed + rules.Target,
			})
		}},
		{"couriers.txt", plain("courier", "x", "y", "on_time", "off_time"), func(r *row) {
			shift := Shift{CourierID: id(r, "courier"), Vehicle: courier.Motorcycle, Start: r.onPlane(), On: r.minutes("on_time"), Off: r.minutes("off_time")}
			if d.Shifts = append(d.Shifts, shift); shift.Off < shift.On {
				r.fail("off_time", "is before on_time")
			}
		}},
	} {
		path := filepath.Join(folder, file.name)
		if err := readTable(path, file.columns, file.each); err != nil {
			return Day{}, err
		}
		if d.Grubhub == nil {
			return Day{}, fmt.Errorf("%s has no row under its header", path)
		}
	}
	return d, nil
}

func (r *row) onPlane() geo.Point {
	east, north := r.whole("x", -planeMeters, planeMeters), r.whole("y", -planeMeters, planeMeters)
	return geo.Point{Lat: planeOrigin.Lat + north/travel.MetersPerDegree, Lng: planeOrigin.Lng + east/travel.MetersPerDegree}
}

func (r *row) minutes(column string) time.Duration {
	return time.Duration(r.whole(column, 0, longestSpan.Minutes())) * time.Minute
}
