// Package pricing holds exact money. It is pure, and uses no floating point.
package pricing

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Money is a whole number of a currency's smallest unit.
type Money struct {
	Currency string
	Minor    int64
}

// Fifteen digits in all leave room to add up thousands of the largest amount.
const maxDigits = 15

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
		return Money{}, fmt.Errorf(`%.40q is not an amount; write digits with an optional point, such as "12.50"`, amount)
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

// Percent returns a share of an amount that is not negative, rounded half up.
func (m Money) Percent(percent int) Money {
	return Money{Currency: m.Currency, Minor: (m.Minor*int64(percent) + 50) / 100}
}
