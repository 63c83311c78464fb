package store

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

// post books for a source that is no order.
func (f *fixture) post(id string, version, minor int64) {
	books := make(ledger.Books)
	books.Move(ledger.Correction, ledger.Bank.Own(), ledger.Courier.Of("c"), fare.With(minor))
	entry := ledger.Entry{Source: "HAND_IN", ID: id, Version: version}
	must(0, f.propose(f.t.Context(), func(p *proposal) error {
		p.postings = []ledger.Posting{{Entry: entry, Memo: "counted", Books: books}}
		return nil
	}))
}

func TestAnySourceIsBookedByDifferenceApartFromAnOrderWithItsID(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		id := f.place()
		f.post(id, 1, 500)
		f.post(id, 2, 500)
		f.post(id, 3, 300)
		f.post("unlike any order's", 1, 100)
		expect(t, "cancel", f.cancel(id), "OK")

		var got []string
		for _, line := range f.lines("") {
			if line.Account.Name == ledger.Bank {
				entry := line.Entry
				got = append(got, fmt.Sprintf("%s %d %d%s", entry.Source, entry.Version, line.Minor, line.OrderNumber))
			}
		}
		if want := []string{"HAND_IN 1 500", "HAND_IN 3 -200", "HAND_IN 1 100"}; !slices.Equal(got, want) {
			t.Errorf("the bank's lines are %q, want %q", got, want)
		}
		f.requireCleanAudit()

		must(f.beneath().ExecContext(t.Context(), "UPDATE ledger_lines SET minor = 1 WHERE minor = 100"))
		found := must(f.store.Audit(t.Context())).Violations
		subject := "hand_in unlike any order's"
		if len(found) != 1 || found[0].Kind != audit.UnbalancedEntry || found[0].Subject != subject {
			t.Errorf("after damage the audit found %+v", found)
		}
	})
}

func TestABillIsSavedWhateverKindOfEventChangedIt(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		for _, remembered := range []bool{true, false} {
			id := f.place()
			must(f.changeOrder(t.Context(), id, func(_ *proposal, d *order.Draft) error {
				d.Bill.Corrections = []order.Correction{{Key: "k", Minor: -250}}
				d.WeightGrams = 7
				d.Version++
				event := order.Event{OrderID: id, Version: d.Version, Kind: "NEW", Reason: "goodwill"}
				d.Events = append(d.Events, event)
				d.Events[0].Time = f.Now()
				if !remembered {
					f.ForgetAll()
				}
				return nil
			}))
			stored, all := f.draft(id), f.lines("")
			last := all[len(all)-1]
			if len(stored.Bill.Corrections) != 1 || stored.WeightGrams != 7 {
				t.Errorf("remembered %v: the order is stored as %+v", remembered, stored.Order)
			}
			if last.Entry.ID != id || last.Kind != ledger.Correction || last.Minor != -250 || last.Memo != "goodwill" {
				t.Errorf("remembered %v: the ledger ends with %+v", remembered, last)
			}
		}
	})
}

func TestAProposalOfFurtherRowsAloneIsWritten(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		must(0, f.propose(t.Context(), func(p *proposal) error {
			p.also = func(ctx context.Context, tx *transaction) error { return discard(ctx, tx.db, "a path") }
			return nil
		}))
		if got := must(f.Discarded(t.Context())); !slices.Equal(got, []string{"a path"}) {
			t.Errorf("got %q", got)
		}
	})
}

// A field that has no column, or is not read back, would be lost in silence.
func TestEveryFieldOfAnOrderAndEveryColumnIsStored(t *testing.T) {
	var written []string
	for _, c := range append(orderIdentityColumns(&order.Order{}), orderColumns(&order.Order{})...) {
		written = append(written, c.name)
	}
	if got := lists.SortedSet(append(written, cityColumn)); !slices.Equal(got, lists.SortedSet(orders.Columns)) {
		t.Errorf("orderColumns writes %v, and the table has %v", got, orders.Columns)
	}

	var row ent.Order
	for field, value := range reflect.ValueOf(&row).Elem().Fields() {
		if field.IsExported() {
			setToSomething(value)
		}
	}
	for field, value := range reflect.ValueOf(orderOf(&row)).Fields() {
		if value.IsZero() {
			t.Errorf("orderOf does not read Order.%s", field.Name)
		}
	}
}

func setToSomething(value reflect.Value) {
	switch {
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.Unix(1, 0)))
	case value.Kind() == reflect.Struct:
		setToSomething(value.Field(0))
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
	case value.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
	case value.Kind() == reflect.String:
		value.SetString("x")
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	default:
		value.Set(reflect.ValueOf(1).Convert(value.Type()))
	}
}
