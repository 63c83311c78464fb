package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/phone"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	orders "github.com/courierd/courierd/store/internal/ent/order"
	phonekeys "github.com/courierd/courierd/store/internal/ent/phonekey"
)

// The indexes of orders that reads name.
const (
	ordersByID        = "orders_city"
	ordersByCreation  = "orders_created"
	ordersByFinish    = "orders_finished"
	ordersByState     = "orders_state"
	ordersByAttention = "orders_attention"
	ordersByDeadline  = "orders_due"
	ordersByRequest   = "orders_request"
)

// throughIndex makes a query use one index. Left to choose, a database often walks all of a city's history.
// It must be the last condition, since the others need the table that it replaces.
func throughIndex(table, index string) func(*entsql.Selector) {
	return func(s *entsql.Selector) { s.FromExpr(entsql.Raw(dialect.ThroughIndex(s.Dialect(), table, index))) }
}

// sortedBy stands for ent's Order in a query that goes throughIndex, which must come after it.
func sortedBy(columns ...string) func(*entsql.Selector) {
	return func(s *entsql.Selector) { s.OrderBy(columns...) }
}

// place is where an order stands in every list.
type place struct {
	CreatedAt time.Time `sql:"created_at"`
	ID        string    `sql:"id"`
}

func placeOf(row *ent.Order) place { return place{CreatedAt: row.CreatedAt, ID: row.ID} }

func idsAt(places []place) []string { return lists.Map(places, func(p place) string { return p.ID }) }

func newestFirst(a, b place) int {
	return cmp.Or(b.CreatedAt.Compare(a.CreatedAt), cmp.Compare(b.ID, a.ID))
}

// stretch is a part of a list. Either end is zero if it is open.
type stretch struct {
	start  time.Time
	before place
}

// indexRange is the entries of an index that have some values in its first columns, after the city.
type indexRange struct {
	table, idColumn, index string
	values                 []column
}

func ordersIn(index string, values ...column) indexRange {
	return indexRange{table: orders.Table, idColumn: orders.FieldID, index: index, values: values}
}

// candidateSource is the ranges that together hold every order that one filter passes.
type candidateSource []indexRange

// sourcesOf returns one for each filter that is given, the likeliest to be narrow first.
func (s *Shard) sourcesOf(ctx context.Context, f OrderFilter) (sources []candidateSource, err error) {
	if f.Number != "" {
		numbered := ordersIn("orders_number", column{orders.FieldNumber, order.CanonicalNumber(f.Number)})
		return []candidateSource{{numbered}}, nil
	}
	for _, exact := range []struct{ index, column, value string }{
		{"orders_reference", orders.FieldReference, f.Reference},
		{"orders_customer", orders.FieldCustomerID, f.CustomerID},
		{"orders_courier", orders.FieldCourierID, f.CourierID},
		{"orders_complaint", orders.FieldComplaintState, f.ComplaintState},
	} {
		if exact.value != "" {
			sources = append(sources, candidateSource{ordersIn(exact.index, column{exact.column, exact.value})})
		}
	}
	if f.AnyCaseReference != "" {
		sources = append(sources, referenceSource(f.AnyCaseReference))
	}
	if f.Phone != "" {
		sources = append(sources, phoneSource(f.Phone))
	}
	if f.MerchantID != "" || len(f.States) > 0 {
		sources = append(sources, stateSource(f.MerchantID, f.States))
	}
	if f.NeedsAttention {
		queue, err := s.attentionSource(ctx)
		return append(sources, queue), err
	}
	if len(sources) == 0 {
		return []candidateSource{{ordersIn(ordersByCreation)}}, nil
	}
	return sources, nil
}

func phoneSource(text string) (ranges candidateSource) {
	for _, key := range phone.SearchKeys(text) {
		further := indexRange{
			table:    phonekeys.Table,
			idColumn: phonekeys.FieldOrderID,
			index:    "phone_keys_digits",
			values:   []column{{phonekeys.FieldDigits, key}},
		}
		pickup := ordersIn("orders_pickup_phone", column{orders.FieldPickupPhone, key})
		dropoff := ordersIn("orders_dropoff_phone", column{orders.FieldDropoffPhone, key})
		ranges = append(ranges, pickup, dropoff, further)
	}
	return ranges
}

// stateSource is for some states or none, of one merchant or with "" of all.
func stateSource(merchantID string, states []order.State) candidateSource {
	if len(states) == 0 {
		states = order.States
	}
	return lists.Map(lists.SortedSet(states), func(state order.State) indexRange {
		inState := column{orders.FieldState, state}
		if merchantID == "" {
			return ordersIn(ordersByState, inState)
		}
		return ordersIn("orders_merchant_state", column{orders.FieldMerchantID, merchantID}, inState)
	})
}

// attentionSource hops through the index, from each set of reasons that is in use to the next.
func (s *Shard) attentionSource(ctx context.Context) (ranges candidateSource, err error) {
	for reasons := ""; ; {
		next, err := s.lister.Order.Query().
			Where(orders.AttentionGT(reasons)).
			Order(orders.ByAttention()).
			Limit(1).
			Select(orders.FieldAttention).
			Strings(ctx)
		if len(next) == 0 {
			return ranges, err
		}
		reasons = next[0]
		ranges = append(ranges, ordersIn(ordersByAttention, column{orders.FieldAttention, reasons}))
	}
}

// sparsest reads the next count places from each source, and returns those that reach furthest back.
// It returns fewer only at the end of the list.
func (s *Shard) sparsest(
	ctx context.Context, sources []candidateSource, within stretch, count int,
) (best []place, err error) {
	for _, ranges := range sources {
		places, err := s.readPlaces(ctx, ranges, within, count)
		if err != nil || len(places) < count {
			return places, err
		}
		if best == nil || newestFirst(best[count-1], places[count-1]) < 0 {
			best = places
		}
	}
	return best, nil
}

// readPlaces reads nothing but indexes. It uses one statement, so that an order which moves from
// one range to another meanwhile is not missed.
func (s *Shard) readPlaces(ctx context.Context, ranges candidateSource, within stretch, count int) ([]place, error) {
	if len(ranges) == 0 {
		return nil, nil
	}
	union := &statement{}
	for i, r := range ranges {
		if i > 0 {
			union.add(" UNION ALL ")
		}
		union.add("SELECT created_at, id FROM (")
		s.addRange(union, r, within)
		union.add(fmt.Sprintf(" LIMIT ?) AS range%d", i), count)
	}
	places, err := queryRows[place](ctx, s.route.Listers, union.text.String(), union.args)
	slices.SortFunc(places, newestFirst)
	places = slices.CompactFunc(places, func(a, b place) bool { return a.ID == b.ID })
	return places[:min(count, len(places))], err
}

func (s *Shard) addRange(query *statement, r indexRange, within stretch) {
	table := dialect.ThroughIndex(s.store.db.Name, r.table, r.index)
	query.add("SELECT created_at, "+r.idColumn+" AS id FROM "+table+" WHERE "+cityColumn+" = ?", s.cityID)
	for _, c := range r.values {
		query.add(" AND `"+c.name+"` = ?", c)
	}
	if !within.start.IsZero() {
		query.add(" AND created_at >= ?", within.start)
	}
	if before := within.before; !before.CreatedAt.IsZero() {
		at := before.CreatedAt.UTC()
		query.add(" AND created_at <= ? AND (created_at < ? OR "+r.idColumn+" < ?)", at, at, before.ID)
	}
	query.add(" ORDER BY created_at DESC, " + r.idColumn + " DESC")
}

// queryRows runs SQL that ent's clients cannot write. The statement must name the city itself.
// referenceSource looks in a column that the database makes by putting the reference in lower case. SQLite
// does that to ASCII alone, so other letters are tried as typed, all small and all capital.
func referenceSource(typed string) (source candidateSource) {
	lowerASCII := func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		return r
	}
	spellings := []string{typed, strings.ToLower(typed), strings.ToUpper(typed)}
	keys := lists.Map(spellings, func(text string) string { return strings.Map(lowerASCII, text) })
	for _, key := range lists.SortedSet(keys) {
		source = append(source, ordersIn("orders_reference_lower", column{"reference_lower", key}))
	}
	return source
}
