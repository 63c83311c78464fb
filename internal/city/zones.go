package city

import (
	"slices"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/zone"
)

// Every order is tested against every zone's box.
const maxZones = 2000

// CheckRoomForZones refuses an import that would give the city too many.
func (c City) CheckRoomForZones(imported zone.Set) error {
	count := len(c.Zones)
	for _, z := range imported {
		if _, err := c.Zones.Find(z.ID); err != nil {
			count++
		}
	}
	if count > maxZones {
		return refusal.Invalid("geojson", "would make %d zones, and a city may have %d", count, maxZones)
	}
	return nil
}

// CheckZoneUnused refuses a zone that an override, a tariff or one of the city's couriers still names.
func (c City) CheckZoneUnused(id string, fleet []courier.Courier, now time.Time) error {
	for _, override := range c.Settings.Overrides.Rules {
		if override.ZoneID == id {
			return refusal.New(refusal.ZoneInUse, "the override %q names zone %s", override.Name, id)
		}
	}
	for _, t := range c.Tariffs {
		if t.ZoneID == id && !t.EndedAt(now) {
			return refusal.New(refusal.ZoneInUse, "tariff %d is for zone %s, and has not ended", t.Version, id)
		}
	}
	for _, member := range fleet {
		if slices.Contains(member.ZoneIDs, id) {
			return refusal.New(refusal.ZoneInUse, "courier %s works in zone %s", member.ID, id)
		}
	}
	return nil
}
