package api

import (
	"context"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/trial"
	"github.com/courierd/courierd/store"
)

func (s cityService) GetSettings(ctx context.Context, request *pb.GetSettingsRequest) (*pb.GetSettingsResponse, error) {
	current, err := s.cities().Settings(ctx, callerOf(ctx), request.GetCity())
	if err != nil {
		return nil, err
	}
	shown, err := settingsProto(current)
	return &pb.GetSettingsResponse{Settings: shown}, err
}

func (s cityService) UpdateSettings(
	ctx context.Context, request *pb.UpdateSettingsRequest,
) (*pb.UpdateSettingsResponse, error) {
	patch, err := settingsJSON(request.GetSettings())
	if err != nil {
		return nil, err
	}
	updated, err := s.cities().UpdateSettings(ctx, callerOf(ctx), request.GetCity(), patch, request.GetReason())
	if err != nil {
		return nil, err
	}
	shown, err := settingsProto(updated)
	return &pb.UpdateSettingsResponse{Settings: shown}, err
}

func (s cityService) ListSettingsVersions(
	ctx context.Context, request *pb.ListSettingsVersionsRequest,
) (*pb.ListSettingsVersionsResponse, error) {
	fetch := func(below, limit int) ([]store.SettingsVersion, error) {
		return s.cities().SettingsVersions(ctx, callerOf(ctx), request.GetCity(), below, limit)
	}
	keyOf := func(v store.SettingsVersion) int { return v.Settings.Version }
	found, next, err := listNumbered(request, math.MaxInt32, fetch, keyOf)
	if err != nil {
		return nil, err
	}
	response := &pb.ListSettingsVersionsResponse{NextPageToken: next}
	for _, v := range found {
		shown, err := settingsProto(v.Settings)
		if err != nil {
			return nil, err
		}
		response.Versions = append(response.Versions, &pb.SettingsVersion{
			Settings:   shown,
			Changes:    lists.Map(v.Changes, settingChangeProto),
			ActorRole:  v.Actor.Role,
			ActorId:    v.Actor.ID,
			Reason:     v.Reason,
			CreateTime: timeProto(v.CreateTime),
		})
	}
	return response, nil
}

func (s cityService) TrySettings(ctx context.Context, request *pb.TrySettingsRequest) (*pb.TrySettingsResponse, error) {
	patch, err := settingsJSON(request.GetSettings())
	if err != nil {
		return nil, err
	}
	tried, err := s.cities().TrySettings(ctx, callerOf(ctx), request.GetCity(), patch, request.GetDate())
	if err != nil {
		return nil, err
	}
	return &pb.TrySettingsResponse{
		Date:      tried.Date,
		DayOrders: int32(tried.DayOrders),
		Current:   trialProto(tried.Current),
		Draft:     trialProto(tried.Draft),
	}, nil
}

// settingsJSON first refuses, by name, the values that plain JSON cannot carry.
func settingsJSON(given *pb.Settings) ([]byte, error) {
	if err := protorange.Range(given.ProtoReflect(), checkSetting); err != nil {
		return nil, err
	}
	return protojson.Marshal(given)
}

func checkSetting(at protopath.Values) error {
	field := "settings" + at.Path[1:].String()
	last := at.Index(-1)
	switch value := last.Value.Interface().(type) {
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return refusal.Invalid(field, "must be a number, not %v", value)
		}
	case protoreflect.EnumNumber:
		if last.Step.FieldDescriptor().Enum().Values().ByNumber(value) == nil {
			return refusal.Invalid(field, "%d is not one of its values", value)
		}
	case protoreflect.Message:
		d, isDuration := value.Interface().(*durationpb.Duration)
		// One that is too long for Go comes back as the longest.
		if isDuration && (!d.IsValid() || d.AsDuration().Abs() == math.MaxInt64) {
			return refusal.Invalid(field, "is not a usable duration")
		}
	}
	return nil
}

func settingsProto(stored settings.Settings) (*pb.Settings, error) {
	shown := &pb.Settings{}
	if err := throughJSON(stored, shown); err != nil {
		return nil, fmt.Errorf("showing settings: %w", err)
	}
	// These are not stored while they are zero.
	shown.KnownMerchantsOnly = &stored.KnownMerchantsOnly
	shown.ReadyWithin = durationpb.New(stored.ReadyWithin.Duration)
	addBillingSettings(shown, stored)
	return shown, nil
}

func settingChangeProto(c settings.Change) *pb.SettingChange {
	return &pb.SettingChange{Field: c.Field, Before: c.Before, After: c.After}
}

func trialProto(r *trial.Result) *pb.TrialResult {
	return &pb.TrialResult{
		Orders:                int32(r.Orders),
		Delivered:             int32(r.Delivered),
		ClickToDoorMinutes:    r.ClickToDoor,
		ClickToDoorP90Minutes: r.ClickToDoorP90,
		AllOrdersMinutes:      r.AllOrders,
		AllOrdersP90Minutes:   r.AllOrdersP90,
		OnTimeShare:           r.OnTimeShare,
		BundledShare:          r.BundledShare,
		KmPerOrder:            r.KmPerOrder,
		Utilisation:           r.Utilisation,
	}
}
