package api

import (
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/report"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/payouts"
	"github.com/courierd/courierd/server/internal/app/reports"
)

// A part of this many rows stays well under the 4 MiB that a gRPC client takes.
const rowsPerPart = 500

type reportService struct {
	pb.UnsafeReportServiceServer
	*API
}

// reportWriters has one for each of reports.Names. Each name is that of the answer's field for the rows.
var reportWriters = map[string]func(*reportWriter, context.Context) error{
	"days":       (*reportWriter).days,
	"couriers":   (*reportWriter).couriers,
	"merchants":  (*reportWriter).merchants,
	"statement":  (*reportWriter).statement,
	"accounts":   (*reportWriter).accounts,
	"ledger":     (*reportWriter).ledger,
	"mismatches": (*reportWriter).mismatches,
	"repeats":    (*reportWriter).repeats,
	"lookAlikes": (*reportWriter).lookAlikes,
	"invoice":    (*reportWriter).invoice,
	"bank":       (*reportWriter).bank,
	"journal":    (*reportWriter).journal,
	"orders":     (*reportWriter).orders,
	"estimates":  (*reportWriter).estimates,
	"kitchens":   (*reportWriter).kitchens,
}

// reportWriter sends one report, in parts.
type reportWriter struct {
	*reports.Report
	stream  grpc.ServerStreamingServer[pb.GetReportResponse]
	payouts payouts.Service
	sentAny bool
}

func (s reportService) GetReport(
	request *pb.GetReportRequest, stream grpc.ServerStreamingServer[pb.GetReportResponse],
) error {
	ctx := stream.Context()
	// The gateway makes the file.
	if !slices.Contains([]string{"", "json", "csv", "csv-semicolon"}, request.GetFormat()) {
		return refusal.Invalid("format", "%.40q is not json, csv or csv-semicolon", request.GetFormat())
	}
	opened, err := s.reports().Open(ctx, callerOf(ctx), reports.Query{
		CityID:     request.GetCity(),
		Name:       request.GetReport(),
		Month:      request.GetMonth(),
		StartDate:  request.GetStartDate(),
		EndDate:    request.GetEndDate(),
		Total:      request.GetTotal(),
		MerchantID: request.GetMerchantId(),
		CourierID:  request.GetCourierId(),
		Number:     int(request.GetNumber()),
		Within:     time.Duration(request.GetWithinSeconds()) * time.Second,
	})
	if err != nil {
		return err
	}
	w := &reportWriter{Report: opened, stream: stream, payouts: s.payouts()}
	if err := reportWriters[opened.Name](w, ctx); err != nil || w.sentAny {
		return err
	}
	// Even a report with no rows says its time zone.
	return w.send(&pb.GetReportResponse{})
}

func (w *reportWriter) send(part *pb.GetReportResponse) error {
	w.sentAny = true
	part.TimeZone = w.City.TimeZone.String()
	if status, hasReplica := w.Replica(); hasReplica {
		part.Replica = &pb.ReportReplica{
			Used:       w.Rows.FromReplica(),
			Reachable:  status.Reachable,
			LagSeconds: toMillisecond(status.Lag.Seconds()),
		}
	}
	return w.stream.Send(part)
}

// sendRows sends them in as many parts as they need.
func sendRows[Row any](w *reportWriter, rows []Row, partOf func([]Row) *pb.GetReportResponse) error {
	for some := range slices.Chunk(rows, rowsPerPart) {
		if err := w.send(partOf(some)); err != nil {
			return err
		}
	}
	return nil
}

// sendSpans sends the rows of each day, or of the total.
func sendSpans[Row any](
	w *reportWriter,
	rowsOf func(span report.Period, date string) ([]Row, error),
	partOf func([]Row) *pb.GetReportResponse,
) error {
	for _, span := range w.Spans() {
		rows, err := rowsOf(span, span[0].Date)
		if err != nil {
			return err
		}
		if err := sendRows(w, rows, partOf); err != nil {
			return err
		}
	}
	return nil
}

// rowsByKey returns one row for each entry, in the order of their keys.
func rowsByKey[Entry, Row any](entries map[string]*Entry, rowOf func(string, *Entry) Row) []Row {
	return lists.Map(slices.Sorted(maps.Keys(entries)), func(key string) Row { return rowOf(key, entries[key]) })
}
