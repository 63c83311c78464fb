package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/courierd/courierd/internal/settings"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// Real-time floors, so that a fast replay tests the server and not the clock.
const (
	minTimeout   = 2 * time.Second
	minFixFresh  = 10 * time.Second
	minOfferLead = 400 * time.Millisecond
)

// Days have no prices, so any currency serves.
const currency = "USD"

var notInCityID = regexp.MustCompile(`[^a-z0-9]+`)

func (r *run) makeCity(ctx context.Context) error {
	if len(r.Settings.Overrides.Rules) > 0 {
		return errors.New("the settings have overrides, but a replay's city has no zones, " +
			"and its clock is not the day's; leave them out")
	}
	city := r.City
	if city == nil {
		name := notInCityID.ReplaceAllString(strings.ToLower(r.Day.Name), "-")
		id := strings.TrimPrefix(fmt.Sprintf("%.40s-%s", strings.Trim(name, "-"), r.id), "-")
		city = &pb.City{Id: id, TimeZone: "UTC", Currency: currency}
	}
	r.city = city.GetId()
	scaled := &pb.Settings{}
	r.Settings = r.scaledSettings()
	encoded, err := json.Marshal(r.Settings)
	if err := errors.Join(err, protojson.Unmarshal(encoded, scaled)); err != nil {
		return fmt.Errorf("encoding settings: %w", err)
	}
	scaled.Version = nil
	_, err = call(ctx, firstContactPatience, r.admin().Cities.CreateCity, &pb.CreateCityRequest{City: city})
	if unlessExists(err) != nil {
		return failed("creating a city at "+r.Server, err)
	}
	update := &pb.UpdateSettingsRequest{City: r.city, Settings: scaled}
	_, err = call(ctx, outagePatience, r.admin().Cities.UpdateSettings, update)
	return failed("scaling the city's settings", err)
}

// scaledSettings returns the settings in real time.
func (r *run) scaledSettings() settings.Settings {
	s := r.Settings
	r.Day.Apply(&s)
	s.Ladder = slices.Clone(s.Ladder)
	timeouts := []*settings.Duration{
		&s.OfferTimeout,
		&s.ReofferAfter,
		&s.PaymentTimeout,
		&s.OverdueAfter,
		&s.DefaultPromise,
		&s.AcknowledgeTimeout,
		&s.PickupTimeout,
		&s.TransferTimeout,
		&s.ConfirmTimeout,
		&s.ScheduleLead,
		&s.BacklogAfter,
		&s.Lookahead.Horizon,
		&s.Lookahead.Patience,
	}
	for i := range len(s.Ladder) - 1 {
		timeouts = append(timeouts, &s.Ladder[i].Duration)
	}
	for _, timeout := range timeouts {
		timeout.Duration = max(r.clock.real(timeout.Duration), minTimeout)
	}
	for _, exact := range []*settings.Duration{
		&s.PickupService,
		&s.DropoffService,
		&s.Lookahead.LongestHold,
		&s.Lookahead.MaxDetour,
		&s.Lookahead.MaxLateness,
	} {
		exact.Duration = r.clock.real(exact.Duration)
	}
	s.Lookahead.OfferLead.Duration = max(r.clock.real(s.Lookahead.OfferLead.Duration), minOfferLead)
	s.FixFreshFor.Duration = max(r.clock.real(s.FixFreshFor.Duration), minFixFresh)
	s.SilentAfter.Duration = max(r.clock.real(s.SilentAfter.Duration), minFixFresh)
	for _, vehicle := range []*settings.Speed{
		&s.Vehicles.Walking,
		&s.Vehicles.Bicycle,
		&s.Vehicles.Motorcycle,
		&s.Vehicles.Car,
	} {
		vehicle.SpeedKmh *= r.Speed
		vehicle.LimitKmh *= r.Speed
	}
	return s
}
