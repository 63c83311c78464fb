package experience

import (
	"math"
	"slices"
)

// A fit takes each kitchen's values to follow a bell curve of its own, and the kitchens' means to follow
// another. So a kitchen with few visits is taken to be much like the rest. The curves are found by
// maximum likelihood, in passes: what the last pass believed says what each sighting most likely hides.

const (
	passes = 15
	// A fit starts from a value, which counts as so many visits.
	visitsAtStart = 2
	// The city's scatter counts as so many visits of each kitchen.
	visitsInScatter = 20
	// Further below its mean than this many deviations, a bound is as good as the value itself.
	deepestBound = -6
)

// sighting is an upper bound on a value, which may be the value itself.
type sighting struct {
	by float64
	// doubt is how likely the sighting is to have another cause, for each unit of the value. With 0 the
	// value is exactly the bound.
	doubt float64
}

// belief is one bell curve.
type belief struct {
	mean float64
	// scatter is the variance of values about the mean, and unsureness that of the mean itself.
	scatter, unsureness float64
}

// spread is the standard deviation of the next value.
func (b belief) spread() float64 { return math.Sqrt(b.scatter + b.unsureness) }

// evidence is what sightings say about a belief.
type evidence struct {
	// exactness counts those that are the value itself, and worth what all are worth in such ones.
	exactness, worth float64
	// above and squared add up how far above the mean their values probably are.
	above, squared float64
}

func (e *evidence) add(more evidence) {
	e.exactness += more.exactness
	e.worth += more.worth
	e.above += more.above
	e.squared += more.squared
}

func (b belief) weigh(s sighting) evidence {
	deviation := math.Sqrt(b.scatter)
	above := s.by - b.mean
	z := above / deviation
	if z < deepestBound {
		return evidence{worth: 1, above: above, squared: above * above}
	}
	edge := height(z) / areaBelow(z)
	// The tiny term keeps a sighting that neither cause explains from dividing by zero.
	exact := edge / (edge + s.doubt*deviation + math.SmallestNonzeroFloat64)
	hidden := -edge * deviation
	return evidence{
		exactness: exact,
		worth:     exact + (1-exact)*edge*(z+edge),
		above:     exact*above + (1-exact)*hidden,
		squared:   exact*above*above + (1-exact)*hidden*hidden,
	}
}

// chanceOf returns how likely a sighting is, by either cause, for each unit of the value.
func (b belief) chanceOf(s sighting) float64 {
	z := (s.by - b.mean) / b.spread()
	return height(z)/b.spread() + areaBelow(z)*s.doubt
}

// height and areaBelow are those of the standard bell curve.
func height(z float64) float64    { return math.Exp(-z*z/2) / math.Sqrt(2*math.Pi) }
func areaBelow(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

// fit holds a belief for each kitchen, and the city's.
type fit struct {
	each []belief
	// city is the belief about a kitchen that has never been seen. Its unsureness is the variance between kitchens.
	city  belief
	start float64
}

// newFit starts from wide curves, since a narrow one would put every surprise down to another cause.
func newFit(sightings [][]sighting, start, widest, least float64) *fit {
	wide := belief{mean: start, scatter: widest * widest, unsureness: widest * widest}
	f := &fit{each: slices.Repeat([]belief{wide}, len(sightings)), city: wide, start: start}
	for range passes {
		f.improve(sightings, least*least)
	}
	return f
}

func (f *fit) improve(sightings [][]sighting, leastVariance float64) {
	var all evidence
	var pull, trust, apart, kitchensWorth float64
	for i, seen := range sightings {
		b := &f.each[i]
		var own evidence
		for _, s := range seen {
			own.add(b.weigh(s))
		}
		// The kitchen's own visits and the city each draw its mean, by how much each is to be trusted.
		ownTrust, cityTrust := own.worth/b.scatter, 1/f.city.unsureness
		b.unsureness = 1 / (ownTrust + cityTrust)
		b.mean += b.unsureness * (own.above/b.scatter - cityTrust*(b.mean-f.city.mean))
		own.squared += own.worth * b.unsureness
		b.scatter = (own.squared + visitsInScatter*f.city.scatter) / (own.worth + visitsInScatter)
		all.add(own)

		offset, ownShare := b.mean-f.city.mean, ownTrust*b.unsureness
		pull += offset * cityTrust
		trust += ownShare * cityTrust
		apart += offset * offset
		kitchensWorth += ownShare
	}
	startTrust := visitsAtStart / (f.city.scatter + f.city.unsureness)
	f.city.mean += (pull + startTrust*(f.start-f.city.mean)) / (trust + startTrust)
	f.city.scatter = max(leastVariance, all.squared/(all.worth+visitsAtStart))
	// One more kitchen that is like the city keeps chance from being taken for a difference.
	f.city.unsureness = max(leastVariance, apart/(kitchensWorth+1))
}
