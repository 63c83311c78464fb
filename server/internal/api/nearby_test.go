package api

import (
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// BenchmarkNearbyAnswer reports how long nearbyList takes to encode 20 couriers, as a share of how
// long a message for each takes.
func BenchmarkNearbyAnswer(b *testing.B) {
	record := &courier.Courier{ID: "c-1", Name: "c-1", Vehicle: courier.Bicycle, CreateTime: time.Now()}
	found := dispatch.Courier{Courier: record, Fix: courier.Fix{Point: geo.Point{Lat: 1, Lng: 2}, Time: time.Now()}}
	encode := func(answer func() *pb.SearchNearbyCouriersResponse) time.Duration {
		started := time.Now()
		if _, err := proto.Marshal(answer()); err != nil {
			b.Fatal(err)
		}
		return time.Since(started)
	}
	asMessages := func() *pb.SearchNearbyCouriersResponse {
		response := &pb.SearchNearbyCouriersResponse{}
		for range defaultSearchLimit {
			shown := new(courierMessage).show(record)
			shown.Position = fixProto(found.Fix)
			response.Couriers = append(response.Couriers, &pb.NearbyCourier{Courier: shown, DistanceMeters: 9})
		}
		return response
	}
	asList := func() *pb.SearchNearbyCouriersResponse {
		list := newNearbyList(defaultSearchLimit, 0)
		for range defaultSearchLimit {
			if err := list.add(found, 9); err != nil {
				b.Fatal(err)
			}
		}
		return list.response()
	}
	var messages, list []time.Duration
	for b.Loop() {
		messages = append(messages, encode(asMessages))
		list = append(list, encode(asList))
	}
	b.ReportMetric(median(list)/median(messages), "list/messages")
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}
