package api

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/report"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

// A part of this many rows stays well under the 4 MiB that a gRPC client takes.
const rowsPerPart = 500

type reportService struct {
	pb.UnsafeReportServiceServer
	*API
}

type reportKind struct {
	write func(*reporter, context.Context) error
	// also is the role that may read it beside staff, if one may.
	also access.Role
	// takes names the optional fields of the request that apply.
	takes []string
}

// Each name is that of the answer's field for the rows.
var reportKinds = map[string]reportKind{
	"days":       {(*reporter).days, "", []string{"total"}},
	"couriers":   {(*reporter).couriers, access.Courier, []string{"total", "courier_id"}},
	"merchants":  {(*reporter).merchants, access.Merchant, []string{"total", "merchant_id"}},
	"statement":  {(*reporter).statement, access.Merchant, []string{"merchant_id"}},
	"accounts":   {(*reporter).accounts, "", []string{"total"}},
	"ledger":     {(*reporter).ledger, "", []string{"courier_id"}},
	"mismatches": {(*reporter).mismatches, access.Payments, nil},
	"repeats":    {(*reporter).repeats, "", []string{"total"}},
	"lookAlikes": {(*reporter).lookAlikes, "", []string{"within_seconds"}},
}

// reporter writes one report.
type reporter struct {
	request *pb.GetReportRequest
	rows    store.Reports
	city    city.City
	period  report.Period
	now     time.Time
	stream  grpc.ServerStreamingServer[pb.GetReportResponse]
	sent    bool
}

func (s reportService) GetReport(request *pb.GetReportRequest, stream grpc.ServerStreamingServer[pb.GetReportResponse]) error {
	ctx := stream.Context()
	kind, err := checkReport(request, callerOf(ctx))
	if err != nil {
		return err
	}
	r := &reporter{request: request, rows: s.Store.Shard(request.GetCity()).Reports(), now: s.Store.Now(), stream: stream}
	if r.city, err = s.Store.Shard(request.GetCity()).City(ctx); err != nil {
		return err
	}
	if r.period, err = report.NewPeriod(request.GetMonth(), request.GetStartDate(), request.GetEndDate(), r.now.In(r.city.TimeZone)); err != nil {
		return err
	}
	if err := kind.write(r, ctx); err != nil || r.sent {
		return err
	}
	return r.send(&pb.GetReportResponse{})
}

// checkReport also narrows the request to what is the caller's own.
func checkReport(request *pb.GetReportRequest, who caller) (reportKind, error) {
	name := request.GetReport()
	kind, known := reportKinds[name]
	switch {
	case !known:
		return kind, refusal.Invalid("report", "%.40q is not one of %s", name, strings.Join(slices.Sorted(maps.Keys(reportKinds)), ", "))
	case !who.isStaff() && who.Role != kind.also:
		return kind, refusal.New(refusal.PermissionDenied, "the report %s is not for the role %s", name, who.Role)
	case !slices.Contains([]string{"", "json", "csv", "csv-semicolon"}, request.GetFormat()):
		return kind, refusal.Invalid("format", "%.40q is not json, csv or csv-semicolon", request.GetFormat())
	}
	message := request.ProtoReflect()
	for _, field := range []protoreflect.Name{"total", "merchant_id", "courier_id", "within_seconds"} {
		if message.Has(message.Descriptor().Fields().ByName(field)) && !slices.Contains(kind.takes, string(field)) {
			return kind, refusal.Invalid(string(field), "does not apply to the report %s", name)
		}
	}
	var merchantErr, courierErr error
	request.MerchantId, merchantErr = who.own(access.Merchant, request.GetMerchantId())
	request.CourierId, courierErr = who.own(access.Courier, request.GetCourierId())
	return kind, cmp.Or(merchantErr, courierErr)
}

func (r *reporter) send(part *pb.GetReportResponse) error {
	part.TimeZone, r.sent = r.city.TimeZone.String(), true
	return r.stream.Send(part)
}

// eachSpan sends the rows of each day, or of the total, in parts.
func eachSpan[Row any](r *reporter, rowsOf func(span report.Period, date string) ([]Row, error), partOf func([]Row) *pb.GetReportResponse) error {
	for _, span := range r.period.Split(r.request.GetTotal()) {
		rows, err := rowsOf(span, span[0].Date)
		if err != nil {
			return err
		}
		if err := sendRows(r, rows, partOf); err != nil {
			return err
		}
	}
	return nil
}

func sendRows[Row any](r *reporter, rows []Row, partOf func([]Row) *pb.GetReportResponse) error {
	for some := range slices.Chunk(rows, rowsPerPart) {
		if err := r.send(partOf(some)); err != nil {
			return err
		}
	}
	return nil
}

// byKey returns one row for each entry, in the order of their keys.
func byKey[Entry, Row any](entries map[string]*Entry, rowOf func(string, *Entry) Row) []Row {
	return lists.Map(slices.Sorted(maps.Keys(entries)), func(key string) Row { return rowOf(key, entries[key]) })
}
