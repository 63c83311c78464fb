package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/payout"
	"github.com/courierd/courierd/internal/pricing"
)

// month plays random business against the store and the model together. Every request is sometimes sent twice.
type month struct {
	*fixture
	*model
	random              *rand.Rand
	merchants, couriers []string
	open, finished      []*parcel
	taxIncluded         bool
	seen                map[string]int
}

func TestRandomMonthsAgreeWithAClerksBooks(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		seen := make(map[string]int)
		for seed := range uint64(2) {
			// Each database has months of its own.
			seed += uint64(len(t.Name())) * 100
			t.Log("seed", seed)
			m := newMonth(f, seed, seen)
			for day := range 30 {
				m.playDay(day)
			}
		}
		for _, event := range []string{
			"short", "assumed", "returned", "lost", "cancelled", "handover", "refund", "correction", "claim",
			"hand-in", "write-off", "payment", "credit note", "invoice", "payslip", "carried",
		} {
			if seen[event] == 0 {
				t.Errorf("no month had a %s", event)
			}
		}
		f.requireCleanAudit()
	})
}

func newMonth(f *fixture, seed uint64, seen map[string]int) *month {
	ctx := f.t.Context()
	f.newCity(fmt.Sprint("month-", seed))
	m := &month{fixture: f, model: newModel(), random: rand.New(rand.NewPCG(seed, 0)), seen: seen}
	m.taxIncluded = seed%2 == 0
	m.merchants = []string{ownPrices, "grocer"}
	m.couriers = []string{f.onlineCourier(), f.onlineCourier(), f.onlineCourier()}
	for _, id := range m.merchants {
		must(f.CreateMerchant(ctx, merchant.Merchant{ID: id}, admin))
	}
	own := pricing.Formula{BaseFare: "12.34", CommissionPercent: "2.5", CashFee: "1", CashFeePercent: "1"}
	must(f.CreateTariff(ctx, pricing.Tariff{Kind: pricing.Fare, MerchantID: ownPrices, Formula: own}, 0, admin))
	f.patchSettings(
		fmt.Sprintf(`{"priceStep":"0.50","taxPercent":"19","taxIncluded":%v,"loadLimit":50}`, m.taxIncluded),
	)
	// The days begin at noon, so that none runs past midnight.
	f.ahead.Add(int64(f.Now().Truncate(24 * time.Hour).Add(36 * time.Hour).Sub(f.Now())))
	return m
}

func yuan(cents int64) pricing.Money { return pricing.Money{Currency: "CNY", Minor: cents} }

func (m *month) oneIn(n int) bool { return m.random.IntN(n) == 0 }

func (m *month) upTo(cents int64) int64 { return 1 + m.random.Int64N(cents) }

func (m *month) send(request func() error) {
	must(0, request())
	if m.oneIn(5) {
		must(0, request())
	}
}

func (m *month) playDay(day int) {
	// Yesterday is closed before today's work, and today after it.
	if day%10 == 4 {
		m.close(m.Now().AddDate(0, 0, -1))
	}
	m.placeOrder()
	for range 4 {
		if len(m.open) > 0 {
			m.step(pick(m.random, m.open...))
		}
	}
	if len(m.finished) > 0 {
		m.amend(pick(m.random, m.finished...))
	}
	m.atTheOffice()
	if day%10 == 9 {
		m.close(m.Now())
	}
	m.compare(day)
	m.ahead.Add(int64(24 * time.Hour))
}

func (m *month) placeOrder() {
	p := &parcel{
		merchant: pick(m.random, m.merchants...),
		holder:   pick(m.random, m.couriers...),
		step:     "assigned",
		goods:    m.upTo(9000),
	}
	asked := city.Collection{GoodsToCharge: yuan(p.goods)}
	if p.prepaid = m.oneIn(3); p.prepaid || m.oneIn(4) {
		p.customer = "ana"
	}
	if !p.prepaid {
		p.fareFrom = pick(m.random, "SENDER", "RECIPIENT", "RECIPIENT")
		if p.customer == "" && m.oneIn(2) {
			p.fareFrom = ""
		}
		p.goods *= int64(min(m.random.IntN(4), 1))
		p.advance = p.goods * int64(m.random.IntN(3)) / 2
		asked = city.Collection{CashToCollect: yuan(p.goods), PayAtPickup: yuan(p.advance)}
		asked.FareInCash = order.CashPayer(p.fareFrom)
	}
	p.tip = 100 * m.random.Int64N(3)
	m.model.place(p)
	request := order.Request{Key: m.unique()}
	m.send(func() error {
		placed, err := m.PlaceOrder(m.t.Context(), request, admin, func(in city.City) (order.Order, error) {
			o := order.Order{MerchantID: p.merchant, CustomerID: p.customer, Bill: order.Bill{TipMinor: p.tip}}
			o.Pickup = order.Stop{Point: geo.Point{Lat: 39.9, Lng: 116.4}, OnRecord: true}
			o.Dropoff.Point = o.Pickup.Point
			must(0, in.AdmitCollection(&o, asked))
			o.ChooseBasis(in.Tariffs, in.Rules(o.Pickup.Point, m.Now()), in.Currency, m.Now())
			err := o.ApplyTariffs(in.Tariffs, in.Currency)
			return o, err
		}, nil)
		p.id = placed.ID
		return err
	})
	if p.prepaid {
		m.send(func() error { return m.pay(p.id, "capture "+p.id, yuan(p.fare+p.tip+p.goods)) })
	}
	must(0, m.assign(p.id, p.holder))
	m.open = append(m.open, p)
}

func (m *month) courierDoes(p *parcel, kind order.CommandKind, cash order.CashReport) {
	command := order.Command{CourierID: p.holder, ID: m.unique(), Kind: kind, Target: p.id, Reason: "why", Cash: cash}
	m.send(func() error { return m.RunCommand(m.t.Context(), command, time.Time{}) })
}

// collect returns what the courier gets, and what they say of it.
func (m *month) collect(due int64) (int64, order.CashReport) {
	switch {
	case due > 0 && m.oneIn(3):
		m.seen["short"]++
		given := m.random.Int64N(due + due/10)
		return given, order.CashReport{Amount: yuan(given), Note: "no change"}
	case m.oneIn(2):
		m.seen["assumed"]++
		return due, order.CashReport{}
	}
	return due, order.CashReport{Amount: yuan(due)}
}

func (m *month) step(p *parcel) {
	switch colleague := pick(m.random, m.couriers...); {
	case p.step == "assigned" && m.oneIn(10):
		m.send(func() error { return m.fixture.cancel(p.id) })
		m.model.cancel(p)
		m.finish(p, "cancelled")
	case p.step == "assigned":
		given, report := m.collect(p.dueAtPickup())
		m.courierDoes(p, order.PickUp, report)
		m.courierDoes(p, order.Depart, order.CashReport{})
		m.pickUp(p, given)
		p.step = "under way"
	case colleague != p.holder && !p.handedOver && m.oneIn(2):
		must(0, m.act(order.Act{Kind: order.ActReassign, OrderID: p.id, CourierID: colleague}))
		m.handOver(p)
		m.seen["handover"]++
		p.holder, p.handedOver = colleague, true
	case m.oneIn(7):
		m.courierDoes(p, order.StartReturn, order.CashReport{})
		m.courierDoes(p, order.FinishReturn, order.CashReport{})
		m.bringBack(p)
		m.finish(p, "returned")
	case m.oneIn(6):
		m.courierDoes(p, order.ReportLoss, order.CashReport{})
		m.lose(p)
		m.finish(p, "lost")
	default:
		fare, goods := p.dueAtDoor()
		given, report := m.collect(fare + goods)
		m.courierDoes(p, order.Deliver, report)
		m.deliver(p, given)
		m.finish(p, "delivered")
	}
}

func (m *month) finish(p *parcel, ending string) {
	p.step = ending
	m.seen[ending]++
	m.open = slices.DeleteFunc(m.open, func(other *parcel) bool { return other == p })
	m.finished = append(m.finished, p)
}

func (m *month) amend(p *parcel) {
	act := order.Act{Kind: order.ActCorrect, OrderID: p.id, Key: m.unique()}
	switch left := p.fare + p.tip + p.goods - p.refunded; {
	case p.prepaid && p.step == "delivered" && left > 0:
		cents, eventID := m.upTo(left), m.unique()
		m.send(func() error { return m.record(p.id, eventID, order.Refunded, yuan(cents)) })
		m.refund(p, cents)
		m.seen["refund"]++
		return
	case p.step != "cancelled" && p.claims < p.goods && m.oneIn(2):
		cents := m.upTo(p.goods - p.claims)
		act.GoodsClaim, act.Minor = true, -cents
		p.claims += cents
		m.oweMerchant(p.merchant, cents)
		m.seen["claim"]++
	case m.oneIn(2):
		act.CourierID, act.Minor = p.holder, m.upTo(400)-300
		m.payCourier(p.holder, act.Minor)
	default:
		act.Merchant, act.Minor = true, m.upTo(300)
		m.chargeMerchant(p.merchant, act.Minor)
		m.seen["correction"]++
	}
	m.send(func() error { return m.act(act) })
}

func (m *month) move(kind ledger.Kind, account ledger.Account, cents int64) (made payout.Movement) {
	asked := payout.Movement{ID: m.unique(), Account: account, Kind: kind, Minor: cents}
	m.send(func() (err error) {
		made, err = m.Move(m.t.Context(), asked, admin)
		return err
	})
	return made
}

func (m *month) atTheOffice() {
	courierID, shop := pick(m.random, m.couriers...), ledger.Merchant.Of(pick(m.random, m.merchants...))
	purse, held := ledger.CourierCash.Of(courierID), m.cash(courierID)
	tooMuch := payout.Movement{ID: m.unique(), Account: purse, Kind: ledger.CashHandedIn, Minor: max(held, 0) + 1}
	_, err := m.Move(m.t.Context(), tooMuch, admin)
	expect(m.t, "handing in too much", err, "MORE_THAN_HELD")
	switch owed := -m.balances[shop]; {
	case held > 0 && m.oneIn(4):
		m.addCash(courierID, -m.move(ledger.CashWrittenOff, purse, m.upTo(held)).Minor)
		m.seen["write-off"]++
	case held > 0:
		cents := m.upTo(held)
		m.move(ledger.CashHandedIn, purse, cents)
		m.addCash(courierID, -cents)
		m.balances[ledger.CashBox.Own()] += cents
		m.seen["hand-in"]++
	case m.oneIn(3):
		mistake := m.move(ledger.PaymentIn, shop, m.upTo(5000))
		undoing := must(mistake.Opposite("the wrong merchant"))
		undoing.ID = m.unique()
		must(m.Move(m.t.Context(), undoing, admin))
	case owed != 0:
		kind, debit := ledger.PaymentOut, m.upTo(max(owed, -owed))
		if owed < 0 {
			kind, debit = ledger.PaymentIn, -debit
		}
		m.move(kind, shop, max(debit, -debit))
		m.balances[shop] += debit
		m.balances[ledger.Bank.Own()] -= debit
		m.seen["payment"]++
	}
}

func (m *month) close(lastDay time.Time) {
	endDate := lastDay.Format(time.DateOnly)
	m.closeInvoices(endDate)
	m.closePay(endDate)
}

func (m *month) closeInvoices(endDate string) {
	issued := make(map[string]payout.Invoice)
	m.send(func() error {
		keep := func(v payout.Invoice, _ bool) { issued[v.MerchantID] = v }
		return m.IssueInvoices(m.t.Context(), Invoicing{EndDate: endDate}, admin, keep)
	})
	for _, id := range m.merchants {
		v := issued[id]
		due, tax := m.model.invoice(id, m.taxIncluded)
		if v.DueMinor() != due || v.TaxMinor != tax {
			m.t.Fatalf("%s to %s: got %+v, want %d with tax of %d", id, endDate, v, due, tax)
		}
		m.seen["invoice"]++
		if charges := v.NetMinor() + tax; charges > 0 && m.oneIn(3) {
			credit := payout.Credit{RequestID: m.unique(), Invoice: v.Number, Minor: m.upTo(charges)}
			m.send(func() error { _, err := m.CreditInvoice(m.t.Context(), credit, admin); return err })
			m.balances[ledger.Merchant.Of(id)] -= credit.Minor
			m.balances[ledger.TaxDue.Own()] += halfUp(tax, credit.Minor, charges)
			m.seen["credit note"]++
		}
	}
}

func (m *month) closePay(endDate string) {
	ctx := m.t.Context()
	if m.oneIn(3) {
		must(m.DiscardPayRun(ctx, must(m.DraftPayRun(ctx, endDate, payout.RunTerms{}, admin)).Number, admin))
	}
	var r payout.Run
	m.send(func() (err error) { r, err = m.DraftPayRun(ctx, endDate, payout.RunTerms{}, admin); return err })
	adjusted, adjustment := pick(
		m.random,
		m.couriers...), payout.Adjustment{
		RequestID: m.unique(),
		Minor:     m.upTo(4000) - 3001,
	}
	m.send(func() (err error) { r, err = m.AdjustPayRun(ctx, r.Number, adjusted, adjustment); return err })
	m.payCourier(adjusted, adjustment.Minor)
	m.send(func() error { _, err := m.ApprovePayRun(ctx, r.Number, r.Version, admin); return err })
	m.send(func() error { _, err := m.MarkPayRunPaid(ctx, r.Number, admin); return err })
	nets := make(map[string]int64)
	for _, slip := range must(m.Payslips(ctx, r.Number, Page{Size: 10})) {
		nets[slip.CourierID] = slip.NetMinor()
		m.seen["payslip"]++
		if slip.CarriedForwardMinor() < 0 {
			m.seen["carried"]++
		}
	}
	for _, id := range m.couriers {
		if want := m.payslip(id); nets[id] != want {
			m.t.Fatalf("%s to %s: paid %d, want %d", id, endDate, nets[id], want)
		}
	}
}

func (m *month) compare(day int) {
	ctx := m.t.Context()
	for account, want := range m.balances {
		got := must(m.sums(ctx, m.reader, account, payout.Beginning, endOfTime)).Total()
		shown := want
		switch account.Name {
		case ledger.Merchant:
			shown = must(m.MerchantDebt(ctx, account.Party))
		case ledger.CourierCash:
			shown = must(m.Courier(ctx, account.Party)).CashMinor
		}
		if got != want || shown != want {
			m.t.Fatalf("on day %d, %v has %d in the ledger and shows %d; want %d", day, account, got, shown, want)
		}
	}
}
