package audit

import (
	"maps"
	"slices"
	"strings"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
)

// checkPrice works the price and pay out again from the tariffs that the order names.
func (c *Checker) checkPrice(subject string, o *order.Order) {
	again := *o
	err := again.ApplyTariffs(c.tariffs, c.currency)
	samePrice := again.Price == o.Price && again.Bill.Fare.Total() == o.Bill.Fare.Total()
	if err != nil || !samePrice || again.CourierPay != o.CourierPay {
		inLines := o.Price.With(o.Bill.Fare.Total() + o.Bill.TipMinor)
		c.flag(MoneyMismatch, subject, "its price is %v in lines of %v, and its pay %v; its tariffs give %v and %v",
			o.Price, inLines, o.CourierPay, again.Price, again.CourierPay)
	}
	if o.Tip.Minor < 0 || o.Tip.Minor > o.CourierPay.Minor {
		c.flag(MoneyMismatch, subject, "its courier's pay is %v, with a tip of %v", o.CourierPay, o.Tip)
	}
}

func (c *Checker) checkPayments(subject string, r Records) {
	o := r.Order
	for _, stored := range r.Payments {
		isSame := func(p order.Payment) bool {
			return p.EventID == stored.EventID && p.Kind == stored.Kind && p.Amount == stored.Amount
		}
		if !slices.ContainsFunc(o.Bill.Payments, isSame) {
			c.flag(MoneyMismatch, subject, "it does not know of payment event %q, %s %v",
				stored.EventID, stored.Kind, stored.Amount)
		}
	}
	if r.SharesPayment {
		c.flag(Repeated, subject, "one of its payment events is stored twice")
	}
	if len(r.Payments) != len(o.Bill.Payments) {
		c.flag(MoneyMismatch, subject, "it knows of %d payment events, and %d are stored",
			len(o.Bill.Payments), len(r.Payments))
	}
	for _, accepted := range o.Bill.Accepted {
		amount := o.InPaymentCurrency(accepted.Worth)
		reportsIt := func(p order.Payment) bool {
			return p.Amount == amount && (p.Kind == order.Captured || p.Kind == order.Settled)
		}
		if !slices.ContainsFunc(r.Payments, reportsIt) {
			c.flag(MoneyMismatch, subject, "it counts %v as paid, which no event reports", amount)
		}
	}
	wentAhead := slices.ContainsFunc(r.Events, func(e order.Event) bool { return e.State == order.Paid })
	priceChanged := len(o.Bill.Repricings) > 0 || len(o.Bill.Corrections) > 0
	unpaid := o.TakesPayments() && len(o.Bill.Accepted) == 0 && o.PriceWithGoods().Minor > 0 && !priceChanged
	if wentAhead && (unpaid || !o.Bill.Charged) {
		c.flag(MoneyMismatch, subject, "it went ahead with neither a payment nor a charge on account")
	}
}

// Entries checks that every entry among some lines balances, whatever its source. It needs each entry whole.
func (c *Checker) Entries(lines []ledger.Line) {
	type part struct {
		ledger.Entry
		kind     ledger.Kind
		currency string
	}
	sums := make(map[part]int64)
	for _, line := range lines {
		sums[part{line.Entry, line.Kind, line.Currency}] += line.Minor
		c.noteLine(line)
	}
	for _, line := range lines {
		key := part{line.Entry, line.Kind, line.Currency}
		if sums[key] == 0 {
			continue
		}
		subject := strings.ToLower(string(key.Source)) + " " + key.ID
		c.flag(UnbalancedEntry, subject, "its %s entry at version %d adds up to %v",
			key.kind, key.Version, line.Amount().With(sums[key]))
		delete(sums, key)
	}
}

func (c *Checker) checkBooks(subject string, r Records) {
	for _, line := range r.Lines {
		gaveItToThem := func(e order.Event) bool { return e.TakesJob() && e.CourierID == line.Account.Party }
		if line.Account.Name == ledger.Courier && !slices.ContainsFunc(r.Events, gaveItToThem) {
			c.flag(BooksMismatch, subject, "the ledger pays %s, who never held it", line.Account.Party)
		}
	}
	c.Entries(r.Lines)
	if missing := r.Order.Books().Missing(r.Lines); len(missing) > 0 {
		first := missing[0]
		c.flag(BooksMismatch, subject, "the ledger differs from it in %d sums; under %s, the account %s %s lacks %v",
			len(missing), first.Kind, first.Account.Name, first.Account.Party, first.Amount())
	}
	if r.Order.Bill.Rate == nil {
		c.checkProvider(subject, r, providerFlow{order.Settled, ledger.Settlement, ledger.Bank, +1})
		c.checkProvider(subject, r, providerFlow{order.Refunded, ledger.Refund, ledger.Provider, -1})
	}
}

// providerFlow says where the ledger shows one kind of the payment provider's events.
type providerFlow struct {
	event   order.PaymentKind
	kind    ledger.Kind
	account ledger.AccountName
	sign    int64
}

// checkProvider holds the ledger to the provider's own figures, with no help from the order.
func (c *Checker) checkProvider(subject string, r Records, flow providerFlow) {
	unbooked := make(map[string]int64)
	for _, p := range r.Payments {
		voidsIt := func(known order.Payment) bool { return known.Void && known.EventID == p.EventID }
		if p.Kind == flow.event && !slices.ContainsFunc(r.Order.Bill.Payments, voidsIt) {
			unbooked[p.Amount.Currency] += p.Amount.Minor
		}
	}
	for _, line := range r.Lines {
		if line.Kind == flow.kind && line.Account.Name == flow.account {
			unbooked[line.Currency] -= line.Minor * flow.sign
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(unbooked)) {
		if amount := (pricing.Money{Currency: currency, Minor: unbooked[currency]}); amount.Minor != 0 {
			c.flag(BooksMismatch, subject, "its %s events come to %v more than the ledger has", flow.event, amount)
		}
	}
}
