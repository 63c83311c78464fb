// Package ledger keeps double-entry books for one order. It is pure. An order says
// what its books should hold, and the difference from what is booked becomes new
// lines. So no line is ever edited, and the balances do not depend on the order in
// which things happened.
package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/pricing"
)

// Kind says what an entry is for.
type Kind string

// The kinds of entry. report.proto describes each.
const (
	Fare               Kind = "FARE"
	Repricing          Kind = "REPRICING"
	Reversal           Kind = "REVERSAL"
	Tip                Kind = "TIP"
	CancellationFee    Kind = "CANCELLATION_FEE"
	ReturnFee          Kind = "RETURN_FEE"
	Capture            Kind = "CAPTURE"
	Settlement         Kind = "SETTLEMENT"
	Refund             Kind = "REFUND"
	ExchangeDifference Kind = "EXCHANGE_DIFFERENCE"
	DeliveryPay        Kind = "DELIVERY_PAY"
	HandoverPay        Kind = "HANDOVER_PAY"
	ReturnPay          Kind = "RETURN_PAY"
	CancellationPay    Kind = "CANCELLATION_PAY"
	LadderTip          Kind = "LADDER_TIP"
	TipPayout          Kind = "TIP_PAYOUT"
	Correction         Kind = "CORRECTION"
)

// AccountName names an account, or a family with one for each party.
type AccountName string

// The accounts. report.proto describes each.
const (
	Customer    AccountName = "CUSTOMER"
	Merchant    AccountName = "MERCHANT"
	Courier     AccountName = "COURIER"
	Provider    AccountName = "PROVIDER"
	Bank        AccountName = "BANK"
	Unmatched   AccountName = "UNMATCHED"
	Tips        AccountName = "TIPS"
	Fares       AccountName = "FARES"
	Fees        AccountName = "FEES"
	CourierPay  AccountName = "COURIER_PAY"
	Goodwill    AccountName = "GOODWILL"
	Exchange    AccountName = "EXCHANGE"
	Corrections AccountName = "CORRECTIONS"
)

// Account is one account. Party is set for a customer's, merchant's or courier's.
type Account struct {
	Name  AccountName
	Party string
}

// Of returns a party's account.
func (n AccountName) Of(party string) Account { return Account{Name: n, Party: party} }

// Own returns an account of the operator's own.
func (n AccountName) Own() Account { return Account{Name: n} }

// Key is what a sum in Books is of.
type Key struct {
	Kind     Kind
	Account  Account
	Currency string
}

// Line is one line of an entry. An entry's lines share an order, version and kind.
type Line struct {
	Key
	// Minor is a debit, or if negative a credit.
	Minor        int64
	OrderID      string
	OrderVersion int64
	Memo         string
	Time         time.Time
}

// Amount returns the line's amount.
func (l Line) Amount() pricing.Money { return pricing.Money{Currency: l.Currency, Minor: l.Minor} }

// Books holds debits less credits.
type Books map[Key]int64

// Move debits one account and credits another.
func (b Books) Move(kind Kind, debit, credit Account, amount pricing.Money) {
	b[Key{kind, debit, amount.Currency}] += amount.Minor
	b[Key{kind, credit, amount.Currency}] -= amount.Minor
}

// Missing returns the lines that would make those booked add up to b, each entry's
// together and its debits first. They have only their key and amount.
func (b Books) Missing(booked []Line) []Line {
	left := maps.Clone(b)
	for _, line := range booked {
		left[line.Key] -= line.Minor
	}
	var missing []Line
	for key, minor := range left {
		if minor != 0 {
			missing = append(missing, Line{Key: key, Minor: minor})
		}
	}
	slices.SortFunc(missing, func(a, b Line) int {
		return cmp.Or(cmp.Compare(slices.Index(reading, a.Kind), slices.Index(reading, b.Kind)), cmp.Compare(a.Currency, b.Currency),
			cmp.Compare(b.Minor, a.Minor), cmp.Compare(a.Account.Name, b.Account.Name), cmp.Compare(a.Account.Party, b.Account.Party))
	})
	return missing
}

// reading is the order in which the entries of one change make sense to a reader.
var reading = []Kind{
	Fare, Repricing, Reversal, Tip, CancellationFee, ReturnFee, Capture, Settlement, ExchangeDifference, Refund,
	HandoverPay, DeliveryPay, ReturnPay, CancellationPay, LadderTip, TipPayout, Correction,
}
