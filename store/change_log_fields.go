package store

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"time"

	"github.com/courierd/courierd/internal/changelog"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/webhook"
	"github.com/courierd/courierd/internal/zone"
)

// Each function here lists what the change log shows of a resource. A field is left out until it is
// added by hand, so that no secret gets in by accident.

// loggedCity covers its settings, zones and tariffs too.
func loggedCity(c city.City) (logged, error) {
	settings, settingsErr := fieldsOf(c.Settings)
	contact, contactErr := fieldsOf(c.Contact)
	all := logged{
		changelog.ContactSettings.Of(c.ID): contact,
		changelog.Settings.Of(c.ID):        settings,
		changelog.Cities.Of(c.ID): {
			"displayName":     c.Name,
			"timeZone":        c.TimeZone.String(),
			"currency":        c.Currency,
			"center":          c.Center,
			"dispatcherPhone": c.DispatcherPhone,
			"sandbox":         c.Sandbox,
		},
	}
	for _, z := range c.Zones {
		maps.Copy(all, loggedZone(z))
	}
	for _, t := range c.Tariffs {
		maps.Copy(all, loggedTariff(t))
	}
	return all, errors.Join(settingsErr, contactErr)
}

// fieldsOf is for a value whose JSON is the API's, and holds no secret.
func fieldsOf(value any) (fields changelog.Fields, err error) {
	encoded, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(encoded, &fields)
	}
	return fields, err
}

// loggedZone sums its shape up, since that may have megabytes.
func loggedZone(z zone.Zone) logged {
	return logged{changelog.Zones.Of(z.ID): {"displayName": z.Name, "paused": z.Paused, "shape": z.Shape.Summary()}}
}

func loggedTariff(t pricing.Tariff) logged {
	return logged{changelog.Tariffs.Of(strconv.Itoa(t.Version)): {
		"kind":       enumValue("TARIFF_KIND_", t.Kind),
		"vehicle":    enumValue("VEHICLE_", t.Vehicle),
		"zoneId":     t.ZoneID,
		"merchantId": t.MerchantID,
		"startTime":  timeValue(t.StartTime),
		"endTime":    timeValue(t.EndTime),
		"formula":    t.Formula,
		"reason":     t.Reason,
	}}
}

func loggedRate(r pricing.Rate) logged {
	return logged{changelog.Rates.Of(r.Currency): {
		"units":         r.Units,
		"rate":          r.Value,
		"effectiveTime": timeValue(r.EffectiveTime),
	}}
}

func loggedMerchant(m merchant.Merchant) logged {
	fields := changelog.Fields{"displayName": m.Name, "confirmsOrders": m.ConfirmsOrders}
	if m.EstimatesReadyTimes {
		fields["estimatesReadyTimes"] = true
	}
	if m.Pickup != nil {
		fields["pickup"] = loggedPickup(*m.Pickup)
	}
	if m.Suspension != "" {
		fields["suspensionReason"] = m.Suspension
	}
	all := logged{changelog.Merchants.Of(m.ID): fields}
	for _, b := range m.Branches {
		branch := changelog.Fields{"displayName": b.Name, "pickup": loggedPickup(b.Pickup), "hours": b.Hours}
		all[changelog.Merchants.Of(m.ID+"/branches/"+b.ID)] = branch
	}
	return all
}

// loggedPickup hides the note, which may hold a door code.
func loggedPickup(pickup order.Stop) order.Stop {
	pickup.Note = fingerprint(pickup.Note)
	return pickup
}

func loggedCourier(c *courier.Courier) logged {
	fields := changelog.Fields{
		"displayName":       c.Name,
		"phone":             c.Phone,
		"vehicle":           enumValue("VEHICLE_", c.Vehicle),
		"rating":            c.Rating,
		"loadLimit":         c.LoadLimit,
		"zoneIds":           append([]string{}, c.ZoneIDs...),
		"availability":      enumValue("AVAILABILITY_", c.Availability),
		"shiftEndTime":      timeValue(c.ShiftEnd),
		"suspended":         c.Suspended,
		"suspensionReason":  c.SuspensionReason,
		"pushSubscriptions": len(c.Devices.Subscriptions),
		"trackerChangeTime": timeValue(c.Devices.TokenTime),
	}
	if len(c.Revocations) > 0 {
		fields["signOutTime"] = timeValue(c.Revocations[0].Time)
	}
	return logged{changelog.Couriers.Of(c.ID): fields}
}

func loggedDocument(courierID string, f order.File) logged {
	return logged{changelog.Documents.Of(f.ID): {"courierId": courierID, "name": f.Name, "sizeBytes": f.Bytes}}
}

func loggedWebhook(w webhook.Webhook) logged {
	fields := changelog.Fields{
		"merchantId": w.MerchantID,
		"eventTypes": append([]string{}, w.Types...),
		"paused":     w.Paused,
	}
	// Receivers take a password in any other part of a URL.
	if address, err := url.Parse(w.URL); err == nil {
		fields["url"] = address.Scheme + "://" + address.Host + "/" + fingerprint(w.URL)
	}
	if len(w.Secrets) > 0 {
		fields["signing"] = fingerprint(w.Secrets[0].Text)
	}
	return logged{changelog.Webhooks.Of(w.ID): fields}
}

func loggedAPIKey(k APIKey) logged {
	return logged{changelog.APIKeys.Of(k.ID): {
		"merchantId":  k.MerchantID,
		"displayName": k.Name,
		"expireTime":  timeValue(k.ExpireTime),
	}}
}

// fingerprint shows that a secret has changed. With 12 bits it misses one change in 4,096, and is of
// little use to somebody who guesses at the secret.
func fingerprint(secret string) string {
	if secret == "" {
		return ""
	}
	return "…" + fmt.Sprintf("%x", sha256.Sum256([]byte(secret)))[:3]
}

func enumValue[Name ~string](prefix string, name Name) string {
	if name == "" {
		return ""
	}
	return prefix + string(name)
}

func timeValue(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return Storable(t).Format(time.RFC3339Nano)
}
