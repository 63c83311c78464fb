package api

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomRequest(random *rand.Rand) *pb.ConnectRequest {
	number := func() *float64 {
		return oneOf(random, nil, new(0.0), new(math.NaN()), new(400.0), new(39.9), new(80*random.Float64()), new(-1.0))
	}
	system := oneOf(random, nil, nil, new(pb.CoordinateSystem_COORDINATE_SYSTEM_GCJ02), new(pb.CoordinateSystem(9)))
	anyPoint := &pb.Point{Lat: number(), Lng: number(), System: system}
	anyTime := &timestamppb.Timestamp{Seconds: random.Int64N(3e9), Nanos: 7}
	fix := &pb.Fix{
		Point:          oneOf(random, nil, anyPoint, &pb.Point{Lat: new(1.0), Lng: new(2.0)}),
		Time:           oneOf(random, nil, &timestamppb.Timestamp{}, anyTime),
		HeadingDegrees: number(),
		AccuracyMeters: oneOf(random, 0, 8, -1, math.NaN()),
	}
	return oneOf(random,
		&pb.ConnectRequest{},
		&pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: fix}},
		&pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: fix}},
		&pb.ConnectRequest{Message: &pb.ConnectRequest_Fixes{Fixes: &pb.FixBatch{Fixes: []*pb.Fix{fix}}}},
		&pb.ConnectRequest{Message: &pb.ConnectRequest_Command{Command: &pb.Command{Id: "c"}}},
	)
}

func TestTheQuickWayReadsAnyMessageAsTheUsualWayDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	describe := func(in *incoming, err error) string {
		return fmt.Sprint(in.command.GetId(), in.fixes, in.isBatch, in.invalid, err != nil)
	}
	quick, good := new(incoming), 0
	for range 20_000 {
		var encoded []byte
		// Protobuf merges messages that follow each other.
		for range oneOf(random, 1, 1, 2, 3) {
			encoded, _ = proto.MarshalOptions{}.MarshalAppend(encoded, randomRequest(random))
		}
		if random.IntN(10) == 0 {
			encoded = encoded[:random.IntN(len(encoded)+1)]
		}
		usual := new(incoming)
		if got, want := describe(quick, quick.decode(encoded)), describe(usual, usual.decodeAny(encoded)); got != want {
			t.Fatalf("%x was read as\n%s, and is\n%s", encoded, got, want)
		}
		if _, isGood := decodeGoodFix(encoded); isGood {
			good++
		}
	}
	if good < 1000 {
		t.Errorf("only %d took the quick way", good)
	}
}

// BenchmarkDecodingAFix reports the quick way's time as a share of the usual way's, and what each allocates.
func BenchmarkDecodingAFix(b *testing.B) {
	fix := &pb.Fix{Point: &pb.Point{Lat: new(1.0), Lng: new(2.0)}, Time: timestamppb.Now(), HeadingDegrees: new(9.0)}
	encoded, _ := proto.Marshal(&pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: fix}})
	message := new(incoming)
	quick, usual := func() { _ = message.decode(encoded) }, func() { _ = message.decodeAny(encoded) }
	b.ReportMetric(timeRatio(b, quick, usual), "quick/usual")
	b.ReportMetric(testing.AllocsPerRun(100, quick), "quick-allocs")
	b.ReportMetric(testing.AllocsPerRun(100, usual), "usual-allocs")
}

// timeRatio runs two ways in turn, and returns the median time of the first over that of the second.
func timeRatio(b *testing.B, first, second func()) float64 {
	hundredTimes := func(way func()) time.Duration {
		started := time.Now()
		for range 100 {
			way()
		}
		return time.Since(started)
	}
	var firsts, seconds []time.Duration
	for b.Loop() {
		firsts = append(firsts, hundredTimes(first))
		seconds = append(seconds, hundredTimes(second))
	}
	return median(firsts) / median(seconds)
}
