package api

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// RawIdempotencyKey is the metadata in which the gateway passes the header on.
// Plain metadata could not hold a key that is not ASCII.
const RawIdempotencyKey = "idempotency-key-bin"

const maxKeyBytes = 255

// idempotencyKey returns the key in a field or a header, or "" if there is none.
func idempotencyKey(ctx context.Context, field string) (string, error) {
	keys := slices.Concat(
		[]string{field},
		metadata.ValueFromIncomingContext(ctx, "idempotency-key"),
		metadata.ValueFromIncomingContext(ctx, RawIdempotencyKey),
	)
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "" })
	keys = slices.Compact(keys)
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

func requiredKey(ctx context.Context, field string) (string, error) {
	key, err := idempotencyKey(ctx, field)
	if err == nil && key == "" {
		return "", refusal.Invalid("idempotency_key",
			"is required, in the Idempotency-Key header or this field: any text that you use for this request alone")
	}
	return key, err
}

// fingerprint tells a repeat from another order under the same key. It is stored with the order,
// so the same request must give the same one in every release.
func fingerprint(request *pb.CreateOrderRequest) (string, error) {
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(request)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:]), err
}
