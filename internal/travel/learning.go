package travel

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
)

// Learning goes through the trips several times, and after each moves everything that its ride rests on a
// little towards the time that it took. All of it is also pulled back to the plain map, so where there are few
// trips little changes. The steps and pulls were tuned on the real streets of the test.

const (
	passes = 25
	// The city's own speed counts as so many trips. With fewer than timidTrips, all steps are under half their size.
	tripsInSpeed = 5
	timidTrips   = 40
	// A miss counts only up to this, as a logarithm. So a lunch in mid-ride is just a ride that was a little slow.
	largestMiss = 0.25

	// Each of the layers has cells twice as wide as the one before, and half its pull.
	layers     = 4
	finestKm   = 0.5
	mostCells  = 128
	citySteps  = 0.02
	markSteps  = 0.04
	endSteps   = 0.05
	slowSteps  = 0.02
	slowPull   = 60
	curvePull  = 1
	rulersPull = 20
	hourPull   = 10
	markPull   = 20
	endPull    = 3
)

// sample is a trip on the chart.
type sample struct {
	// east and north are in kilometers, at the start and the end.
	east, north [2]float32
	// logKm is its time, as the logarithm of a length at the usual pace.
	logKm float32
	hour  int8
}

// With returns the lessons with all that is known of one vehicle learned afresh.
func (l Lessons) With(vehicle courier.Vehicle, trips []Trip, straight Straight) Lessons {
	l.streets[indexOf(vehicle)] = nil
	if len(trips) > 0 {
		l.streets[indexOf(vehicle)] = learn(trips, 1000*straight.secondsPerMeter(vehicle))
	}
	return l
}

func learn(trips []Trip, givenSecondsPerKm float64) *streets {
	s := &streets{curve: curve{perKm: 1}, checks: checksAmong(trips)}
	lats := lists.Map(trips, func(t Trip) int32 { return t.Ends[0] })
	lngs := lists.Map(trips, func(t Trip) int32 { return t.Ends[1] })
	s.chart = flatten(blurredPoint(quantile(lats, 0.5), quantile(lngs, 0.5)), false)
	samples := s.measure(trips, givenSecondsPerKm)
	for i := range s.bearings {
		// At this length the rulers add up to the straight line, to about 1% in any direction.
		sin, cos := math.Sincos(math.Pi * float64(i) / rulers)
		s.bearings[i] = [2]float32{float32(cos * math.Pi / 2 / rulers), float32(sin * math.Pi / 2 / rulers)}
	}
	l := newLearner(s, samples)
	random := rand.New(rand.NewPCG(1, 1))
	for pass := range passes {
		l.boldness = (1 - float32(pass)/passes) * l.trips / (l.trips + timidTrips)
		for _, i := range random.Perm(len(samples)) {
			l.study(&samples[i])
		}
	}
	l.finish(samples)
	return s
}

func quantile[Number int32 | float32](values []Number, share float64) Number {
	slices.Sort(values)
	return values[int(share*float64(len(values)-1)+0.5)]
}

// measure sets the usual pace, and puts the trips on the chart.
func (s *streets) measure(trips []Trip, givenSecondsPerKm float64) []sample {
	samples := make([]sample, len(trips))
	paces := slices.Repeat([]float32{float32(givenSecondsPerKm)}, tripsInSpeed)
	for i, t := range trips {
		from, to := s.chart.Place(t.from()), s.chart.Place(t.to())
		samples[i] = sample{
			east:  [2]float32{float32(from.east / 1000), float32(to.east / 1000)},
			north: [2]float32{float32(from.north / 1000), float32(to.north / 1000)},
			hour:  t.Hour,
		}
		paces = append(paces, float32(float64(t.Millis)/from.MetersTo(&to)))
	}
	s.secondsPerKm = quantile(paces, 0.5)
	for i, t := range trips {
		samples[i].logKm = log(float32(t.Millis) / 1000 / s.secondsPerKm)
	}
	return samples
}

func log(x float32) float32  { return float32(math.Log(float64(x))) }
func exp(x float32) float32  { return float32(math.Exp(float64(x))) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
