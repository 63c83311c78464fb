// Package pricing holds exact money, tariffs and exchange rates. It is pure, and
// uses no floating point. Every result is rounded half up, once.
package pricing

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Money is a whole number of a currency's smallest unit.
type Money struct {
	Currency string `json:"currency"`
	Minor    int64  `json:"minor"`
}

// Fifteen digits in all leave room to add up thousands of the largest amount.
const (
	maxDigits = 15
	maxMinor  = 1e15 - 1
)

var decimalPattern = regexp.MustCompile(`^([0-9]+)(?:\.([0-9]+))?$`)

// Parse reads a decimal such as "12.50". It never rounds: an amount finer than
// the currency is an error.
func Parse(currency, amount string) (Money, error) {
	decimals, err := Decimals(currency)
	if err != nil {
		return Money{}, err
	}
	parts := decimalPattern.FindStringSubmatch(amount)
	if parts == nil {
		const format = `%.40q is not an amount; write digits with an optional point, such as "12.50"`
		return Money{}, fmt.Errorf(format, amount)
	}
	fraction := strings.TrimRight(parts[2], "0")
	if len(fraction) > decimals {
		return Money{}, fmt.Errorf("%.40q is finer than %s, which has %d decimals", amount, currency, decimals)
	}
	digits := strings.TrimLeft(parts[1]+fraction+strings.Repeat("0", decimals-len(fraction)), "0")
	minor, err := strconv.ParseInt("0"+digits, 10, 64)
	if err != nil || len(digits) > maxDigits {
		return Money{}, fmt.Errorf("%.40q has more than %d digits", amount, maxDigits)
	}
	return Money{Currency: currency, Minor: minor}, nil
}

// Amount returns the decimal, with all of the currency's decimals.
func (m Money) Amount() string {
	decimals := decimalsByCurrency[m.Currency]
	digits, negative := strings.CutPrefix(strconv.FormatInt(m.Minor, 10), "-")
	if decimals > 0 {
		digits = strings.Repeat("0", max(0, decimals+1-len(digits))) + digits
		digits = digits[:len(digits)-decimals] + "." + digits[len(digits)-decimals:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}

func (m Money) String() string { return m.Amount() + " " + m.Currency }

// With returns another amount of the same currency.
func (m Money) With(minor int64) Money { return Money{Currency: m.Currency, Minor: minor} }

// Percent returns a share of an amount that is not negative.
func (m Money) Percent(percent int) Money { return m.With(Scale(m.Minor, int64(percent), 100)) }

// Scale returns minor * numerator / denominator, for values that are not negative.
// A denominator of zero gives zero.
func Scale(minor, numerator, denominator int64) int64 {
	if denominator == 0 {
		return 0
	}
	return times(minor, big.NewRat(numerator, denominator)).Int64()
}

func times(minor int64, factor *big.Rat) *big.Int {
	exact := new(big.Rat).Mul(big.NewRat(minor, 1), factor)
	exact.Add(exact, big.NewRat(1, 2))
	return new(big.Int).Div(exact.Num(), exact.Denom())
}

const maxFactorDigits = 12

// parseFactor reads a decimal that is no amount, such as a rate.
func parseFactor(text string) (*big.Rat, error) {
	parts := decimalPattern.FindStringSubmatch(text)
	if parts == nil || len(parts[1]) > maxFactorDigits || len(parts[2]) > maxFactorDigits {
		const format = `%.40q is not a decimal such as "1.25", with up to %d digits on either side of the point`
		return nil, fmt.Errorf(format, text, maxFactorDigits)
	}
	factor, _ := new(big.Rat).SetString(text)
	return factor, nil
}
