package replay

import (
	"context"
	"time"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// How long a courier looks at work before they answer, in the day's time.
const (
	minThinking = 2 * time.Second
	maxThinking = 10 * time.Second
)

// question is work that waits for a courier's answer.
type question struct {
	// key is the same for as long as it is the same question.
	key string
	// no is nil if saying no is saying nothing.
	yes, no *pb.Command
}

// questionsOf lists the assignments to acknowledge, the offers, and the pool.
func questionsOf(state *pb.CourierState) (questions []question) {
	for _, job := range state.GetJobs() {
		if job.GetAcknowledgeDeadline() != nil {
			id := job.GetOrderId()
			questions = append(questions, question{
				key: id,
				yes: &pb.Command{Action: &pb.Command_Acknowledge{Acknowledge: &pb.Acknowledge{OrderId: id}}},
				no:  &pb.Command{Action: &pb.Command_GiveBack{GiveBack: &pb.GiveBack{OrderId: id, Reason: "not now"}}},
			})
		}
	}
	if len(state.GetJobs()) >= int(state.GetLoadLimit()) {
		return questions
	}
	for _, offer := range state.GetOffers() {
		questions = append(questions, question{
			key: offer.GetId(),
			yes: &pb.Command{Action: &pb.Command_Accept{Accept: &pb.Accept{OfferId: offer.GetId()}}},
			no:  &pb.Command{Action: &pb.Command_Decline{Decline: &pb.Decline{OfferId: offer.GetId()}}},
		})
	}
	for _, listing := range state.GetPool() {
		// A higher tip is worth another look.
		questions = append(questions, question{
			key: listing.GetId() + listing.GetJob().GetTip().GetAmount(),
			yes: &pb.Command{Action: &pb.Command_Grab{Grab: &pb.Grab{ListingId: listing.GetId()}}},
		})
	}
	return questions
}

// nextQuestion returns the unanswered question that is due first, or nil.
func (c *simulatedCourier) nextQuestion(state *pb.CourierState, now time.Time) (next *question, due time.Time) {
	known := c.answerDue
	c.answerDue = make(map[string]time.Time)
	for _, q := range questionsOf(state) {
		at, seen := known[q.key]
		if !seen {
			thinking := c.clock.real(minThinking + time.Duration(c.random.Int64N(int64(maxThinking-minThinking))))
			at = now.Add(min(thinking, c.Settings.OfferTimeout.Duration/2, c.Settings.AcknowledgeTimeout.Duration/2))
		}
		c.answerDue[q.key] = at
		if !at.IsZero() && (next == nil || at.Before(due)) {
			next, due = &q, at
		}
	}
	return next, due
}

// answer says yes, or with the chance Decline, says no or nothing.
func (c *simulatedCourier) answer(ctx context.Context, q *question) error {
	c.answerDue[q.key] = time.Time{}
	switch draw := c.random.Float64(); {
	case draw >= c.Decline:
		return c.do(ctx, q.yes)
	case draw < c.Decline/2 && q.no != nil:
		return c.do(ctx, q.no)
	}
	return nil
}
