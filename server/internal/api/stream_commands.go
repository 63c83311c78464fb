package api

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const maxIDBytes = 128

func (c *courierStream) run(ctx context.Context, given *pb.Command) error {
	if err := checkID("command.id", given.GetId()); err != nil {
		return err
	}
	command := order.Command{CourierID: c.who.Subject, ID: given.GetId()}
	var field string
	switch action := given.GetAction().(type) {
	case *pb.Command_GoOnline:
		command.Kind = order.GoOnline
	case *pb.Command_GoOffline:
		command.Kind = order.GoOffline
	case *pb.Command_Accept:
		command.Kind, command.Target, field = order.Accept, action.Accept.GetOfferId(), "accept.offer_id"
	case *pb.Command_Decline:
		command.Kind, command.Target, field = order.Decline, action.Decline.GetOfferId(), "decline.offer_id"
	case *pb.Command_PickUp:
		command.Kind, command.Target, field = order.PickUp, action.PickUp.GetOrderId(), "pick_up.order_id"
	case *pb.Command_Depart:
		command.Kind, command.Target, field = order.Depart, action.Depart.GetOrderId(), "depart.order_id"
	case *pb.Command_Deliver:
		command.Kind, command.Target, field = order.Deliver, action.Deliver.GetOrderId(), "deliver.order_id"
	case *pb.Command_RenewToken:
		return c.renew(action.RenewToken.GetToken())
	default:
		return refusal.Invalid("command.action", "is missing, or is one that this server does not know")
	}
	if command.ChangesOrder() {
		if err := checkID("command."+field, command.Target); err != nil {
			return err
		}
	}
	return c.Store.RunCommand(ctx, c.who.City, command)
}

func checkID(field, id string) error {
	if id == "" || len(id) > maxIDBytes {
		return refusal.Invalid(field, "is required, and may have up to %d bytes", maxIDBytes)
	}
	return nil
}

func (c *courierStream) renew(signed string) error {
	id, err := c.Key.Verify(signed)
	if err != nil {
		return err
	}
	if id.Role != c.who.Role || id.Subject != c.who.Subject || id.City != c.who.City {
		return refusal.New(refusal.PermissionDenied, "the new token is not for courier %q in city %q", c.who.Subject, c.who.City)
	}
	c.who, c.stateStale = caller{id}, true
	c.expiry.Reset(time.Until(id.ExpireTime))
	return nil
}
