package store

import (
	"context"
	"errors"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
)

// RunCommand carries out a courier's command, or refuses it. The answer is stored
// with the change, and a repeat of the command gets that answer again. claimed is
// when the courier says that they did it, or zero.
func (s *Store) RunCommand(ctx context.Context, city string, command order.Command, claimed time.Time) error {
	var answer error
	// An answer that came in time must not lose its offer by queueing for the database.
	// Under load the work of offering it again would only lengthen the queue.
	received := s.Now()
	err := s.update(ctx, city, func(tx *transaction) (err error) {
		tx.now = received
		answer, err = tx.runCommand(ctx, command, claimed)
		return err
	})
	if err != nil {
		return err
	}
	return answer
}

// runCommand returns an answer to commit, or an error to roll back on.
func (tx *transaction) runCommand(ctx context.Context, command order.Command, claimed time.Time) (answer, err error) {
	drafts, err := tx.draftsOf(ctx, command)
	if err != nil {
		return nil, err
	}
	parties := []string{command.CourierID, command.Colleague}
	for _, d := range drafts {
		if d.TransferTo == command.CourierID {
			parties = append(parties, d.CourierID)
		}
	}
	if err := tx.lockCouriers(ctx, parties...); err != nil {
		return nil, err
	}
	c := tx.couriers[command.CourierID]
	row, err := tx.db.Command.Query().
		Where(commands.City(tx.city()), commands.CourierID(command.CourierID), commands.CommandID(command.ID)).Only(ctx)
	switch {
	case err == nil:
		return firstAnswer(row, command), nil
	case !ent.IsNotFound(err):
		return nil, err
	case c == nil:
		return nil, courier.NotFound(command.CourierID)
	case c.Suspended:
		return nil, refusal.New(refusal.CourierSuspended, "you are suspended")
	case command.Availability() != "":
		c.Availability, c.ShiftEnd = command.Availability(), command.ShiftEnd()
	case len(drafts) == 0:
		answer = refusal.New(refusal.NotFound, "%q is not found", command.Target)
	default:
		answer = tx.obey(ctx, command, claimed, drafts)
	}
	refused, isRefusal := errors.AsType[*refusal.Error](answer)
	if answer != nil && !isRefusal {
		return nil, answer
	}
	create := tx.db.Command.Create().SetCity(tx.city()).SetCourierID(c.ID).SetCommandID(command.ID).SetCreatedAt(tx.now).
		SetKind(command.Kind).SetTarget(command.Target).SetColleague(command.Colleague).SetReason(command.Reason).
		SetRefusalReason("").SetRefusalMessage("")
	if isRefusal {
		// The field goes into the message, so that a repeat reads the same.
		answer = &refusal.Error{Reason: refused.Reason, Message: refused.Error()}
		create.SetRefusalReason(refused.Reason).SetRefusalMessage(refused.Error())
	}
	return answer, create.Exec(ctx)
}

func firstAnswer(row *ent.Command, repeat order.Command) error {
	if row.Kind == order.Deliver && row.Reason == "" && row.RefusalReason != refusal.PINRequired {
		// Its PIN may have been erased.
		repeat.Reason = ""
	}
	switch {
	case commandOf(row).Command != repeat:
		return refusal.New(refusal.IdempotencyKeyReused, "command ID %q was used for another command", repeat.ID)
	case row.RefusalReason != "":
		return &refusal.Error{Reason: row.RefusalReason, Message: row.RefusalMessage}
	}
	return nil
}

// obey changes all of a command's orders, or none.
func (tx *transaction) obey(ctx context.Context, command order.Command, claimed time.Time, drafts []*order.Draft) error {
	city, err := tx.store.readCity(ctx, tx.db, tx.city())
	if err != nil {
		return err
	}
	by := order.Cause{Actor: order.Actor{Role: order.CourierRole, ID: command.CourierID}, CommandID: command.ID, ClaimedTime: claimed}
	for _, d := range drafts {
		if refused := d.Obey(command, tx.scene(city, &d.Order, by)); refused != nil {
			tx.undoCourierEdits()
			if len(d.Events) == 0 {
				return tx.unlessStale(ctx, d, refused)
			}
			// The refusal has flagged the order.
			if err := tx.saveOrder(ctx, d); err != nil {
				return err
			}
			return refused
		}
	}
	for _, d := range drafts {
		if err := tx.saveOrder(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// draftsOf returns the orders that a command names, by ID.
func (tx *transaction) draftsOf(ctx context.Context, command order.Command) ([]*order.Draft, error) {
	switch {
	case command.Availability() != "":
		return nil, nil
	case command.Kind == order.Accept || command.Kind == order.Decline:
		return tx.draftsOfOffer(ctx, command)
	case command.Kind == order.Grab:
		return readDrafts(ctx, tx.db, tx.city(), []string{order.IDOfListing(command.Target)})
	}
	return readDrafts(ctx, tx.db, tx.city(), []string{command.Target})
}

func (tx *transaction) draftsOfOffer(ctx context.Context, command order.Command) ([]*order.Draft, error) {
	rows, err := tx.db.Offer.Query().Where(offers.City(tx.city()), offers.OfferID(command.Target), offers.CourierID(command.CourierID)).All(ctx)
	if err != nil {
		return nil, err
	}
	drafts, err := readDrafts(ctx, tx.db, tx.city(), mapAll(rows, func(row *ent.Offer) string { return row.OrderID }))
	// A transfer that has closed is no longer read with its order, but tells why it closed.
	if len(drafts) == 1 && len(drafts[0].Offers) == 0 && rows[0].Transfer && rows[0].State != order.Open {
		drafts[0].Offers = oldestFirst(rows)
	}
	return drafts, err
}

// Grabbers returns the couriers for whom "taken" may not be the answer to a grab of
// a listing that is taken: those with a stored answer, and the order's own courier.
func (s *Store) Grabbers(ctx context.Context, city, listingID string) ([]string, error) {
	o, err := s.Order(ctx, city, order.IDOfListing(listingID))
	if err != nil {
		return nil, err
	}
	ids, err := s.reader.Command.Query().Where(commands.City(city), commands.Target(listingID)).Select(commands.FieldCourierID).Strings(ctx)
	return append(ids, o.CourierID), err
}

func commandOf(row *ent.Command) order.AnsweredCommand {
	return order.AnsweredCommand{Refused: row.RefusalReason, Command: order.Command{
		CourierID: row.CourierID, ID: row.CommandID, Kind: row.Kind, Target: row.Target, Colleague: row.Colleague, Reason: row.Reason,
	}}
}
