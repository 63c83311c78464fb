package pricing

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct{ currency, amount, want string }{
		{"CNY", "12.5", "12.50 CNY"},
		{"CNY", "0.07", "0.07 CNY"},
		{"CNY", "007", "7.00 CNY"},
		{"JPY", "500.00", "500 JPY"},
		{"KWD", "1.234", "1.234 KWD"},
		{"COP", "0", "0.00 COP"},
		{"JPY", "0.5", "finer than JPY"},
		{"CNY", "1.005", "finer than CNY"},
		{"CNY", "-1", "not an amount"},
		{"CNY", "1e3", "not an amount"},
		{"CNY", "12,50", "not an amount"},
		{"CNY", "", "not an amount"},
		{"CNY", "10000000000000", "more than 15 digits"},
		{"CNY", "99999999999999999999999", "more than 15 digits"},
		{"cny", "1", "not an ISO 4217"},
	} {
		money, err := Parse(c.currency, c.amount)
		if err == nil && money.String() != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("Parse(%q, %q) = %v, %v; want %s", c.currency, c.amount, money, err, c.want)
		}
	}
}

func TestAmountsSurviveTheirText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		want := Money{[]string{"JPY", "CNY", "KWD"}[random.IntN(3)], random.Int64N(1 << (1 + random.IntN(49)))}
		if got, err := Parse(want.Currency, want.Amount()); got != want || err != nil {
			t.Fatalf("%#v came back as %#v, %v", want, got, err)
		}
	}
}
