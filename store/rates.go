package store

import (
	"cmp"
	"context"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	rates "github.com/courierd/courierd/store/internal/ent/exchangerate"
)

// CreateRate adds an exchange rate, or returns the same one added before. A zero
// EffectiveTime is now.
func (s *Store) CreateRate(ctx context.Context, city City, rate pricing.Rate, by order.Actor) (pricing.Rate, error) {
	if err := rate.Validate(city.Currency); err != nil {
		return rate, err
	}
	rate.EffectiveTime = cmp.Or(rate.EffectiveTime, s.Now())
	err := s.writer.ExchangeRate.Create().SetCity(city.ID).SetCurrency(rate.Currency).SetEffectiveAt(rate.EffectiveTime).
		SetUnits(rate.Units).SetRate(rate.Value).SetActorID(by.ID).SetCreatedAt(s.Now()).Exec(ctx)
	if !dialect.DuplicateKey(err) {
		return rate, err
	}
	first, err := s.Rate(ctx, city.ID, rate.Currency, rate.EffectiveTime)
	if err == nil && !first.Equals(rate) {
		err = refusal.New(refusal.AlreadyExists, "%d %s are already worth %s from that time; correct it with a rate from a later one",
			first.Units, first.Currency, first.Value)
	}
	return first, err
}

// Rate returns the latest rate of a currency that was in effect at a time.
func (s *Store) Rate(ctx context.Context, city, currency string, at time.Time) (pricing.Rate, error) {
	return readRate(ctx, s.reader, city, currency, at)
}

func readRate(ctx context.Context, db *ent.Client, city, currency string, at time.Time) (pricing.Rate, error) {
	row, err := db.ExchangeRate.Query().Where(rates.City(city), rates.Currency(currency), rates.EffectiveAtLTE(at)).
		Order(ent.Desc(rates.FieldEffectiveAt)).First(ctx)
	if ent.IsNotFound(err) {
		return pricing.Rate{}, refusal.New(refusal.NoExchangeRate, "city %s has no exchange rate for %s in effect", city, currency)
	}
	if err != nil {
		return pricing.Rate{}, err
	}
	return rateOf(row).Rate, nil
}

// ListedRate is a rate with its place in the list.
type ListedRate struct {
	pricing.Rate
	ID int
}

// Rates lists up to limit rates with IDs below the given one, the last added first.
// currency may be "" for all.
func (s *Store) Rates(ctx context.Context, city, currency string, below, limit int) ([]ListedRate, error) {
	query := s.reader.ExchangeRate.Query().Where(rates.City(city), rates.IDLT(below))
	if currency != "" {
		query.Where(rates.Currency(currency))
	}
	rows, err := query.Order(ent.Desc(rates.FieldID)).Limit(limit).All(ctx)
	return lists.Map(rows, rateOf), err
}

func rateOf(row *ent.ExchangeRate) ListedRate {
	return ListedRate{ID: row.ID, Rate: pricing.Rate{Currency: row.Currency, Units: row.Units, Value: row.Rate, EffectiveTime: row.EffectiveAt.UTC()}}
}
