package api

import (
	"context"
	"math"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/reports"
)

func (w *reportWriter) days(ctx context.Context) error {
	rowsOf := func(span report.Period, date string) ([]*pb.DayRow, error) {
		sum, err := w.Rows.Dispatch(ctx, span)
		return []*pb.DayRow{dayRow(date, sum)}, err
	}
	return sendSpans(w, rowsOf, func(rows []*pb.DayRow) *pb.GetReportResponse {
		return &pb.GetReportResponse{Days: rows}
	})
}

func dayRow(date string, sum *report.Dispatch) *pb.DayRow {
	assigned := sum.Assigned
	byHand := sum.Ways[order.ByHand] + sum.Ways[order.ByRun]
	row := &pb.DayRow{
		Date:        date,
		Orders:      int32(sum.Orders),
		Released:    int32(sum.Released),
		Assigned:    int32(assigned),
		SuccessRate: share(assigned, sum.Released),

		ByOffer:         int32(sum.Ways[order.ByOffer]),
		OfferShare:      share(sum.Ways[order.ByOffer], assigned),
		ByGrab:          int32(sum.Ways[order.ByGrab]),
		GrabShare:       share(sum.Ways[order.ByGrab], assigned),
		ByAssignment:    int32(sum.Ways[order.ByAssignment]),
		AssignmentShare: share(sum.Ways[order.ByAssignment], assigned),
		ByHand:          int32(byHand),
		HandShare:       share(byHand, assigned),
		NeededPerson:    int32(sum.NeededPerson),

		OnTime:    int32(sum.OnTime),
		Delivered: int32(sum.States[order.Delivered]),
		Cancelled: int32(sum.States[order.Cancelled]),
		Returned:  int32(sum.States[order.Returned]),
		Failed:    int32(sum.States[order.Failed]),

		PaymentTimeouts:      int32(sum.Timeouts[order.Created]),
		ConfirmationTimeouts: int32(sum.Timeouts[order.Paid]),
		CourierTimeouts:      int32(sum.Timeouts[order.Assigned]),

		AssignSecondsMean:    toMillisecond(sum.ToAssign.MeanSeconds()),
		AssignSecondsMedian:  toMillisecond(sum.ToAssign.PercentileSeconds(50)),
		AssignSecondsP90:     toMillisecond(sum.ToAssign.PercentileSeconds(90)),
		DeliverSecondsMean:   toMillisecond(sum.ToDeliver.MeanSeconds()),
		DeliverSecondsMedian: toMillisecond(sum.ToDeliver.PercentileSeconds(50)),
		DeliverSecondsP90:    toMillisecond(sum.ToDeliver.PercentileSeconds(90)),
	}
	row.Unfinished = row.GetOrders() - row.GetDelivered() - row.GetCancelled() - row.GetReturned() - row.GetFailed()
	return row
}

// share has four decimals, and is 0 of nothing.
func share(part, whole int) float64 {
	return math.Round(1e4*float64(part)/float64(max(whole, 1))) / 1e4
}

func toMillisecond(seconds float64) float64 { return math.Round(seconds*1e3) / 1e3 }

func (w *reportWriter) couriers(ctx context.Context) error {
	rowsOf := func(span report.Period, date string) ([]*pb.CourierRow, error) {
		found, err := w.Rows.Couriers(ctx, span, w.CourierID)
		return rowsByKey(found, func(id string, c *report.Courier) *pb.CourierRow {
			return &pb.CourierRow{
				Date:        date,
				CourierId:   id,
				DisplayName: c.Name,
				Offered:     int32(c.Offered),
				Accepted:    int32(c.Accepted),
				Declined:    int32(c.Declined),
				TimedOut:    int32(c.TimedOut),
				Delivered:   int32(c.Delivered),
				Earned:      w.money(c.EarnedMinor),
				Tips:        w.money(c.TipsMinor),
			}
		}), err
	}
	return sendSpans(w, rowsOf, func(rows []*pb.CourierRow) *pb.GetReportResponse {
		return &pb.GetReportResponse{Couriers: rows}
	})
}

func (w *reportWriter) repeats(ctx context.Context) error {
	rowsOf := func(span report.Period, date string) ([]*pb.RepeatRow, error) {
		found, err := w.Rows.Requests(ctx, span)
		return rowsByKey(found, func(entryPoint string, counts *report.Requests) *pb.RepeatRow {
			return &pb.RepeatRow{
				Date:       date,
				EntryPoint: enumProto[pb.EntryPoint](entryPoint),
				Orders:     int32(counts.Orders),
				Repeats:    int32(counts.Repeats),
				Refused:    int32(counts.Refused),
			}
		}), err
	}
	return sendSpans(w, rowsOf, func(rows []*pb.RepeatRow) *pb.GetReportResponse {
		return &pb.GetReportResponse{Repeats: rows}
	})
}

func (w *reportWriter) lookAlikes(ctx context.Context) error {
	return w.LookAlikes(ctx, func(found []reports.LookAlike) error {
		return sendRows(w, lists.Map(found, lookAlikeRow), func(rows []*pb.LookAlikeRow) *pb.GetReportResponse {
			return &pb.GetReportResponse{LookAlikes: rows}
		})
	})
}

func lookAlikeRow(pair reports.LookAlike) *pb.LookAlikeRow {
	o, earlier := pair.Order, pair.Earlier
	return &pb.LookAlikeRow{
		CreateTime:            timeProto(o.CreateTime),
		SecondsApart:          toMillisecond(o.CreateTime.Sub(earlier.CreateTime).Seconds()),
		Caller:                o.Request.Caller,
		OrderId:               o.ID,
		OrderNumber:           o.Number,
		IdempotencyKey:        readable(o.Request.Key),
		Reference:             o.Reference,
		State:                 enumProto[pb.OrderState](o.State),
		EarlierOrderNumber:    earlier.Number,
		EarlierIdempotencyKey: readable(earlier.Request.Key),
		EarlierReference:      earlier.Reference,
		EarlierState:          enumProto[pb.OrderState](earlier.State),
	}
}
