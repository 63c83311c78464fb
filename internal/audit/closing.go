package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/payout"
	"github.com/courierd/courierd/internal/pricing"
)

// closing is what the checks of cash, invoices and pay runs remember.
type closing struct {
	// cash holds, by courier, the sum of their cash account.
	cash map[string]int64
	// booked names each movement, invoice and run that has lines, until it is checked.
	booked map[string]bool

	invoices, runs int
	// lastInvoices holds each merchant's, and lastRun the last that was not discarded.
	lastInvoices map[string]payout.Invoice
	lastRun      *payout.Run
	carried      map[string]int64
}

func newClosing() closing {
	return closing{
		cash:         make(map[string]int64),
		booked:       make(map[string]bool),
		lastInvoices: make(map[string]payout.Invoice),
	}
}

func subjectOf(entry ledger.Entry) string {
	return strings.ToLower(string(entry.Source)) + " " + entry.ID
}

func (c *Checker) money(minor int64) pricing.Money {
	return pricing.Money{Currency: c.currency, Minor: minor}
}

func (c *Checker) noteLine(line ledger.Line) {
	if line.Account.Name == ledger.CourierCash {
		c.cash[line.Account.Party] += line.Minor
	}
	switch line.Entry.Source {
	case ledger.FromMovement, ledger.FromInvoice, ledger.FromPayRun:
		c.booked[subjectOf(line.Entry)] = true
	}
}

func (c *Checker) checkCash(subject string, stored courier.Courier) {
	if booked := c.cash[stored.ID]; booked != stored.CashMinor {
		c.flag(
			CashMismatch,
			subject,
			"they hold %v, and the ledger says %v",
			c.money(stored.CashMinor),
			c.money(booked),
		)
	}
}

// checkPosting takes the lines of the posting's source.
func (c *Checker) checkPosting(posting ledger.Posting, lines []ledger.Line) {
	subject, books := subjectOf(posting.Entry), make(ledger.Books)
	for _, line := range lines {
		books[line.Key] += line.Minor
	}
	if !posting.Books.Equal(books) {
		c.flag(BooksMismatch, subject, "the ledger differs from it")
	}
	delete(c.booked, subject)
}

// Movement checks that a movement's own lines are what it calls for.
func (c *Checker) Movement(m payout.Movement, own []ledger.Line) {
	c.checkPosting(m.Posting(c.currency), own)
}

// Invoice checks the next invoice by number, with its own lines. sums are those of its merchant's lines in its span.
func (c *Checker) Invoice(v payout.Invoice, own []ledger.Line, sums payout.Sums, opened time.Time) {
	subject := fmt.Sprint("invoice ", v.Number)
	if v.Number != c.invoices+1 {
		c.flag(InvoiceMismatch, subject, "it follows number %d", c.invoices)
	}
	c.invoices = v.Number
	c.checkPosting(v.Posting(), own)
	if v.Credits != 0 {
		return
	}
	start := opened
	if last, found := c.lastInvoices[v.MerchantID]; found {
		start = last.Until
		if v.DebtMinor != last.DebtMinor+sums.Total() {
			c.flag(InvoiceMismatch, subject, "its closing balance does not follow from that of invoice %d", last.Number)
		}
	}
	c.lastInvoices[v.MerchantID] = v
	if !v.From.Equal(start) {
		c.flag(InvoiceMismatch, subject, "it starts at %v, and what came before ends at %v", v.From, start)
	}
	items, booked := v.Items.Only(payout.InvoicedKinds...), sums.Only(payout.InvoicedKinds...)
	if !slices.Equal(items, booked) {
		c.flag(InvoiceMismatch, subject, "its items are %v, and the ledger has %v", items, booked)
	}
	if v.TaxMinor != v.TaxOnItems() {
		c.flag(
			InvoiceMismatch,
			subject,
			"its tax is %v, and its rate gives %v",
			c.money(v.TaxMinor),
			c.money(v.TaxOnItems()),
		)
	}
}

// Run checks the next pay run by number, with its own lines. sums holds, by courier, those of the lines in its span.
func (c *Checker) Run(
	r payout.Run, slips []payout.Payslip, own []ledger.Line, sums map[string]payout.Sums, opened time.Time,
) {
	subject := r.Reference()
	if r.Number != c.runs+1 {
		c.flag(PayRunMismatch, subject, "it follows number %d", c.runs)
	}
	c.runs = r.Number
	c.checkPosting(r.Posting(slips), own)
	if r.State == payout.Discarded {
		return
	}
	start := opened
	if c.lastRun != nil {
		start = c.lastRun.Until
	}
	if !r.From.Equal(start) {
		c.flag(PayRunMismatch, subject, "it starts at %v, and what came before ends at %v", r.From, start)
	}
	if totals := payout.TotalsOf(slips); totals != r.Totals {
		c.flag(PayRunMismatch, subject, "its totals are %v, and its payslips come to %v", r.Totals, totals)
	}
	c.checkPayslips(subject, slips, sums)
	c.lastRun = &r
}

func (c *Checker) checkPayslips(subject string, slips []payout.Payslip, sums map[string]payout.Sums) {
	byCourier, carried := make(map[string]payout.Payslip), make(map[string]int64)
	for _, slip := range slips {
		byCourier[slip.CourierID] = slip
		carried[slip.CourierID] = slip.CarriedForwardMinor()
	}
	for _, id := range slices.Sorted(maps.Keys(sums)) {
		slip := byCourier[id]
		if booked := sums[id].Only(payout.EarnedKinds...); !slices.Equal(slip.Earnings, booked) {
			c.flag(PayRunMismatch, subject, "it pays %s for %v, and the ledger has %v", id, slip.Earnings, booked)
		}
		if c.lastRun != nil && slip.BroughtForwardMinor != c.carried[id] {
			c.flag(PayRunMismatch, subject, "it does not bring forward the %v of %s", c.money(c.carried[id]), id)
		}
	}
	c.carried = carried
}

func (c *Checker) finishClosing() {
	for _, subject := range slices.Sorted(maps.Keys(c.booked)) {
		c.flag(BooksMismatch, subject, "the ledger has lines for it, but it is not stored")
	}
}
