package api

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/report"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const defaultLookAlikeSeconds = 30

func (r *reporter) days(ctx context.Context) error {
	return eachSpan(r, func(span report.Period, date string) ([]*pb.DayRow, error) {
		sum, err := r.rows.Dispatch(ctx, span.Whole())
		return []*pb.DayRow{dayRow(date, sum)}, err
	}, func(rows []*pb.DayRow) *pb.GetReportResponse { return &pb.GetReportResponse{Days: rows} })
}

func dayRow(date string, sum *report.Dispatch) *pb.DayRow {
	assigned := len(sum.ToAssign)
	share := func(part, whole int) float64 { return math.Round(1e4*float64(part)/float64(max(whole, 1))) / 1e4 }
	row := &pb.DayRow{
		Date: date, Orders: int32(sum.Orders), Released: int32(sum.Released), Assigned: int32(assigned), SuccessRate: share(assigned, sum.Released),
		ByOffer: int32(sum.Ways[order.ByOffer]), OfferShare: share(sum.Ways[order.ByOffer], assigned),
		ByGrab: int32(sum.Ways[order.ByGrab]), GrabShare: share(sum.Ways[order.ByGrab], assigned),
		ByAssignment: int32(sum.Ways[order.ByAssignment]), AssignmentShare: share(sum.Ways[order.ByAssignment], assigned),
		ByHand: int32(sum.Ways[order.ByHand]), HandShare: share(sum.Ways[order.ByHand], assigned),
		NeededPerson: int32(sum.NeededPerson), OnTime: int32(sum.OnTime),
		Delivered: int32(sum.States[order.Delivered]), Cancelled: int32(sum.States[order.Cancelled]),
		Returned: int32(sum.States[order.Returned]), Failed: int32(sum.States[order.Failed]),
		PaymentTimeouts: int32(sum.Timeouts[order.Created]), ConfirmationTimeouts: int32(sum.Timeouts[order.Paid]),
		CourierTimeouts:   int32(sum.Timeouts[order.Assigned]),
		AssignSecondsMean: toMillisecond(sum.ToAssign.MeanSeconds()), DeliverSecondsMean: toMillisecond(sum.ToDeliver.MeanSeconds()),
		AssignSecondsMedian: toMillisecond(sum.ToAssign.PercentileSeconds(50)), DeliverSecondsMedian: toMillisecond(sum.ToDeliver.PercentileSeconds(50)),
		AssignSecondsP90: toMillisecond(sum.ToAssign.PercentileSeconds(90)), DeliverSecondsP90: toMillisecond(sum.ToDeliver.PercentileSeconds(90)),
	}
	row.Unfinished = row.GetOrders() - row.GetDelivered() - row.GetCancelled() - row.GetReturned() - row.GetFailed()
	return row
}

func toMillisecond(seconds float64) float64 { return math.Round(seconds*1e3) / 1e3 }

func (r *reporter) couriers(ctx context.Context) error {
	return eachSpan(r, func(span report.Period, date string) ([]*pb.CourierRow, error) {
		found, err := r.rows.Couriers(ctx, span, r.request.GetCourierId())
		return byKey(found, func(id string, c *report.Courier) *pb.CourierRow {
			return &pb.CourierRow{
				Date: date, CourierId: id, DisplayName: c.Name, Offered: int32(c.Offered), Accepted: int32(c.Accepted), Declined: int32(c.Declined),
				TimedOut: int32(c.TimedOut), Delivered: int32(c.Delivered), Earned: r.money(c.EarnedMinor), Tips: r.money(c.TipsMinor),
			}
		}), err
	}, func(rows []*pb.CourierRow) *pb.GetReportResponse { return &pb.GetReportResponse{Couriers: rows} })
}

func (r *reporter) repeats(ctx context.Context) error {
	return eachSpan(r, func(span report.Period, date string) ([]*pb.RepeatRow, error) {
		found, err := r.rows.Requests(ctx, span)
		return byKey(found, func(entryPoint string, counts *report.Requests) *pb.RepeatRow {
			return &pb.RepeatRow{
				Date: date, EntryPoint: enumProto[pb.EntryPoint](entryPoint),
				Orders: int32(counts.Orders), Repeats: int32(counts.Repeats), Refused: int32(counts.Refused),
			}
		}), err
	}, func(rows []*pb.RepeatRow) *pb.GetReportResponse { return &pb.GetReportResponse{Repeats: rows} })
}

func (r *reporter) lookAlikes(ctx context.Context) error {
	finder := report.LookAlikes{Within: time.Duration(cmp.Or(r.request.GetWithinSeconds(), defaultLookAlikeSeconds)) * time.Second}
	// The first of a pair may be from just before midnight.
	whole := r.period.Whole()
	return r.rows.OrdersAsRequested(ctx, report.Day{Start: whole.Start.Add(-finder.Within), End: whole.End}, func(batch []order.Order) error {
		var rows []*pb.LookAlikeRow
		for _, o := range batch {
			if earlier := finder.Add(&o); earlier != nil && !o.CreateTime.Before(whole.Start) {
				rows = append(rows, &pb.LookAlikeRow{
					CreateTime: timeProto(o.CreateTime), OrderId: o.ID, OrderNumber: o.Number, EarlierOrderNumber: earlier.Number,
					SecondsApart: toMillisecond(o.CreateTime.Sub(earlier.CreateTime).Seconds()), Caller: o.Request.Caller,
					IdempotencyKey: readable(o.Request.Key), EarlierIdempotencyKey: readable(earlier.Request.Key),
					Reference: o.Reference, EarlierReference: earlier.Reference,
					State: enumProto[pb.OrderState](o.State), EarlierState: enumProto[pb.OrderState](earlier.State),
				})
			}
		}
		return sendRows(r, rows, func(rows []*pb.LookAlikeRow) *pb.GetReportResponse { return &pb.GetReportResponse{LookAlikes: rows} })
	})
}
