package lookahead

// Offers are told apart by the kilometers to their pickup and of their trip, and never by their courier.
// So somebody who declines is offered no less than anybody else.

const (
	lengths = 4
	// The city's rate counts as so many offers of each kind, and a new city has had so many accepted.
	offersInCityRate, offersAtFirst = 20, 10
	// After so many offers, all that came before count half.
	offersInHalfLife = 1000
)

// OfferKind is a class of offers that are about as attractive as one another.
type OfferKind int

// KindOf returns the kind of an offer, by the straight lines to its pickup and from there to its drop-off.
func KindOf(approachMeters, tripMeters float64) OfferKind {
	return OfferKind(lengths*lengthOf(approachMeters) + lengthOf(tripMeters/2))
}

// lengthOf returns 0 up to a kilometer, and one more for each doubling.
func lengthOf(meters float64) (length int) {
	for limit := 1000.0; meters > limit && length < lengths-1; limit *= 2 {
		length++
	}
	return length
}

// Answers learns how often offers are declined or ignored. Its zero value expects none to be.
type Answers struct {
	all   tally
	kinds [lengths * lengths]tally
}

type tally struct{ offered, refused float64 }

// NoteOffer counts one that was made.
func (a *Answers) NoteOffer(kind OfferKind) {
	a.all.offered++
	a.kinds[kind].offered++
	if a.all.offered >= 2*offersInHalfLife {
		a.all.halve()
		for i := range a.kinds {
			a.kinds[i].halve()
		}
	}
}

func (t *tally) halve() { *t = tally{t.offered / 2, t.refused / 2} }

// NoteRefusal counts one of those that was declined, or ran out.
func (a *Answers) NoteRefusal(kind OfferKind) {
	a.all.refused++
	a.kinds[kind].refused++
}

func (a *Answers) refusalChance(kind OfferKind) float64 {
	cityRate := a.all.refused / (a.all.offered + offersAtFirst)
	own := a.kinds[kind]
	return min(1, (own.refused+offersInCityRate*cityRate)/(own.offered+offersInCityRate))
}
