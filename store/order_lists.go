package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	"github.com/courierd/courierd/store/internal/ent/predicate"
)

// OrderFilter narrows a list of orders. Its zero value passes all.
type OrderFilter struct {
	States     []order.State
	MerchantID string
	CustomerID string
	CourierID  string
	Reference  string
	Number     string
	// Phone is the sender's or the recipient's, written in any way.
	Phone          string
	NeedsAttention bool
	// The order was placed at or after Start, and before End.
	Start, End time.Time
}

// Enough to tell a city's numbers apart, and few enough to leave out any prefix.
const phoneDigits = 8

// phoneKey returns what a number is found by, or "" if it has no digits.
func phoneKey(phone string) string {
	digits := strings.Map(func(r rune) rune {
		switch {
		case r >= '０' && r <= '９':
			return r - '０' + '0'
		case r >= '0' && r <= '9':
			return r
		}
		return -1
	}, phone)
	return digits[max(0, len(digits)-phoneDigits):]
}

// scan is a way through one index to some of a list.
type scan struct {
	index string
	where []predicate.Order
}

// scans names the indexes itself. Left to choose, a database walks back through all history
// by ID in the hope of filling a page soon.
func (f OrderFilter) scans() []scan {
	var byState []scan
	for _, state := range lists.SortedSet(f.States) {
		byState = append(byState, scan{"orders_state", []predicate.Order{orders.State(state)}})
	}
	switch {
	case f.Number != "":
		return []scan{{index: "orders_number"}}
	case f.Reference != "":
		return []scan{{index: "orders_reference"}}
	case f.Phone != "":
		return []scan{
			{"orders_pickup_phone", []predicate.Order{orders.PickupPhone(phoneKey(f.Phone))}},
			{"orders_dropoff_phone", []predicate.Order{orders.DropoffPhone(phoneKey(f.Phone))}},
		}
	case f.CustomerID != "":
		return []scan{{index: "orders_customer"}}
	case f.NeedsAttention:
		return []scan{{index: "orders_attention"}}
	case len(byState) > 0 && !slices.ContainsFunc(f.States, order.State.Final):
		return byState
	case f.CourierID != "":
		return []scan{{index: "orders_courier"}}
	case !f.Start.IsZero() || !f.End.IsZero():
		return []scan{{index: byCreation}}
	case f.MerchantID != "":
		return []scan{{index: "orders_merchant"}}
	case len(byState) > 0:
		return byState
	}
	return []scan{{index: "orders_city"}}
}

const byCreation = "orders_created"

func needsAttention() predicate.Order { return orders.AttentionGT("") }

func (f OrderFilter) conditions() (conditions []predicate.Order) {
	for _, condition := range []struct {
		given bool
		holds predicate.Order
	}{
		{len(f.States) > 0, orders.StateIn(f.States...)},
		{f.MerchantID != "", orders.MerchantID(f.MerchantID)},
		{f.CustomerID != "", orders.CustomerID(f.CustomerID)},
		{f.CourierID != "", orders.CourierID(f.CourierID)},
		{f.Reference != "", orders.Reference(f.Reference)},
		{f.Number != "", orders.Number(order.CanonicalNumber(f.Number))},
		{f.Phone != "", orders.Or(orders.PickupPhone(phoneKey(f.Phone)), orders.DropoffPhone(phoneKey(f.Phone)))},
		{f.NeedsAttention, needsAttention()},
		{!f.Start.IsZero(), orders.CreatedAtGTE(Storable(f.Start))},
		{!f.End.IsZero(), orders.CreatedAtLT(Storable(f.End))},
	} {
		if condition.given {
			conditions = append(conditions, condition.holds)
		}
	}
	return conditions
}

// Orders lists orders, newest first. The page's key is an order's ID.
func (s *Shard) Orders(ctx context.Context, filter OrderFilter, page Page) ([]order.Order, error) {
	var found []*ent.Order
	scans := filter.scans()
	for _, way := range scans {
		query := s.reader.Order.Query().Where(filter.conditions()...).Where(way.where...)
		if page.After != "" {
			after, err := s.listedAfter(ctx, page.After, way.index)
			if err != nil {
				return nil, err
			}
			query.Where(after)
		}
		rows, err := query.Where(newestFirst(way.index)).Limit(page.Size).All(ctx)
		if err != nil {
			return nil, err
		}
		found = append(found, rows...)
	}
	if len(scans) > 1 {
		slices.SortFunc(found, func(a, b *ent.Order) int { return cmp.Compare(b.ID, a.ID) })
		found = slices.CompactFunc(found, func(a, b *ent.Order) bool { return a.ID == b.ID })
	}
	return lists.Map(found[:min(len(found), page.Size)], orderOf), nil
}

// listedAfter returns the condition for the orders that a scan of an index finds after the given one.
func (s *Shard) listedAfter(ctx context.Context, id, index string) (predicate.Order, error) {
	if index != byCreation {
		return orders.IDLT(id), nil
	}
	last, err := s.Order(ctx, id)
	earlier := orders.Or(orders.CreatedAtLT(last.CreateTime), orders.IDLT(id))
	return orders.And(orders.CreatedAtLTE(last.CreateTime), earlier), err
}

// newestFirst must be the last condition, since the others need the table that it replaces.
func newestFirst(index string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		if index == byCreation {
			s.OrderBy(entsql.Desc(orders.FieldCreatedAt))
		}
		s.OrderBy(entsql.Desc(orders.FieldID))
		s.FromExpr(entsql.Raw(dialect.ThroughIndex(s.Dialect(), orders.Table, index)))
	}
}
