package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/store/internal/ent"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
)

// RunCommand carries out a courier's command, or refuses it. The answer is stored
// with the change, and a repeat of the command gets that answer again.
func (s *Store) RunCommand(ctx context.Context, city string, command order.Command) error {
	var answer error
	_, err := s.withCourier(ctx, city, command.CourierID, func(tx *transaction, c *courier.Courier) error {
		row, err := tx.db.Command.Query().
			Where(commands.City(city), commands.CourierID(c.ID), commands.CommandID(command.ID)).Only(ctx)
		switch {
		case err == nil:
			answer = firstAnswer(row, command)
			return nil
		case !ent.IsNotFound(err):
			return err
		case c.Suspended:
			return refusal.New(refusal.CourierSuspended, "you are suspended")
		}
		edited := *c
		var drafts []*order.Draft
		drafts, answer = tx.decide(ctx, command, &edited)
		refused, isRefusal := errors.AsType[*refusal.Error](answer)
		switch {
		case answer == nil:
			*c, refused = edited, &refusal.Error{}
		case !isRefusal:
			return answer
		}
		for _, d := range drafts {
			if err := tx.saveOrder(ctx, d); err != nil {
				return err
			}
		}
		return tx.db.Command.Create().SetCity(city).SetCourierID(c.ID).SetCommandID(command.ID).
			SetKind(command.Kind).SetTarget(command.Target).SetCreatedAt(tx.now).
			SetRefusalReason(refused.Reason).SetRefusalMessage(refused.Message).Exec(ctx)
	})
	if err != nil {
		return err
	}
	return answer
}

func firstAnswer(row *ent.Command, repeat order.Command) error {
	switch {
	case commandOf(row).Command != repeat:
		return refusal.New(refusal.IdempotencyKeyReused, "command ID %q was used for another command", repeat.ID)
	case row.RefusalReason != "":
		return &refusal.Error{Reason: row.RefusalReason, Message: row.RefusalMessage}
	}
	return nil
}

// decide applies a command to the courier and to drafts of its orders. It writes
// nothing, so that an offer's orders change all together or not at all.
func (tx *transaction) decide(ctx context.Context, command order.Command, c *courier.Courier) ([]*order.Draft, error) {
	if !command.ChangesOrder() {
		c.Online = command.Kind == order.GoOnline
		return nil, nil
	}
	city, err := readCity(ctx, tx.db, tx.city())
	if err != nil {
		return nil, err
	}
	orderIDs, err := tx.ordersOf(ctx, command)
	if err != nil {
		return nil, err
	}
	by := order.Cause{Actor: order.Actor{Role: string(token.Courier), ID: c.ID}, Time: tx.now, CommandID: command.ID}
	drafts := make([]*order.Draft, len(orderIDs))
	for i, id := range orderIDs {
		if drafts[i], err = tx.readDraft(ctx, id); err != nil {
			return nil, err
		}
		if err := apply(command, drafts[i], c, by, city.Settings); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}

// ordersOf returns the IDs of the orders that a command names, ascending.
func (tx *transaction) ordersOf(ctx context.Context, command order.Command) ([]string, error) {
	if command.Kind != order.Accept && command.Kind != order.Decline {
		return []string{command.Target}, nil
	}
	ids, err := tx.db.Offer.Query().
		Where(offers.City(tx.city()), offers.OfferID(command.Target), offers.CourierID(command.CourierID)).
		Order(offers.ByOrderID()).Select(offers.FieldOrderID).Strings(ctx)
	if err == nil && len(ids) == 0 {
		err = refusal.New(refusal.NotFound, "offer %q is not found", command.Target)
	}
	return ids, err
}

func apply(command order.Command, d *order.Draft, c *courier.Courier, by order.Cause, city settings.Settings) error {
	switch command.Kind {
	case order.Accept:
		return d.Accept(command.Target, c, by, city)
	case order.Decline:
		return d.Decline(command.Target, c, by)
	case order.PickUp:
		return d.PickUp(c, by, city)
	case order.Depart:
		return d.Depart(c, by, city)
	case order.Deliver:
		return d.Deliver(c, by)
	default:
		return fmt.Errorf("command %s does not apply to an order", command.Kind)
	}
}

func commandOf(row *ent.Command) order.AnsweredCommand {
	return order.AnsweredCommand{
		Command: order.Command{CourierID: row.CourierID, ID: row.CommandID, Kind: row.Kind, Target: row.Target},
		Refused: row.RefusalReason,
	}
}
