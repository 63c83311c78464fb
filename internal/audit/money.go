package audit

import (
	"maps"
	"slices"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
)

// checkPrice works the price and pay out again from the tariffs that the order names.
func (c *Checker) checkPrice(subject string, o *order.Order) {
	again := *o
	err := again.ApplyTariffs(c.tariffs, c.currency)
	if err != nil || again.Price != o.Price || again.CourierPay != o.CourierPay || again.Bill.Fare.Total() != o.Bill.Fare.Total() {
		c.flag(MoneyMismatch, subject, "its price is %v in lines of %v, and its pay %v; its tariffs give %v and %v",
			o.Price, o.Price.With(o.Bill.Fare.Total()+o.Bill.TipMinor), o.CourierPay, again.Price, again.CourierPay)
	}
	if o.Tip.Minor < 0 || o.Tip.Minor > o.CourierPay.Minor {
		c.flag(MoneyMismatch, subject, "its courier's pay is %v, with a tip of %v", o.CourierPay, o.Tip)
	}
}

func (c *Checker) checkPayments(subject string, r Records) {
	o := r.Order
	for _, row := range r.Payments {
		if !slices.ContainsFunc(o.Bill.Payments, func(p order.Payment) bool {
			return p.EventID == row.EventID && p.Kind == row.Kind && p.Amount == row.Amount
		}) {
			c.flag(MoneyMismatch, subject, "it does not know of payment event %q, %s %v", row.EventID, row.Kind, row.Amount)
		}
		if other, seen := c.paymentEvents[row.EventID]; seen {
			c.flag(Repeated, subject, "payment event %q is also on order %s", row.EventID, other)
		}
		c.paymentEvents[row.EventID] = o.ID
	}
	if len(r.Payments) != len(o.Bill.Payments) {
		c.flag(MoneyMismatch, subject, "it knows of %d payment events, and %d are stored", len(o.Bill.Payments), len(r.Payments))
	}
	for _, accepted := range o.Bill.Accepted {
		amount := o.InPaymentCurrency(accepted.Worth)
		if !slices.ContainsFunc(r.Payments, func(p order.Payment) bool {
			return p.Amount == amount && (p.Kind == order.Captured || p.Kind == order.Settled)
		}) {
			c.flag(MoneyMismatch, subject, "it counts %v as paid, which no event reports", amount)
		}
	}
	wentAhead := slices.ContainsFunc(r.Events, func(e order.Event) bool { return e.State == order.Paid })
	unpaid := o.CustomerID != "" && len(o.Bill.Accepted) == 0 && o.Price.Minor > 0 && len(o.Bill.Repricings)+len(o.Bill.Corrections) == 0
	if wentAhead && (unpaid || !o.Bill.Charged) {
		c.flag(MoneyMismatch, subject, "it went ahead with neither a payment nor a charge on account")
	}
}

func (c *Checker) checkBooks(subject string, r Records) {
	type entry struct {
		version  int64
		kind     ledger.Kind
		currency string
	}
	sums := make(map[entry]int64)
	for _, line := range r.Lines {
		sums[entry{line.OrderVersion, line.Kind, line.Currency}] += line.Minor
		held := slices.ContainsFunc(r.Events, func(e order.Event) bool { return e.TakesJob() && e.CourierID == line.Account.Party })
		if line.Account.Name == ledger.Courier && !held {
			c.flag(BooksMismatch, subject, "the ledger pays %s, who never held it", line.Account.Party)
		}
	}
	for _, line := range r.Lines {
		if key := (entry{line.OrderVersion, line.Kind, line.Currency}); sums[key] != 0 {
			c.flag(UnbalancedEntry, subject, "its %s entry at version %d adds up to %v", key.kind, key.version, line.Amount().With(sums[key]))
			delete(sums, key)
		}
	}
	if missing := r.Order.Books().Missing(r.Lines); len(missing) > 0 {
		first := missing[0]
		c.flag(BooksMismatch, subject, "the ledger differs from it in %d sums; under %s, the account %s %s lacks %v",
			len(missing), first.Kind, first.Account.Name, first.Account.Party, first.Amount())
	}
	if r.Order.Bill.Rate == nil {
		c.checkCash(subject, r)
	}
}

// checkCash holds the ledger to the provider's own figures, with no help from the order.
func (c *Checker) checkCash(subject string, r Records) {
	for _, booked := range []struct {
		event   order.PaymentKind
		entry   ledger.Kind
		account ledger.AccountName
		sign    int64
	}{{order.Settled, ledger.Settlement, ledger.Bank, +1}, {order.Refunded, ledger.Refund, ledger.Provider, -1}} {
		left := make(map[string]int64)
		for _, p := range r.Payments {
			void := slices.ContainsFunc(r.Order.Bill.Payments, func(known order.Payment) bool { return known.Void && known.EventID == p.EventID })
			if p.Kind == booked.event && !void {
				left[p.Amount.Currency] += p.Amount.Minor
			}
		}
		for _, line := range r.Lines {
			if line.Kind == booked.entry && line.Account.Name == booked.account {
				left[line.Currency] -= line.Minor * booked.sign
			}
		}
		for _, currency := range slices.Sorted(maps.Keys(left)) {
			if left[currency] != 0 {
				c.flag(BooksMismatch, subject, "its %s events come to %v more than the ledger has", booked.event, pricing.Money{Currency: currency, Minor: left[currency]})
			}
		}
	}
}
