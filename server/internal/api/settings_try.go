package api

import (
	"cmp"
	"context"
	"time"

	"github.com/courierd/courierd/internal/lab/sim"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/report"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func (s cityService) TrySettings(ctx context.Context, request *pb.TrySettingsRequest) (*pb.TrySettingsResponse, error) {
	patch, patchErr := settingsJSON(request.GetSettings())
	city, cityErr := s.Store.Shard(request.GetCity()).City(ctx)
	if err := cmp.Or(patchErr, cityErr); err != nil {
		return nil, err
	}
	draft, err := city.Settings.Patch(patch)
	if err != nil {
		return nil, refusal.Invalid("settings", "%v", err)
	}
	if err := draft.Validate(city.Currency); err != nil {
		return nil, err
	}
	now := s.Store.Now().In(city.TimeZone)
	date := cmp.Or(request.GetDate(), now.AddDate(0, 0, -1).Format(time.DateOnly))
	period, err := report.NewPeriod("", date, "", now)
	if err != nil {
		return nil, refusal.Invalid("date", "%.40q is not a date such as 2026-12-31", date)
	}
	outcome, err := s.Trials.Run(ctx, city, period[0], draft)
	if err != nil {
		return nil, err
	}
	return &pb.TrySettingsResponse{Date: date, DayOrders: int32(outcome.DayOrders), Current: trialProto(outcome.Current), Draft: trialProto(outcome.Draft)}, nil
}

func trialProto(r *sim.Result) *pb.TrialResult {
	return &pb.TrialResult{
		Orders: int32(r.Orders), Delivered: int32(r.Delivered), ClickToDoorMinutes: r.ClickToDoor, ClickToDoorP90Minutes: r.ClickToDoorP90,
		OnTimeShare: r.OnTimeShare, BundledShare: r.BundledShare, KmPerOrder: r.KmPerOrder, Utilisation: r.Utilisation,
	}
}
