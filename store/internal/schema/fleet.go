// Package schema describes the tables' columns to ent. The SQL in
// store/migrations makes the tables, and alone defines their keys and indexes.
package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"github.com/paulmach/orb"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
)

// City is a row of cities.
type City struct{ ent.Schema }

// Fields lists the columns.
func (City) Fields() []ent.Field {
	return []ent.Field{
		field.String("id"),
		field.Int64("version"),
		field.String("name"),
		field.String("time_zone"),
		field.String("currency"),
		field.Float("center_lat").Optional().Nillable(),
		field.Float("center_lng").Optional().Nillable(),
		field.String("settings"),
		field.Int64("zones_version"),
		field.Int64("tariffs_version"),
		field.Int64("epoch"),
		field.Bool("sandbox"),
		field.Time("created_at"),
		field.String("dispatcher_phone"),
		field.JSON("credit_limits", map[string]int64{}).Optional(),
		field.String("contact_settings").Optional(),
	}
}

// SettingsVersion is a row of settings_versions.
type SettingsVersion struct{ ent.Schema }

// Fields lists the columns.
func (SettingsVersion) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.Int("version"),
		field.String("settings"),
		field.String("actor_role"),
		field.String("actor_id"),
		field.String("reason"),
		field.Time("created_at"),
	}
}

// Zone is a row of zones.
type Zone struct{ ent.Schema }

// Fields lists the columns.
func (Zone) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("zone_id"),
		field.String("name"),
		field.Bool("paused"),
		field.JSON("polygons", orb.MultiPolygon{}),
	}
}

// Merchant is a row of merchants.
type Merchant struct{ ent.Schema }

// Fields lists the columns.
func (Merchant) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("merchant_id"),
		field.Int64("version"),
		field.String("name"),
		field.String("name_folded"),
		field.JSON("pickup", &order.Stop{}).Optional(),
		field.Bool("confirms_orders"),
		field.Time("created_at"),
		field.String("suspension").Optional(),
		field.JSON("branches", []merchant.Branch{}).Optional(),
		field.JSON("import_columns", map[string]string{}).Optional(),
		field.Bool("estimates_ready_times").Optional(),
	}
}

// Courier is a row of couriers.
type Courier struct{ ent.Schema }

// Fields lists the columns.
func (Courier) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("courier_id"),
		field.Int64("version"),
		field.String("name"),
		field.String("phone"),
		field.String("vehicle").GoType(courier.Vehicle("")),
		field.Float("rating"),
		field.String("availability").GoType(courier.Availability("")),
		field.Bool("suspended"),
		field.String("suspension_reason"),
		field.JSON("route", courier.Route{}),
		field.Int("rating_count"),
		field.Int("load_limit"),
		field.JSON("zone_ids", []string{}).Optional(),
		field.Time("shift_ends_at").Optional(),
		field.JSON("revocations", courier.Revocations{}).Optional(),
		field.Time("created_at"),
		field.JSON("devices", courier.Devices{}).Optional(),
		field.Int64("cash_minor"),
	}
}

// Shift is a row of shifts: one stretch of being online. Its start is at (0, 0) if unknown.
type Shift struct{ ent.Schema }

// Fields lists the columns.
func (Shift) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("courier_id"),
		field.String("vehicle").GoType(courier.Vehicle("")),
		field.Float("lat"),
		field.Float("lng"),
		field.Time("started_at"),
		field.Time("ended_at").Optional(),
	}
}

// Position is a row of positions.
type Position struct{ ent.Schema }

// Fields lists the columns.
func (Position) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("courier_id"),
		field.Float("lat"),
		field.Float("lng"),
		field.Time("fixed_at"),
	}
}

// Command is a row of commands.
type Command struct{ ent.Schema }

// Fields lists the columns.
func (Command) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("courier_id"),
		field.String("command_id"),
		field.String("kind").GoType(order.CommandKind("")),
		field.String("target"),
		field.String("refusal_reason").GoType(refusal.Reason("")),
		field.String("refusal_message"),
		field.String("colleague"),
		field.String("reason"),
		field.Time("created_at"),
		field.String("cash_digest"),
	}
}

// Node is a row of nodes, which belong to no city.
type Node struct{ ent.Schema }

// Fields lists the columns.
func (Node) Fields() []ent.Field {
	return []ent.Field{
		field.String("node_id"),
		field.String("etcd_prefix"),
		field.String("peer_address"),
		field.Time("beat_at"),
	}
}

// PlannedShift is a row of planned_shifts.
type PlannedShift struct{ ent.Schema }

// Fields lists the columns.
func (PlannedShift) Fields() []ent.Field {
	return []ent.Field{
		field.String("city"),
		field.String("courier_id"),
		field.Time("starts_at"),
		field.Time("ends_at"),
	}
}
