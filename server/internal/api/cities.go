package api

import (
	"cmp"
	"context"
	"time"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/settings"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

type cityService struct {
	pb.UnsafeCityServiceServer
	*API
}

func (s cityService) CreateCity(ctx context.Context, request *pb.CreateCityRequest) (*pb.CreateCityResponse, error) {
	given := request.GetCity()
	if err := callerOf(ctx).checkCity(given.GetId()); err != nil {
		return nil, err
	}
	if _, err := pricing.Decimals(given.GetCurrency()); err != nil {
		return nil, refusal.Invalid("city.currency", "%v", err)
	}
	city := city.City{ID: given.GetId(), Currency: given.GetCurrency(), Sandbox: given.GetSandbox(), Settings: settings.Default()}
	if err := editCity(&city, "city", given); err != nil {
		return nil, err
	}
	city, err := s.Store.Shard(city.ID).CreateCity(ctx, city, callerOf(ctx).actor())
	if err != nil {
		return nil, err
	}
	return &pb.CreateCityResponse{City: cityProto(city)}, nil
}

func (s cityService) GetCity(ctx context.Context, request *pb.GetCityRequest) (*pb.GetCityResponse, error) {
	city, err := s.Store.Shard(request.GetCity()).City(ctx)
	if err != nil {
		return nil, err
	}
	return &pb.GetCityResponse{City: cityProto(city)}, nil
}

func (s cityService) ListCities(ctx context.Context, request *pb.ListCitiesRequest) (*pb.ListCitiesResponse, error) {
	ids, next, err := listPage(request, func(page store.Page) ([]string, error) {
		if only := callerOf(ctx).City; only != "" {
			return []string{only}, nil
		}
		return s.Store.Global().CityIDs(ctx, page.After, page.Size)
	}, func(id string) string { return id })
	if err != nil {
		return nil, err
	}
	response := &pb.ListCitiesResponse{NextPageToken: next}
	for _, id := range ids {
		// A token may name a city that does not exist yet.
		if city, err := s.Store.Shard(id).City(ctx); err == nil {
			response.Cities = append(response.Cities, cityProto(city))
		} else if refusal.ReasonOf(err) != refusal.NotFound {
			return nil, err
		}
	}
	return response, nil
}

func (s cityService) UpdateCity(ctx context.Context, request *pb.UpdateCityRequest) (*pb.UpdateCityResponse, error) {
	city, err := s.Store.Shard(request.GetCity()).UpdateCity(ctx, func(city *city.City) error {
		changed := cityProto(*city)
		if err := applyChanges(changed, request.GetChanges(), request.GetUpdateMask()); err != nil {
			return err
		}
		return editCity(city, "changes", changed)
	})
	if err != nil {
		return nil, err
	}
	return &pb.UpdateCityResponse{City: cityProto(city)}, nil
}

// editCity sets the fields that an operator may change.
func editCity(city *city.City, field string, given *pb.City) error {
	zone := given.GetTimeZone()
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		return refusal.Invalid(field+".time_zone", `%.100q is not an IANA time zone, such as "Asia/Shanghai"`, zone)
	}
	city.Name, city.TimeZone, city.Center = cmp.Or(given.GetDisplayName(), city.ID), location, nil
	if given.GetCenter() == nil {
		return nil
	}
	center, err := parsePoint(field+".center", given.GetCenter())
	city.Center = &center
	return err
}

func cityProto(city city.City) *pb.City {
	shown := &pb.City{
		Id: city.ID, DisplayName: city.Name, TimeZone: city.TimeZone.String(), Currency: city.Currency, Sandbox: city.Sandbox,
		CreateTime: timeProto(city.CreateTime),
	}
	if city.Center != nil {
		shown.Center = pointProto(*city.Center)
	}
	return shown
}
