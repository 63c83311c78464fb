// Package reports holds the use cases of reports. They read in batches, from the replica if it is up to date.
package reports

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/ledger"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/report"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/store"
)

const (
	defaultLookAlikeWindow = 30 * time.Second
	ordersAtOnce           = 500
)

// Service carries them out.
type Service struct{ *app.Env }

// Query asks for one report.
type Query struct {
	CityID, Name string
	// With none of these, the period is today.
	Month, StartDate, EndDate string

	// The rest are options, which only some reports take.
	Total                 bool
	MerchantID, CourierID string
	Within                time.Duration
	// Number is an invoice's or a pay run's.
	Number int
}

// The options, by the names that a caller knows.
const (
	total      = "total"
	merchantID = "merchant_id"
	courierID  = "courier_id"
	within     = "within_seconds"
	number     = "number"
)

type kind struct {
	needs   access.Action
	options []string
}

var kinds = map[string]kind{
	"days":       {access.ReadCompanyReports, []string{total}},
	"couriers":   {access.ReadCourierReports, []string{total, courierID}},
	"merchants":  {access.ReadMerchantReports, []string{total, merchantID}},
	"statement":  {access.ReadMerchantReports, []string{merchantID}},
	"accounts":   {access.ReadCompanyReports, []string{total}},
	"ledger":     {access.ReadCompanyReports, []string{courierID}},
	"mismatches": {access.ReadMismatches, nil},
	"repeats":    {access.ReadCompanyReports, []string{total}},
	"lookAlikes": {access.ReadCompanyReports, []string{within}},
	"invoice":    {access.ReadMerchantReports, []string{number}},
	"bank":       {access.KeepBooks, []string{number}},
	"journal":    {access.KeepBooks, []string{number}},
	"orders":     {access.ReadMerchantReports, []string{merchantID}},
	"estimates":  {access.ReadCompanyReports, []string{total}},
	"kitchens":   {access.ReadCompanyReports, nil},
}

// Names lists the reports, in order.
func Names() []string { return slices.Sorted(maps.Keys(kinds)) }

// Report is a query that has been checked, and narrowed to what is the caller's own.
type Report struct {
	Query
	City city.City
	// Rows gives the sums of a span.
	Rows store.Reports

	store  *store.Store
	period report.Period
	now    time.Time
	// timings is nil until a report needs them.
	timings []experience.Timing
}

// Open checks a query.
func (s Service) Open(ctx context.Context, who access.Principal, query Query) (*Report, error) {
	k, known := kinds[query.Name]
	if !known {
		return nil, refusal.Invalid("report", "%.40q is not one of %s", query.Name, strings.Join(Names(), ", "))
	}
	if !who.Role.MayEver(k.needs) {
		return nil, refusal.New(refusal.PermissionDenied, "the report %s is not for the role %s", query.Name, who.Role)
	}
	if err := query.checkOptions(k.options); err != nil {
		return nil, err
	}
	asked := access.Resource{City: query.CityID, MerchantID: query.MerchantID, CourierID: query.CourierID}
	allowed, err := access.Narrow(who, k.needs, asked)
	if err != nil {
		return nil, err
	}
	query.MerchantID = allowed.MerchantID
	query.CourierID = allowed.CourierID

	shard := s.Store.Shard(query.CityID)
	r := &Report{Query: query, Rows: shard.Reports(), store: s.Store, now: s.Store.Now()}
	if r.City, err = shard.City(ctx); err != nil {
		return nil, err
	}
	r.period, err = report.NewPeriod(query.Month, query.StartDate, query.EndDate, r.now.In(r.City.TimeZone))
	return r, err
}

func (q Query) checkOptions(taken []string) error {
	options := []struct {
		name  string
		given bool
	}{
		{total, q.Total},
		{merchantID, q.MerchantID != ""},
		{courierID, q.CourierID != ""},
		{within, q.Within != 0},
		{number, q.Number != 0},
	}
	if slices.Contains(taken, number) && q.Number == 0 {
		return refusal.Invalid(number, "is required for the report %s", q.Name)
	}
	for _, option := range options {
		if option.given && !slices.Contains(taken, option.name) {
			return refusal.Invalid(option.name, "does not apply to the report %s", q.Name)
		}
	}
	return nil
}

// Replica returns the status of the replica, and whether there is one.
func (r *Report) Replica() (store.ReplicaStatus, bool) { return r.store.Replica() }

// Spans returns the stretches that each get their own rows: every day, or for a total all days as one.
func (r *Report) Spans() []report.Period { return r.period.Split(r.Total) }

// Statement gives the lines on one merchant's account, oldest first.
func (r *Report) Statement(ctx context.Context, take func([]store.BookedLine) error) error {
	if r.MerchantID == "" {
		return refusal.Invalid(merchantID, "is required for a statement")
	}
	return r.Rows.Lines(ctx, r.period.Whole(), new(ledger.Merchant.Of(r.MerchantID)), take)
}

// Ledger gives all the lines, or those on one courier's account, oldest first.
func (r *Report) Ledger(ctx context.Context, take func([]store.BookedLine) error) error {
	var account *ledger.Account
	if r.CourierID != "" {
		account = new(ledger.Courier.Of(r.CourierID))
	}
	return r.Rows.Lines(ctx, r.period.Whole(), account, take)
}

// Orders gives those placed in the period, of one merchant or of all, newest first.
func (r *Report) Orders(ctx context.Context, take func([]order.Order) error) error {
	whole := r.period.Whole()
	filter := store.OrderFilter{MerchantID: r.MerchantID, Start: whole.Start, End: whole.End}
	page := store.Page{Size: ordersAtOnce}
	for {
		some, err := r.store.Shard(r.CityID).Orders(ctx, filter, page)
		if err != nil || len(some) == 0 {
			return err
		}
		if err := take(some); err != nil {
			return err
		}
		page.After = some[len(some)-1].ID
	}
}

// Mismatch is one way in which an order's payments do not add up.
type Mismatch struct {
	order.Mismatch
	Order *order.Order
}

// Mismatches gives those of the orders placed in the period, or with no period given of all.
func (r *Report) Mismatches(ctx context.Context, take func([]Mismatch) error) error {
	placed := r.period.Whole()
	if r.Month+r.StartDate+r.EndDate == "" {
		placed.Start = time.Unix(0, 0)
	}
	return r.Rows.Unreconciled(ctx, placed, func(some []order.Order) error {
		var found []Mismatch
		for _, o := range some {
			for _, m := range o.Reconcile(r.now, r.City.Settings.SettleWithin.Duration) {
				found = append(found, Mismatch{Mismatch: m, Order: &o})
			}
		}
		return take(found)
	})
}

// LookAlike is an order that may have been placed twice by mistake.
type LookAlike struct{ Order, Earlier *order.Order }

// LookAlikes gives those of the period, oldest first.
func (r *Report) LookAlikes(ctx context.Context, take func([]LookAlike) error) error {
	finder := report.LookAlikes{Within: cmp.Or(r.Within, defaultLookAlikeWindow)}
	whole := r.period.Whole()
	// The first of a pair may be from just before midnight.
	scanned := report.Day{Start: whole.Start.Add(-finder.Within), End: whole.End}
	return r.Rows.OrdersAsRequested(ctx, scanned, func(some []order.Order) error {
		var found []LookAlike
		for _, o := range some {
			earlier := finder.Add(&o)
			if earlier != nil && !o.CreateTime.Before(whole.Start) {
				found = append(found, LookAlike{Order: &o, Earlier: earlier})
			}
		}
		return take(found)
	})
}
