package api

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/fleet"
)

func randomFinds(random *rand.Rand, count, longestName int) (finds []fleet.Found) {
	for range count {
		record := &courier.Courier{
			ID:         "c-1",
			Name:       strings.Repeat("名", random.IntN(longestName)),
			Vehicle:    courier.Bicycle,
			CreateTime: time.Unix(1e9, 0),
		}
		fix := courier.Fix{
			Point:       geo.Point{Lat: oneOf(random, 0, 39.9, -33), Lng: oneOf(random, 0, 116.4)},
			Time:        time.Unix(random.Int64N(3e9), oneOf(random, 0, random.Int64N(1e9))),
			Heading:     oneOf(random, 0, 90.5),
			HasHeading:  oneOf(random, true, false),
			ErrorMeters: oneOf(random, 0, 8.0),
		}
		finds = append(finds, fleet.Found{
			Record:    record,
			Encoded:   EncodeCourier(record),
			Fix:       fix,
			Connected: oneOf(random, true, false),
			Meters:    oneOf(random, 0, 3000*random.Float64()),
		})
	}
	return finds
}

func asMessages(finds []fleet.Found) *pb.SearchNearbyCouriersResponse {
	response := &pb.SearchNearbyCouriersResponse{}
	for _, found := range finds {
		shown := courierRecordProto(found.Record)
		shown.Position, shown.Connected = fixProto(found.Fix), found.Connected
		response.Couriers = append(response.Couriers, &pb.NearbyCourier{Courier: shown, DistanceMeters: found.Meters})
	}
	return response
}

func asList(finds []fleet.Found, system pb.CoordinateSystem) *pb.SearchNearbyCouriersResponse {
	list := newNearbyList(len(finds), system)
	for _, found := range finds {
		list.add(found)
	}
	return list.response()
}

func TestANearbyListIsWhatProtobufWouldSend(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		finds, system := randomFinds(random, random.IntN(5), 150), pb.CoordinateSystem(random.IntN(len(systems)))
		sent, _ := proto.Marshal(asList(finds, system))
		got := &pb.SearchNearbyCouriersResponse{}
		err := proto.Unmarshal(sent, got)
		moved, _ := inSystem(asMessages(finds), system)
		if want, _ := moved.(proto.Message); err != nil || !proto.Equal(got, want) {
			t.Fatalf("got %v and %v\nwant %v", err, got, want)
		}
	}
}

// BenchmarkNearbyAnswer reports how long nearbyList takes to encode 20 couriers, as a share of how
// long a message for each takes.
func BenchmarkNearbyAnswer(b *testing.B) {
	finds := randomFinds(rand.New(rand.NewPCG(1, 1)), defaultSearchLimit, 5)
	list := func() { _, _ = proto.Marshal(asList(finds, 0)) }
	messages := func() { _, _ = proto.Marshal(asMessages(finds)) }
	b.ReportMetric(timeRatio(b, list, messages), "list/messages")
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}
