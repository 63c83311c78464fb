// Package audit checks courierd's guarantees against stored rows. It is pure,
// and trusts no counter that the server keeps: it replays the events.
package audit

import (
	"fmt"

	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
)

// Kind names a way to break a guarantee.
type Kind string

// The kinds of violation. docs/operate/operating.md describes each.
const (
	TwoCouriers       Kind = "TWO_COURIERS"
	OverLoadLimit     Kind = "OVER_LOAD_LIMIT"
	JobMismatch       Kind = "JOB_MISMATCH"
	LostOrder         Kind = "LOST_ORDER"
	LostCommand       Kind = "LOST_COMMAND"
	Repeated          Kind = "REPEATED"
	Forgotten         Kind = "FORGOTTEN"
	StrayOffer        Kind = "STRAY_OFFER"
	BrokenLadder      Kind = "BROKEN_LADDER"
	BrokenTimeout     Kind = "BROKEN_TIMEOUT"
	BrokenHistory     Kind = "BROKEN_HISTORY"
	IllegalTransition Kind = "ILLEGAL_TRANSITION"
	Unexplained       Kind = "UNEXPLAINED"
	MoneyMismatch     Kind = "MONEY_MISMATCH"
	UnbalancedEntry   Kind = "UNBALANCED_ENTRY"
	BooksMismatch     Kind = "BOOKS_MISMATCH"
	CashMismatch      Kind = "CASH_MISMATCH"
	InvoiceMismatch   Kind = "INVOICE_MISMATCH"
	PayRunMismatch    Kind = "PAY_RUN_MISMATCH"
	StrayFile         Kind = "STRAY_FILE"
	MissingFile       Kind = "MISSING_FILE"
)

// Violation is one broken guarantee.
type Violation struct {
	Kind Kind   `json:"kind"`
	City string `json:"city"`
	// Subject is a kind of thing and its ID, as in "order ID" or "courier ID".
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

// Report is the outcome of an audit.
type Report struct {
	Orders     int
	Violations []Violation
}

// Records is every row that names one order.
type Records struct {
	OrderID string
	// Order is nil if the other rows name an order that is not stored.
	Order *order.Order
	// Events are in order of version.
	Events   []order.Event
	Offers   []order.Offer
	Payments []order.Payment
	Lines    []ledger.Line
	// JobHolders are the couriers with a job row for the order.
	JobHolders []string
	// Commands are the stored ones that name the order, its offers or its listings.
	Commands []order.AnsweredCommand
	// PackedThrough is the last version whose search and command have been removed for their age, or 0.
	PackedThrough int64
	// These are true if another row has the order's caller and idempotency key, or the event ID of one of its payments.
	SharesRequest, SharesPayment bool
}

// Checker audits one city. Give it all orders by ID, with the ledger's other entries and the movements. Then give it
// all couriers, invoices and pay runs, from the same snapshot of the database, and call Finish. It remembers
// something of each courier, merchant and invoice, but of an order nothing for long.
type Checker struct {
	// Partial is set if it gets only some of the orders, and the couriers. It then leaves out what needs them all.
	Partial bool

	report         *Report
	city, currency string
	tariffs        pricing.Tariffs

	couriers map[string]*workload
	closing
}

// NewChecker returns a checker that adds its findings to report.
func NewChecker(report *Report, city, currency string, tariffs pricing.Tariffs) *Checker {
	return &Checker{
		report: report, city: city, currency: currency, tariffs: tariffs,
		couriers: make(map[string]*workload),
		closing:  newClosing(),
	}
}

func (c *Checker) flag(kind Kind, subject, format string, args ...any) {
	c.report.Violations = append(c.report.Violations,
		Violation{Kind: kind, City: c.city, Subject: subject, Detail: fmt.Sprintf(format, args...)})
}
