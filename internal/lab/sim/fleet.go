package sim

import (
	"iter"
	"slices"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/travel"
)

// A server takes a courier whose fixes stay within this distance to be standing still.
const stillMeters = 50

// fleet is what a server would know of the couriers: their records, and the fixes that they
// have sent. It implements dispatch.Fleet, and must hold nothing that leads to a simCourier.
type fleet struct {
	// members holds those who are online, and byID all who have been.
	members   []*member
	byID      map[string]*member
	positions geo.Index[*member]
	stops     courier.StopIndex[*member]
	rides     []travel.Ride
}

// member is always connected.
type member struct {
	dispatch.Courier
	// stillAt is where they have been since StillSince.
	stillAt  geo.Point
	odometer travel.Odometer
}

func (m *member) online() bool { return m.Availability == courier.Online }

func (f *fleet) signOn(record *courier.Courier) {
	m := &member{Courier: dispatch.Courier{Courier: record, Connected: true}}
	f.members = append(f.members, m)
	f.byID[record.ID] = m
}

func (f *fleet) signOff(id string) {
	m := f.byID[id]
	m.Availability = courier.Offline
	f.members = slices.DeleteFunc(f.members, func(other *member) bool { return other == m })
	f.positions.Remove(m)
	f.stops.Set(m, nil)
}

// hearFix takes in a position from a courier's phone.
func (f *fleet) hearFix(id string, fix courier.Fix) {
	m := f.byID[id]
	if m.online() && fix.Point != m.Fix.Point {
		_ = f.positions.Set(m, fix.Point) // A day's points are valid.
	}
	m.Fix = fix
	m.HeardTime = fix.Time
	if geo.Distance(m.stillAt, fix.Point) > stillMeters {
		m.stillAt = fix.Point
		m.StillSince = fix.Time
	}
}

// noticeChange follows a change to a courier's record.
func (f *fleet) noticeChange(change travel.Change) {
	m := f.byID[change.After.ID]
	change.Fix = m.Fix
	if ride, timed := m.odometer.Note(change); timed {
		f.rides = append(f.rides, ride)
	}
	m.StillSince, m.LeaveTime = change.Time, m.odometer.LeaveTime
	if m.online() {
		f.stops.Set(m, m.Route)
	}
}

func (f *fleet) takeRides() (rides []travel.Ride) {
	rides, f.rides = f.rides, nil
	return rides
}

func (f *fleet) Within(center geo.Point, radiusMeters float64) iter.Seq2[dispatch.Courier, float64] {
	return views(f.positions.Nearest(center, radiusMeters))
}

func (f *fleet) Stopping(center geo.Point, radiusMeters float64) iter.Seq2[dispatch.Courier, float64] {
	return views(f.stops.Nearest(center, radiusMeters))
}

func views(found iter.Seq2[*member, float64]) iter.Seq2[dispatch.Courier, float64] {
	return func(yield func(dispatch.Courier, float64) bool) {
		for m, meters := range found {
			if !yield(m.Courier, meters) {
				return
			}
		}
	}
}

func (f *fleet) Courier(id string) (dispatch.Courier, bool) {
	if m := f.byID[id]; m != nil {
		return m.Courier, true
	}
	return dispatch.Courier{}, false
}

func (f *fleet) idle() (idle []dispatch.Courier) {
	for _, m := range f.members {
		if len(m.Route) == 0 {
			idle = append(idle, m.Courier)
		}
	}
	return idle
}
