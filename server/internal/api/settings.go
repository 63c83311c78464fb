package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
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
	"github.com/courierd/courierd/store"
)

func (s cityService) GetSettings(ctx context.Context, request *pb.GetSettingsRequest) (*pb.GetSettingsResponse, error) {
	city, err := s.Store.Shard(request.GetCity()).City(ctx)
	if err != nil {
		return nil, err
	}
	shown, err := settingsProto(city.Settings)
	return &pb.GetSettingsResponse{Settings: shown}, err
}

func (s cityService) UpdateSettings(ctx context.Context, request *pb.UpdateSettingsRequest) (*pb.UpdateSettingsResponse, error) {
	patch, err := settingsJSON(request.GetSettings())
	if err != nil {
		return nil, err
	}
	updated, err := s.Store.Shard(request.GetCity()).UpdateSettings(ctx, patch, callerOf(ctx).actor(), request.GetReason())
	if err != nil {
		return nil, err
	}
	shown, err := settingsProto(updated)
	return &pb.UpdateSettingsResponse{Settings: shown}, err
}

func (s cityService) ListSettingsVersions(ctx context.Context, request *pb.ListSettingsVersionsRequest) (*pb.ListSettingsVersionsResponse, error) {
	versions, next, err := listNumbered(request, math.MaxInt32, func(below, limit int) ([]store.SettingsVersion, error) {
		return s.Store.Shard(request.GetCity()).SettingsVersions(ctx, below, limit)
	}, func(v store.SettingsVersion) int { return v.Settings.Version })
	if err := cmp.Or(err, s.requireCity(ctx, request.GetCity())); err != nil {
		return nil, err
	}
	response := &pb.ListSettingsVersionsResponse{NextPageToken: next}
	for _, v := range versions {
		shown, err := settingsProto(v.Settings)
		if err != nil {
			return nil, err
		}
		response.Versions = append(response.Versions, &pb.SettingsVersion{
			Settings: shown, ActorRole: v.Actor.Role, ActorId: v.Actor.ID, Reason: v.Reason, CreateTime: timeProto(v.CreateTime),
			Changes: lists.Map(v.Changes, func(c settings.Change) *pb.SettingChange {
				return &pb.SettingChange{Field: c.Field, Before: c.Before, After: c.After}
			}),
		})
	}
	return response, nil
}

// settingsJSON first refuses, by name, the values that plain JSON cannot carry.
func settingsJSON(given *pb.Settings) ([]byte, error) {
	err := protorange.Range(given.ProtoReflect(), func(at protopath.Values) error {
		field := "settings" + at.Path[1:].String()
		switch value := at.Index(-1).Value.Interface().(type) {
		case float64:
			if math.IsNaN(value) || math.IsInf(value, 0) {
				return refusal.Invalid(field, "must be a number, not %v", value)
			}
		case protoreflect.EnumNumber:
			if at.Index(-1).Step.FieldDescriptor().Enum().Values().ByNumber(value) == nil {
				return refusal.Invalid(field, "%d is not one of its values", value)
			}
		case protoreflect.Message:
			if d, ok := value.Interface().(*durationpb.Duration); ok && (!d.IsValid() || d.AsDuration().Abs() == math.MaxInt64) {
				return refusal.Invalid(field, "is not a usable duration")
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return protojson.Marshal(given)
}

func settingsProto(stored settings.Settings) (*pb.Settings, error) {
	shown := &pb.Settings{}
	encoded, err := json.Marshal(stored)
	if err := errors.Join(err, protojson.Unmarshal(encoded, shown)); err != nil {
		return nil, fmt.Errorf("showing settings: %w", err)
	}
	return shown, nil
}
