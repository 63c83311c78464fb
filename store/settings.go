package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/store/internal/ent"
	versions "github.com/courierd/courierd/store/internal/ent/settingsversion"
)

// UpdateSettings applies a patch, an argument for Settings.Patch, and records the
// new version. A patch that changes nothing, such as a repeat, makes no version.
func (s *Store) UpdateSettings(ctx context.Context, city string, patch []byte, by order.Actor, reason string) (settings.Settings, error) {
	c, err := s.withCity(ctx, city, func(tx *transaction, c *City) error {
		patched, err := c.Settings.Patch(patch)
		if err != nil {
			return refusal.Invalid("settings", "%v", err)
		}
		changes, err := settings.Diff(c.Settings, patched)
		switch {
		case err != nil || len(changes) == 0:
			return err
		case patched.Version != c.Settings.Version:
			return refusal.New(refusal.VersionConflict, "the settings are at version %d, not %d", c.Settings.Version, patched.Version)
		}
		if err := patched.Validate(c.Currency); err != nil {
			return err
		}
		for i, override := range patched.Overrides.Rules {
			if _, err := c.Zones.Find(override.ZoneID); err != nil && override.ZoneID != "" {
				return refusal.Invalid(fmt.Sprintf("settings.overrides.rules[%d].zone_id", i), "%v", err)
			}
		}
		patched.Version++
		c.Settings = patched
		return tx.recordSettings(ctx, patched, by, reason)
	})
	return c.Settings, err
}

func (tx *transaction) recordSettings(ctx context.Context, s settings.Settings, by order.Actor, reason string) error {
	encoded, err := json.Marshal(s)
	if err != nil {
		return fmt.Errorf("encoding settings: %w", err)
	}
	return tx.db.SettingsVersion.Create().SetCity(tx.city()).SetVersion(s.Version).SetSettings(string(encoded)).
		SetActorRole(by.Role).SetActorID(by.ID).SetReason(reason).SetCreatedAt(tx.now).Exec(ctx)
}

// SettingsVersion is one version of a city's settings.
type SettingsVersion struct {
	Settings   settings.Settings
	Changes    []settings.Change
	Actor      order.Actor
	Reason     string
	CreateTime time.Time
}

// SettingsVersions lists up to limit versions below the given one, newest first.
func (s *Store) SettingsVersions(ctx context.Context, city string, below, limit int) ([]SettingsVersion, error) {
	// The one after the last tells what the last changed.
	rows, err := s.reader.SettingsVersion.Query().Where(versions.City(city), versions.VersionLT(below)).
		Order(ent.Desc(versions.FieldVersion)).Limit(limit + 1).All(ctx)
	if err != nil {
		return nil, err
	}
	listed := make([]SettingsVersion, len(rows))
	for i, row := range rows {
		listed[i] = SettingsVersion{Actor: order.Actor{Role: row.ActorRole, ID: row.ActorID}, Reason: row.Reason, CreateTime: row.CreatedAt.UTC()}
		if listed[i].Settings, err = settingsOf(row.Settings); err == nil && i > 0 {
			listed[i-1].Changes, err = settings.Diff(listed[i].Settings, listed[i-1].Settings)
		}
		if err != nil {
			return nil, err
		}
	}
	return listed[:min(limit, len(listed))], nil
}

// settingsOf starts from the defaults, which gives a value to settings newer than the row.
func settingsOf(column string) (settings.Settings, error) {
	return settings.Default().Patch([]byte(column))
}
