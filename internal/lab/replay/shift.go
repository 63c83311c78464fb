package replay

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/courierd/courierd/client"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// workShift registers a courier for one shift, and rides until it is over.
func (r *run) workShift(ctx context.Context, index int, signedOn func()) error {
	shift := r.Day.Shifts[index]
	if err := r.clock.waitUntil(ctx, shift.On); err != nil {
		return err
	}
	c := &simulatedCourier{
		run:     r,
		shift:   shift,
		name:    fmt.Sprintf("Courier %.100s", shift.CourierID),
		at:      shift.Start,
		random:  rand.New(rand.NewPCG(uint64(index), 0)),
		vehicle: shift.Vehicle,
	}
	// A day's own IDs may repeat, or hold any text.
	c.id = fmt.Sprintf("c%d", index+1)
	c.server = r.clients[index%len(r.clients)]
	c.flaky = c.random.Float64() < r.Flaky
	err := c.signOn(ctx)
	if c.link == nil {
		return failed("registering courier "+shift.CourierID, err)
	}
	defer func() { c.link.Close() }()
	signedOn()
	if err == nil {
		r.onShift.Add(1)
		defer r.onShift.Add(-1)
		err = c.ride(ctx)
	}
	// An operator may suspend a courier, or connect as one; the day goes on.
	if reason := client.Reason(err); reason == "COURIER_SUSPENDED" || reason == "STREAM_REPLACED" {
		r.printf("%s has left: %s", c.name, reason)
		return nil
	}
	return failed("courier "+shift.CourierID, err)
}

func (c *simulatedCourier) signOn(ctx context.Context) error {
	if err := c.signOns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.signOns.Release(1)
	record := &pb.Courier{Id: c.id, DisplayName: c.name, Vehicle: vehicleProto(c.shift.Vehicle)}
	create := &pb.CreateCourierRequest{City: c.city, Courier: record}
	_, err := call(ctx, outagePatience, c.server.Couriers.CreateCourier, create)
	if unlessExists(err) != nil {
		return err
	}
	c.openLink(ctx)
	online, cancel := context.WithTimeout(ctx, outagePatience)
	defer cancel()
	return c.link.GoOnline(online)
}

func (c *simulatedCourier) openLink(ctx context.Context) {
	c.link = c.server.OpenLink(ctx, client.LinkConfig{Token: func(ctx context.Context) (string, error) {
		identity := &pb.CreateTokenRequest{Role: pb.Role_ROLE_COURIER, Subject: c.id, City: c.city}
		signed, err := c.server.Tokens.CreateToken(ctx, identity)
		return signed.GetToken(), err
	}})
	c.link.Report(&pb.Fix{Point: pointProto(c.at)})
}
