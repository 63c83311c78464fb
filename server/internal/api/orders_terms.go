package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/merchant"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const quoteSeal = "quote"

func (s orderService) CreateQuote(ctx context.Context, given *pb.CreateQuoteRequest) (*pb.CreateQuoteResponse, error) {
	request := &pb.CreateOrderRequest{}
	sameFields, err := protojson.Marshal(given)
	if err := errors.Join(err, protojson.Unmarshal(sameFields, request)); err != nil {
		return nil, refusal.Invalid("", "%v", err)
	}
	request, callerErr := asCaller(callerOf(ctx), request)
	city, cityErr := s.Store.Shard(given.GetCity()).City(ctx)
	couriers, fleetErr := s.Fleet.City(ctx, given.GetCity())
	if err := cmp.Or(callerErr, cityErr, fleetErr); err != nil {
		return nil, err
	}
	now := s.Store.Now()
	o, err := s.terms(ctx, city, request, now)
	if err != nil {
		return nil, err
	}
	held := o.Quote(city.Settings.Vehicles, now)
	encoded, err := json.Marshal(held)
	pickup, dropoff := couriers.Snapshot(now).Estimate(&o)
	return &pb.CreateQuoteResponse{Quote: &pb.Quote{
		Id: s.Key.Seal(quoteSeal, encoded), ExpireTime: timeProto(held.ExpireTime), DistanceMeters: int32(o.DistanceMeters), DistanceSource: sourceProto(o.Road),
		Price: moneyProto(o.Price), PriceLines: linesProto(o.PriceLines(), o.Price), TariffVersion: int32(o.Bill.FareVersion),
		ExchangeRate: rateProto(o.Bill.Rate, o.Bill.StaleRate), PaymentPrice: moneyProto(o.InPaymentCurrency(o.Price.Minor)),
		EstimatedPickupTime: timeProto(pickup), EstimatedDropoffTime: timeProto(dropoff),
	}}, err
}

// terms returns the order that a request asks for, priced, or refuses it.
func (s orderService) terms(ctx context.Context, city city.City, request *pb.CreateOrderRequest, now time.Time) (order.Order, error) {
	var merchant merchant.Merchant
	// The record gives only a pickup, and the confirmation of what others place.
	if request.GetMerchantId() != "" && (request.GetPickup() == nil || callerOf(ctx).Role != access.Merchant) {
		var err error
		if merchant, err = s.Store.Shard(city.ID).Merchant(ctx, request.GetMerchantId()); err != nil && refusal.ReasonOf(err) != refusal.NotFound {
			return order.Order{}, err
		}
	}
	o, tripErr := measureTrip(city, cmp.Or(request.GetPickup(), merchantProto(merchant).GetPickup()), request.GetDropoff(), now)
	o.City, o.Pickup.OnRecord = city.ID, request.GetPickup() == nil
	o.Unconfirmed = merchant.ConfirmsOrders && callerOf(ctx).Role != access.Merchant
	o.MerchantID, o.CustomerID = request.GetMerchantId(), request.GetCustomerId()
	o.Reference, o.WeightGrams, o.Vehicle = request.GetReference(), int(request.GetWeightGrams()), enumName[courier.Vehicle](request.GetVehicle())
	var valueErr, tipErr, readyErr, promisedErr, windowErr error
	o.GoodsValue, valueErr = parseMoney("goods_value", request.GetGoodsValue())
	o.Bill.TipMinor, tipErr = parseOwnMoney("tip", request.GetTip(), city.Currency)
	o.ReadyTime, readyErr = parseTime("ready_time", request.GetReadyTime())
	o.PromisedTime, promisedErr = parseTime("promised_time", request.GetPromisedTime())
	o.WindowStartTime, windowErr = parseTime("window_start_time", request.GetWindowStartTime())
	o.Proof, o.Outcome = newProof(request.GetRequiredProof()), enumName[order.Outcome](request.GetSandboxOutcome())
	if o.Outcome != "" && !city.Sandbox {
		return o, refusal.Invalid("sandbox_outcome", "is only for a sandbox, and real couriers work in %s", city.ID)
	}
	if city.Sandbox {
		o.Outcome = cmp.Or(o.Outcome, order.OutcomeDeliver)
	}
	if err := cmp.Or(tripErr, valueErr, tipErr, readyErr, promisedErr, windowErr, o.CheckWindow(city.Rules(o.Pickup.Point, now).Settings, now)); err != nil {
		return o, err
	}
	if err := s.setBasis(ctx, &o, city, request, now); err != nil {
		return o, err
	}
	err := o.ApplyTariffs(city.Tariffs, city.Currency)
	return o, err
}

// measureTrip returns an order with only its stops and distance.
func measureTrip(city city.City, pickup, dropoff *pb.Stop, now time.Time) (o order.Order, err error) {
	if o.Pickup, err = parseStop("pickup", pickup); err != nil {
		return o, err
	}
	if o.Dropoff, err = parseStop("dropoff", dropoff); err != nil {
		return o, err
	}
	o.DistanceMeters, err = order.MeasureTrip(o.Pickup.Point, o.Dropoff.Point, city.Center, city.Rules(o.Pickup.Point, now).Settings)
	return o, cmp.Or(err, city.Zones.CheckOpen("pickup.point", o.Pickup.Point), city.Zones.CheckOpen("dropoff.point", o.Dropoff.Point))
}

// setBasis takes the basis from the request's quote, or else from how things stand now.
func (s orderService) setBasis(ctx context.Context, o *order.Order, city city.City, request *pb.CreateOrderRequest, now time.Time) error {
	foreign := request.GetPaymentCurrency()
	if foreign == city.Currency {
		foreign = ""
	}
	if _, err := pricing.Decimals(foreign); err != nil && foreign != "" {
		return refusal.Invalid("payment_currency", "%v", err)
	}
	if foreign != "" && o.CustomerID == "" {
		return refusal.Invalid("payment_currency", "needs a customer_id; an order on account is charged in %s", city.Currency)
	}
	if id := request.GetQuoteId(); id != "" {
		var held order.Quote
		if encoded, genuine := s.Key.Unseal(quoteSeal, id); !genuine || json.Unmarshal(encoded, &held) != nil {
			return &refusal.Error{Reason: refusal.QuoteMismatch, Field: "quote_id", Message: "is not the id of a quote from this server, whole and unchanged"}
		}
		return o.RedeemQuote(held, foreign, city.Settings.Vehicles, now)
	}
	rules := city.Rules(o.Pickup.Point, now)
	o.SetRoad(s.findRoute(ctx, city, o, o.Dropoff.Point).Road)
	if o.ChooseBasis(city.Tariffs, rules, now.In(city.TimeZone)); foreign == "" {
		return nil
	}
	rate, err := s.Store.Shard(city.ID).Rate(ctx, foreign, now)
	o.Bill.Rate, o.Bill.StaleRate = &rate, now.Sub(rate.EffectiveTime) > rules.RateFreshFor.Duration
	return err
}
