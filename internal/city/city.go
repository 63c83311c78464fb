// Package city holds a city's record, and the rules that span its settings, zones and tariffs. It is pure.
package city

import (
	"fmt"
	"slices"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/address"
	"github.com/courierd/courierd/internal/contact"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/zone"
)

// City is an area with its own couriers, orders, currency, settings, zones and tariffs.
// Copies share their slices, which must not be edited.
type City struct {
	ID string
	// Version rises with every change, to the settings, zones and tariffs too.
	Version  int64
	Name     string
	TimeZone *time.Location
	Currency string
	// DispatcherPhone is for couriers to call, or "".
	DispatcherPhone string
	// Sandbox is true if robots carry the orders.
	Sandbox bool
	// Center may be nil.
	Center     *geo.Point
	Settings   settings.Settings
	Zones      zone.Set
	Tariffs    pricing.Tariffs
	CreateTime time.Time
	// CreditLimits holds, by merchant, the most that they may owe. It is here so that a new order reads no more rows.
	CreditLimits map[string]int64
	Contact      contact.Settings
	// SuspendedMerchants says why each is, by ID.
	SuspendedMerchants map[string]string
	// EstimatingMerchants holds, in order, the IDs of those who want ready times estimated.
	EstimatingMerchants []string

	// These are the Version at which each last changed.
	ZonesVersion, TariffsVersion int64
}

// NotFound is the refusal for a city that does not exist.
func NotFound(id string) error {
	return refusal.New(refusal.NotFound, "city %.64q is not found", id)
}

// Rules returns the settings that hold at a moment for an order with this pickup.
func (c City) Rules(pickup geo.Point, now time.Time) settings.Rules {
	return c.Settings.For(c.Zones.At(pickup), now.In(c.TimeZone))
}

// CheckServed refuses a point, given in the named field, that is too far from the city.
func (c City) CheckServed(field string, point geo.Point) error {
	return order.CheckServed(field, point, c.Center, c.Settings)
}

// Area returns where the city's addresses lie.
func (c City) Area() address.Area {
	return address.Area{
		Center:        c.Center,
		RadiusMeters:  float64(c.Settings.ServiceRadiusMeters),
		MainlandChina: slices.Contains([]string{"Asia/Shanghai", "Asia/Urumqi", "PRC"}, c.TimeZone.String()),
	}
}

// OwnAmount returns the minor units of an amount that must be in the city's currency, or 0 for the zero Money.
func (c City) OwnAmount(field string, amount pricing.Money) (minor int64, err error) {
	switch {
	case amount == pricing.Money{}:
		return 0, nil
	case amount.Currency != c.Currency:
		return 0, refusal.Invalid(field+".currency", "must be the city's, %s", c.Currency)
	case amount.Minor > pricing.MaxPart || amount.Minor < -pricing.MaxPart:
		return 0, refusal.Invalid(field+".amount", "is over the limit of %v", amount.With(pricing.MaxPart))
	}
	return amount.Minor, nil
}

// NextSettings returns the settings after a patch, an argument for Settings.Patch. A patch that
// changes nothing, such as a repeat, makes no new version.
func (c City) NextSettings(patch []byte) (settings.Settings, error) {
	patched, err := c.Settings.Patch(patch)
	if err != nil {
		return c.Settings, refusal.Invalid("settings", "%v", err)
	}
	changes, err := settings.Diff(c.Settings, patched)
	if err != nil || len(changes) == 0 {
		return c.Settings, err
	}
	if patched.Version != c.Settings.Version {
		const stale = "the settings are at version %d, not %d"
		return c.Settings, refusal.New(refusal.VersionConflict, stale, c.Settings.Version, patched.Version)
	}
	if err := patched.Validate(c.Currency); err != nil {
		return c.Settings, err
	}
	for i, override := range patched.Overrides.Rules {
		if _, err := c.Zones.Find(override.ZoneID); err != nil && override.ZoneID != "" {
			return c.Settings, refusal.Invalid(fmt.Sprintf("settings.overrides.rules[%d].zone_id", i), "%v", err)
		}
	}
	patched.Version++
	return patched, nil
}
