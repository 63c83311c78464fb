package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

// RawIdempotencyKey is the metadata in which the gateway passes the header on.
// Plain metadata could not hold a key that is not ASCII.
const RawIdempotencyKey = "idempotency-key-bin"

const maxKeyBytes = 255

func (s orderService) CreateQuote(ctx context.Context, request *pb.CreateQuoteRequest) (*pb.CreateQuoteResponse, error) {
	city, err := s.Store.City(ctx, request.GetCity())
	if err != nil {
		return nil, err
	}
	trip, err := s.priceTrip(city, request.GetPickup(), request.GetDropoff())
	if err != nil {
		return nil, err
	}
	return &pb.CreateQuoteResponse{Quote: &pb.Quote{DistanceMeters: int32(trip.DistanceMeters), Price: moneyProto(trip.Price)}}, nil
}

func (s orderService) CreateOrder(ctx context.Context, given *pb.CreateOrderRequest) (*pb.CreateOrderResponse, error) {
	who := callerOf(ctx)
	key, err := idempotencyKey(ctx, given.GetIdempotencyKey())
	if err != nil {
		return nil, err
	}
	if key == "" {
		return nil, refusal.Invalid("idempotency_key",
			"is required, in the Idempotency-Key header or this field: any text that you use for this order alone")
	}
	request, err := asCaller(who, given)
	if err != nil {
		return nil, err
	}
	digest, err := fingerprint(request)
	if err != nil {
		return nil, err
	}
	city, err := s.Store.City(ctx, request.GetCity())
	if err != nil {
		return nil, err
	}
	identity := order.Request{Caller: string(who.Role) + ":" + who.Subject, Key: key, Fingerprint: digest}
	placed, err := s.Store.PlaceOrder(ctx, city, identity, who.actor(), func() (order.Order, error) {
		return s.terms(ctx, city, request)
	})
	if err != nil {
		return nil, err
	}
	return &pb.CreateOrderResponse{Order: s.showOrder(ctx, placed)}, nil
}

// idempotencyKey returns the key in a field or a header, or "" if there is none.
func idempotencyKey(ctx context.Context, field string) (string, error) {
	keys := slices.Concat([]string{field},
		metadata.ValueFromIncomingContext(ctx, "idempotency-key"), metadata.ValueFromIncomingContext(ctx, RawIdempotencyKey))
	keys = slices.Compact(slices.DeleteFunc(keys, func(key string) bool { return key == "" }))
	switch {
	case len(keys) == 0:
		return "", nil
	case len(keys) > 1:
		return "", refusal.Invalid("idempotency_key", "is given twice, with different values")
	case len(keys[0]) > maxKeyBytes:
		return "", refusal.Invalid("idempotency_key", "has %d bytes; the limit is %d", len(keys[0]), maxKeyBytes)
	}
	return keys[0], nil
}

// asCaller returns the request with the caller's identity filled in, and no key.
func asCaller(who caller, given *pb.CreateOrderRequest) (*pb.CreateOrderRequest, error) {
	if who.Role == token.Merchant && given.GetCustomerId() != "" {
		return nil, refusal.New(refusal.PermissionDenied, "a merchant's order is on account, and cannot name a customer_id to pay it")
	}
	merchantID, merchantErr := who.own(token.Merchant, given.GetMerchantId())
	customerID, customerErr := who.own(token.Customer, given.GetCustomerId())
	request := proto.CloneOf(given)
	request.MerchantId, request.CustomerId, request.IdempotencyKey = merchantID, customerID, ""
	return request, cmp.Or(merchantErr, customerErr)
}

// fingerprint is stored with the order, so the same request must give the same
// one in every release.
func fingerprint(request *pb.CreateOrderRequest) (string, error) {
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(request)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:]), err
}

// terms returns the order that a request asks for, or refuses it.
func (s orderService) terms(ctx context.Context, city store.City, request *pb.CreateOrderRequest) (order.Order, error) {
	var merchant store.Merchant
	if request.GetMerchantId() != "" {
		var err error
		if merchant, err = s.Store.Merchant(ctx, city.ID, request.GetMerchantId()); err != nil && refusal.ReasonOf(err) != refusal.NotFound {
			return order.Order{}, err
		}
	}
	o, tripErr := s.priceTrip(city, cmp.Or(request.GetPickup(), merchantProto(merchant).GetPickup()), request.GetDropoff())
	o.Pickup.OnRecord = request.GetPickup() == nil
	o.Unconfirmed = merchant.ConfirmsOrders && callerOf(ctx).Role != token.Merchant
	o.MerchantID, o.CustomerID = request.GetMerchantId(), request.GetCustomerId()
	o.Reference, o.WeightGrams = request.GetReference(), int(request.GetWeightGrams())
	var valueErr, readyErr, promisedErr, windowErr error
	o.GoodsValue, valueErr = parseMoney("goods_value", request.GetGoodsValue())
	o.ReadyTime, readyErr = parseTime("ready_time", request.GetReadyTime())
	o.PromisedTime, promisedErr = parseTime("promised_time", request.GetPromisedTime())
	o.WindowStartTime, windowErr = parseTime("window_start_time", request.GetWindowStartTime())
	now := s.Store.Now()
	return o, cmp.Or(tripErr, valueErr, readyErr, promisedErr, windowErr, o.CheckWindow(city.Rules(o.Pickup.Point, now).Settings, now))
}

// priceTrip returns an order with only its stops, distance, price and pay.
func (s orderService) priceTrip(city store.City, pickup, dropoff *pb.Stop) (o order.Order, err error) {
	if o.Pickup, err = parseStop("pickup", pickup); err != nil {
		return o, err
	}
	if o.Dropoff, err = parseStop("dropoff", dropoff); err != nil {
		return o, err
	}
	rules := city.Rules(o.Pickup.Point, s.Store.Now())
	if o.DistanceMeters, err = order.MeasureTrip(o.Pickup.Point, o.Dropoff.Point, city.Center, rules.Settings); err != nil {
		return o, err
	}
	o.Price, o.CourierPay, err = rules.Prices(city.Currency)
	return o, cmp.Or(city.Zones.CheckOpen("pickup.point", o.Pickup.Point), city.Zones.CheckOpen("dropoff.point", o.Dropoff.Point), err)
}
