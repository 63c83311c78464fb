package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// RawIdempotencyKey is the metadata in which the gateway passes the header on.
// Plain metadata could not hold a key that is not ASCII.
const RawIdempotencyKey = "idempotency-key-bin"

const maxKeyBytes = 255

func (s orderService) CreateOrder(ctx context.Context, given *pb.CreateOrderRequest) (*pb.CreateOrderResponse, error) {
	who := callerOf(ctx)
	key, err := requiredKey(ctx, given.GetIdempotencyKey())
	if err != nil {
		return nil, err
	}
	request, err := asCaller(who, given)
	if err != nil {
		return nil, err
	}
	digest, err := fingerprint(request)
	if err != nil {
		return nil, err
	}
	city, err := s.Store.Shard(request.GetCity()).KnownCity(ctx)
	if err != nil {
		return nil, err
	}
	identity := order.Request{Caller: string(who.Role) + ":" + who.Subject, Key: key, Fingerprint: digest, Origin: originOf(ctx)}
	placed, err := s.Store.Shard(city.ID).PlaceOrder(ctx, identity, who.actor(), func(current record) (order.Order, error) {
		return s.terms(ctx, current, request, s.Store.Now())
	})
	if err != nil {
		return nil, err
	}
	return &pb.CreateOrderResponse{Order: s.showOrder(ctx, placed)}, nil
}

func requiredKey(ctx context.Context, field string) (string, error) {
	key, err := idempotencyKey(ctx, field)
	if err == nil && key == "" {
		err = refusal.Invalid("idempotency_key", "is required, in the Idempotency-Key header or this field: any text that you use for this request alone")
	}
	return key, err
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
	if who.Role == access.Merchant && given.GetCustomerId() != "" {
		return nil, refusal.New(refusal.PermissionDenied, "a merchant's order is on account, and cannot name a customer_id to pay it")
	}
	merchantID, merchantErr := who.own(access.Merchant, given.GetMerchantId())
	customerID, customerErr := who.own(access.Customer, given.GetCustomerId())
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

type record = city.City
