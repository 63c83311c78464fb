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
	rider := &rider{
		run: r, shift: shift, name: fmt.Sprintf("Courier %.100s", shift.CourierID), at: shift.Start,
		random:          rand.New(rand.NewPCG(uint64(index), 0)),
		metersPerSecond: shift.Vehicle.Speed(r.Settings.Vehicles).SpeedKmh / 3.6,
	}
	// A day's own IDs may repeat, or hold any text.
	rider.id, rider.server = fmt.Sprintf("c%d", index+1), r.clients[index%len(r.clients)]
	rider.flaky = rider.random.Float64() < r.Flaky
	err := rider.signOn(ctx)
	if rider.link == nil {
		return failed("registering courier "+shift.CourierID, err)
	}
	defer func() { rider.link.Close() }()
	if signedOn(); err == nil {
		r.riders.Add(1)
		defer r.riders.Add(-1)
		err = rider.ride(ctx)
	}
	// An operator may suspend a courier, or connect as one; the day goes on.
	if reason := client.Reason(err); reason == "COURIER_SUSPENDED" || reason == "STREAM_REPLACED" {
		r.printf("%s has left: %s", rider.name, reason)
		return nil
	}
	return failed("courier "+shift.CourierID, err)
}

func (r *rider) signOn(ctx context.Context) error {
	if err := r.signOns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.signOns.Release(1)
	_, err := call(ctx, outagePatience, r.server.Couriers.CreateCourier, &pb.CreateCourierRequest{City: r.city, Courier: &pb.Courier{
		Id: r.id, DisplayName: r.name, Vehicle: vehicleProto(r.shift.Vehicle),
	}})
	if unlessExists(err) != nil {
		return err
	}
	r.openLink(ctx)
	online, cancel := context.WithTimeout(ctx, outagePatience)
	defer cancel()
	return r.link.GoOnline(online)
}

func (r *rider) openLink(ctx context.Context) {
	r.link = r.server.OpenLink(ctx, client.LinkConfig{Token: func(ctx context.Context) (string, error) {
		signed, err := r.server.Tokens.CreateToken(ctx, &pb.CreateTokenRequest{Role: pb.Role_ROLE_COURIER, Subject: r.id, City: r.city})
		return signed.GetToken(), err
	}})
	r.link.Report(&pb.Fix{Point: pointProto(r.at)})
}
