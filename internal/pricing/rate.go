package pricing

import (
	"math/big"
	"time"

	"github.com/courierd/courierd/internal/refusal"
)

const maxRateUnits = 1_000_000

// Rate says that Units of a foreign Currency are worth Value in a city's own. Its
// JSON is stored.
type Rate struct {
	Currency      string    `json:"currency"`
	Units         int       `json:"units"`
	Value         string    `json:"value"`
	EffectiveTime time.Time `json:"effectiveTime"`
}

// Validate refuses a rate that makes no sense in a city with the home currency.
func (r Rate) Validate(home string) error {
	_, currencyErr := Decimals(r.Currency)
	value, valueErr := parseFactor(r.Value)
	switch {
	case currencyErr != nil:
		return refusal.Invalid("exchange_rate.currency", "%v", currencyErr)
	case r.Currency == home:
		return refusal.Invalid("exchange_rate.currency", "%s is the city's own currency", home)
	case r.Units < 1 || r.Units > maxRateUnits:
		return refusal.Invalid("exchange_rate.units", "%d is outside 1 to %d", r.Units, maxRateUnits)
	case valueErr != nil:
		return refusal.Invalid("exchange_rate.rate", "%v", valueErr)
	case value.Sign() == 0:
		return refusal.Invalid("exchange_rate.rate", "must be above zero")
	}
	return nil
}

// Equals reports whether two valid rates give the same results.
func (r Rate) Equals(other Rate) bool {
	return r.Currency == other.Currency && r.perMinor(r.Currency).Cmp(other.perMinor(r.Currency)) == 0
}

// Foreign returns what to charge for an amount of the home currency. Something
// never becomes nothing, and a result too large to pay is cut to the largest amount.
func (r Rate) Foreign(home Money) Money {
	minor := capped(times(home.Minor, new(big.Rat).Inv(r.perMinor(home.Currency))))
	return Money{Currency: r.Currency, Minor: max(minor, min(home.Minor, 1))}
}

// Home returns what an amount of the foreign currency is worth.
func (r Rate) Home(foreign Money, home string) Money {
	return Money{Currency: home, Minor: capped(times(foreign.Minor, r.perMinor(home)))}
}

// Converts reports whether Foreign can give an amount's true worth.
func (r Rate) Converts(home Money) bool { return r.Foreign(home).Minor < maxMinor }

// perMinor returns the home minor units in one foreign one.
func (r Rate) perMinor(home string) *big.Rat {
	value, _ := new(big.Rat).SetString(r.Value)
	return value.Mul(value, big.NewRat(minorInUnit(home), minorInUnit(r.Currency)*int64(r.Units)))
}

func minorInUnit(currency string) int64 {
	return [...]int64{1, 10, 100, 1000}[decimalsByCurrency[currency]]
}

func capped(minor *big.Int) int64 {
	if !minor.IsInt64() {
		return maxMinor
	}
	return min(minor.Int64(), maxMinor)
}
