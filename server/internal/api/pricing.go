package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

type pricingService struct {
	pb.UnsafePricingServiceServer
	*API
}

func (s pricingService) CreateTariff(ctx context.Context, request *pb.CreateTariffRequest) (*pb.CreateTariffResponse, error) {
	t, err := parseTariff(request.GetTariff())
	if err != nil {
		return nil, err
	}
	if t, err = s.Store.Shard(request.GetCity()).CreateTariff(ctx, t, int(request.GetExpectedVersion()), callerOf(ctx).actor()); err != nil {
		return nil, err
	}
	shown, err := tariffProto(t)
	return &pb.CreateTariffResponse{Tariff: shown}, err
}

func (s pricingService) PreviewTariff(ctx context.Context, request *pb.PreviewTariffRequest) (*pb.PreviewTariffResponse, error) {
	t, tariffErr := parseTariff(request.GetTariff())
	city, cityErr := s.Store.Shard(request.GetCity()).KnownCity(ctx)
	if err := cmp.Or(tariffErr, cityErr); err != nil {
		return nil, err
	}
	if err := t.Validate(city.Currency); err != nil {
		return nil, err
	}
	clock := cmp.Or(request.GetTimeOfDay(), s.Store.Now().In(city.TimeZone).Format(pricing.ClockLayout))
	if !pricing.IsClock(clock) {
		return nil, refusal.Invalid("time_of_day", `%.40q is not a time from "00:00" to "23:59"`, clock)
	}
	price := t.Formula.Price(city.Currency, pricing.Trip{Meters: int(request.GetDistanceMeters()), Grams: int(request.GetWeightGrams()), Clock: clock, BadWeather: request.GetBadWeather()})
	total := pricing.Money{Currency: city.Currency, Minor: price.Total()}
	return &pb.PreviewTariffResponse{Price: moneyProto(total), PriceLines: linesProto(price.Lines, total)}, nil
}

func (s pricingService) EndTariff(ctx context.Context, request *pb.EndTariffRequest) (*pb.EndTariffResponse, error) {
	t, err := s.Store.Shard(request.GetCity()).EndTariff(ctx, int(request.GetVersion()), callerOf(ctx).actor())
	if err != nil {
		return nil, err
	}
	shown, err := tariffProto(t)
	return &pb.EndTariffResponse{Tariff: shown}, err
}

func (s pricingService) ListTariffs(ctx context.Context, request *pb.ListTariffsRequest) (*pb.ListTariffsResponse, error) {
	tariffs, next, err := listNumbered(request, math.MaxInt, func(below, _ int) (pricing.Tariffs, error) {
		city, err := s.Store.Shard(request.GetCity()).City(ctx)
		newestFirst := slices.DeleteFunc(slices.Clone(city.Tariffs), func(t pricing.Tariff) bool { return t.Version >= below })
		slices.Reverse(newestFirst)
		return newestFirst, err
	}, func(t pricing.Tariff) int { return t.Version })
	return &pb.ListTariffsResponse{NextPageToken: next, Tariffs: lists.Map(tariffs, func(t pricing.Tariff) *pb.Tariff {
		shown, showErr := tariffProto(t)
		err = cmp.Or(err, showErr)
		return shown
	})}, err
}

func (s pricingService) CreateExchangeRate(ctx context.Context, request *pb.CreateExchangeRateRequest) (*pb.CreateExchangeRateResponse, error) {
	given := request.GetExchangeRate()
	effective, timeErr := parseTime("exchange_rate.effective_time", given.GetEffectiveTime())
	city, cityErr := s.Store.Shard(request.GetCity()).City(ctx)
	if err := cmp.Or(timeErr, cityErr); err != nil {
		return nil, err
	}
	rate := pricing.Rate{Currency: given.GetCurrency(), Units: int(cmp.Or(given.GetUnits(), 1)), Value: given.GetRate(), EffectiveTime: effective}
	if err := rate.Validate(city.Currency); err != nil {
		return nil, err
	}
	rate, err := s.Store.Shard(city.ID).CreateRate(ctx, rate, callerOf(ctx).actor())
	return &pb.CreateExchangeRateResponse{ExchangeRate: rateProto(&rate, false)}, err
}

func (s pricingService) ListExchangeRates(ctx context.Context, request *pb.ListExchangeRatesRequest) (*pb.ListExchangeRatesResponse, error) {
	rates, next, err := listNumbered(request, math.MaxInt, func(below, limit int) ([]store.ListedRate, error) {
		return s.Store.Shard(request.GetCity()).Rates(ctx, request.GetCurrency(), below, limit)
	}, func(rate store.ListedRate) int { return rate.ID })
	shown := lists.Map(rates, func(rate store.ListedRate) *pb.ExchangeRate { return rateProto(&rate.Rate, false) })
	return &pb.ListExchangeRatesResponse{ExchangeRates: shown, NextPageToken: next}, cmp.Or(err, s.requireCity(ctx, request.GetCity()))
}

func parseTariff(given *pb.Tariff) (pricing.Tariff, error) {
	t := pricing.Tariff{
		Kind: cmp.Or(enumName[pricing.TariffKind](given.GetKind()), pricing.Fare), Vehicle: enumName[string](given.GetVehicle()),
		ZoneID: given.GetZoneId(), Reason: given.GetReason(),
	}
	var startErr, endErr error
	t.StartTime, startErr = parseTime("tariff.start_time", given.GetStartTime())
	t.EndTime, endErr = parseTime("tariff.end_time", given.GetEndTime())
	// A tariff that was read can be sent again as it is, with the server's own fields.
	formula := proto.CloneOf(given)
	formula.StartTime, formula.EndTime, formula.CreateTime = nil, nil, nil
	encoded, err := protojson.Marshal(formula)
	return t, cmp.Or(startErr, endErr, err, json.Unmarshal(encoded, &t.Formula))
}

func tariffProto(t pricing.Tariff) (*pb.Tariff, error) {
	shown := &pb.Tariff{}
	encoded, err := json.Marshal(t.Formula)
	if err := errors.Join(err, protojson.Unmarshal(encoded, shown)); err != nil {
		return nil, fmt.Errorf("showing tariff %d: %w", t.Version, err)
	}
	proto.Merge(shown, &pb.Tariff{
		Version: int32(t.Version), Kind: enumProto[pb.TariffKind](t.Kind), Vehicle: enumProto[pb.Vehicle](t.Vehicle), ZoneId: t.ZoneID,
		StartTime: timeProto(t.StartTime), EndTime: timeProto(t.EndTime),
		Reason: t.Reason, ActorId: t.ActorID, EndedBy: t.EndedBy, CreateTime: timeProto(t.CreateTime),
	})
	return shown, nil
}
