package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/zone"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

type zoneService struct {
	pb.UnsafeZoneServiceServer
	*API
}

func (s zoneService) ImportZones(ctx context.Context, request *pb.ImportZonesRequest) (*pb.ImportZonesResponse, error) {
	document, err := protojson.Marshal(request.GetGeojson())
	if err != nil {
		return nil, refusal.Invalid("geojson", "is not JSON: %v", err)
	}
	imported, err := zone.Import{
		NameProperty: request.GetNameProperty(), DefaultName: request.GetDefaultName(), System: systems[request.GetSystem()],
	}.Read(document)
	if err != nil {
		return nil, err
	}
	city, err := s.Store.Shard(request.GetCity()).City(ctx)
	if err != nil {
		return nil, err
	}
	// A zone in the wrong place would have the city refuse every order.
	for _, z := range imported {
		field, center := "zone "+z.ID, z.Shape.Center()
		if err := cmp.Or(order.CheckPoint(field, center), order.CheckServed(field, center, city.Center, city.Settings)); err != nil {
			return nil, refusal.Invalid("geojson", "%v", err)
		}
	}
	if city, err = s.Store.Shard(city.ID).ImportZones(ctx, imported); err != nil {
		return nil, err
	}
	stored := slices.DeleteFunc(slices.Clone(city.Zones), func(z zone.Zone) bool {
		_, missing := imported.Find(z.ID)
		return missing != nil
	})
	return &pb.ImportZonesResponse{Zones: lists.Map(stored, zoneProto)}, nil
}

func (s zoneService) GetZone(ctx context.Context, request *pb.GetZoneRequest) (*pb.GetZoneResponse, error) {
	city, err := s.Store.Shard(request.GetCity()).City(ctx)
	if err != nil {
		return nil, err
	}
	z, err := city.Zones.Find(request.GetId())
	if err != nil {
		return nil, err
	}
	shown := zoneProto(z)
	shown.Geometry = &structpb.Struct{}
	encoded, err := json.Marshal(map[string]any{"type": "MultiPolygon", "coordinates": z.Shape.Polygons})
	if err := errors.Join(err, protojson.Unmarshal(encoded, shown.GetGeometry())); err != nil {
		return nil, fmt.Errorf("showing zone %s: %w", z.ID, err)
	}
	return &pb.GetZoneResponse{Zone: shown}, nil
}

func (s zoneService) ListZones(ctx context.Context, request *pb.ListZonesRequest) (*pb.ListZonesResponse, error) {
	zones, next, err := listPage(request, func(page store.Page) ([]zone.Zone, error) {
		city, err := s.Store.Shard(request.GetCity()).City(ctx)
		return slices.DeleteFunc(slices.Clone(city.Zones), func(z zone.Zone) bool { return z.ID <= page.After }), err
	}, func(z zone.Zone) string { return z.ID })
	return &pb.ListZonesResponse{Zones: lists.Map(zones, zoneProto), NextPageToken: next}, err
}

func (s zoneService) UpdateZone(ctx context.Context, request *pb.UpdateZoneRequest) (*pb.UpdateZoneResponse, error) {
	z, err := s.Store.Shard(request.GetCity()).UpdateZone(ctx, request.GetId(), func(z *zone.Zone) error {
		changed := zoneProto(*z)
		err := applyChanges(changed, request.GetChanges(), request.GetUpdateMask())
		z.Name, z.Paused = cmp.Or(changed.GetDisplayName(), z.Name), changed.GetPaused()
		return err
	})
	return &pb.UpdateZoneResponse{Zone: zoneProto(z)}, err
}

func (s zoneService) DeleteZone(ctx context.Context, request *pb.DeleteZoneRequest) (*pb.DeleteZoneResponse, error) {
	return &pb.DeleteZoneResponse{}, s.Store.Shard(request.GetCity()).DeleteZone(ctx, request.GetId())
}

func zoneProto(z zone.Zone) *pb.Zone {
	return &pb.Zone{Id: z.ID, DisplayName: z.Name, Paused: z.Paused}
}
