package api

import (
	"cmp"
	"context"
	"fmt"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/report"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/reports"
)

func (w *reportWriter) estimates(ctx context.Context) error {
	rowsOf := func(span report.Period, date string) (rows []*pb.EstimateRow, _ error) {
		hours, err := w.Estimates(ctx, span.Whole())
		for hour, sum := range hours {
			if sum.Count == 0 {
				continue
			}
			count := float64(sum.Count)
			rows = append(rows, &pb.EstimateRow{
				Date:             date,
				Hour:             int32(hour),
				Orders:           int32(sum.Count),
				ErrorSecondsMean: toMillisecond(sum.Absolute / count),
				LateSecondsMean:  toMillisecond(sum.Late / count),
				InTime:           int32(sum.InTime),
				InTimeShare:      share(sum.InTime, sum.Count),
				RangeSecondsMean: toMillisecond(sum.Width / count),
			})
		}
		return rows, err
	}
	return sendSpans(w, rowsOf, func(rows []*pb.EstimateRow) *pb.GetReportResponse {
		return &pb.GetReportResponse{Estimates: rows}
	})
}

func (w *reportWriter) kitchens(ctx context.Context) error {
	kitchens, err := w.Kitchens(ctx)
	if err != nil {
		return err
	}
	return sendRows(w, lists.Map(kitchens, kitchenRow), func(rows []*pb.KitchenRow) *pb.GetReportResponse {
		return &pb.GetReportResponse{Kitchens: rows}
	})
}

func kitchenRow(k reports.Kitchen) *pb.KitchenRow {
	// With no address, only this tells one of a merchant's pickups from another.
	point := fmt.Sprintf("%.4f, %.4f", k.Pickup.Point.Lat, k.Pickup.Point.Lng)
	return &pb.KitchenRow{
		MerchantId:         k.MerchantID,
		DisplayName:        k.Name,
		Address:            cmp.Or(k.Pickup.Address, point),
		Orders:             int32(k.Visits),
		WaitSeconds:        toMillisecond(k.Waited.Seconds()),
		WaitSecondsMean:    toMillisecond(k.Waited.Seconds() / float64(k.Visits)),
		LateSeconds:        toMillisecond(k.Late.Seconds()),
		SpreadSeconds:      toMillisecond(k.Spread.Seconds()),
		PreparationSeconds: toMillisecond(k.Preparation.Seconds()),
	}
}
