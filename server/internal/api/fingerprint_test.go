package api

import (
	"crypto/sha256"
	"encoding/hex"
	"testing"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// Fingerprints are stored. If a new protobuf library encoded a request differently,
// a repeat sent across the upgrade would be refused as another order.
func TestFingerprintIsOfTheFieldsInNumberOrder(t *testing.T) {
	got, err := fingerprint(&pb.CreateOrderRequest{
		WeightGrams: 5,
		Reference:   "r",
		City:        "c",
		Pickup:      &pb.Stop{Note: "n", Point: &pb.Point{Lng: new(0.0), Lat: new(2.0)}},
	})
	want := sha256.Sum256([]byte("\x0a\x01c" + "\x12\x17" + "\x0a\x12" +
		"\x09\x00\x00\x00\x00\x00\x00\x00\x40" + "\x11\x00\x00\x00\x00\x00\x00\x00\x00" +
		"\x22\x01n" + "\x3a\x01r" + "\x40\x05"))
	if err != nil || got != hex.EncodeToString(want[:]) {
		t.Errorf("got %s, %v", got, err)
	}
}
