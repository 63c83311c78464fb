package dispatch

import (
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
)

// answerBook follows an Engine's offers, to learn how often they are accepted.
type answerBook struct {
	lookahead.Answers
	// open holds the kinds of those that have not been seen to end. One whose order no longer waits
	// was accepted, or came to nothing through no choice of its courier's.
	open map[offerPart]lookahead.OfferKind
}

type offerPart struct{ offerID, orderID string }

func (b *answerBook) noteOffers(decisions []Decision) {
	for _, decision := range decisions {
		for _, d := range decision.Drafts {
			for _, offer := range d.Offers {
				if offer.OpenVersion > d.BaseVersion() {
					kind := lookahead.KindOf(float64(offer.DistanceMeters), d.StraightMeters())
					b.NoteOffer(kind)
					b.open[offerPart{offer.ID, d.ID}] = kind
				}
			}
		}
	}
}

// noteRefusals starts a round.
func (b *answerBook) noteRefusals(s Snapshot, orders []*order.Draft) {
	stillOpen := make(map[offerPart]lookahead.OfferKind)
	for _, d := range orders {
		for _, offer := range d.Offers {
			part := offerPart{offer.ID, d.ID}
			kind, followed := b.open[part]
			switch {
			case !followed || offer.State == order.Withdrawn || s.excuses(offer):
			case s.awaitsAnswer(offer):
				stillOpen[part] = kind
			default:
				b.NoteRefusal(kind)
			}
		}
	}
	b.open = stillOpen
}
