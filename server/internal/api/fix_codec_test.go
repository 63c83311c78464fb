package api

import (
	"math/rand/v2"
	"testing"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func TestAFixReadInPlaceIsWhatProtobufWouldRead(t *testing.T) {
	random, inPlace := rand.New(rand.NewPCG(1, 2)), 0
	maybe := func() *float64 {
		return []*float64{nil, new(0.0), new(random.NormFloat64()), new(39.9)}[random.IntN(4)]
	}
	// One message serves throughout, as on a stream, so that anything left over from the last would show.
	var got streamMessage
	for range 50_000 {
		fix := &pb.Fix{Point: &pb.Point{Lat: maybe(), Lng: maybe()}, HeadingDegrees: maybe(), AccuracyMeters: float64(random.IntN(2))}
		fix.Time = []*timestamppb.Timestamp{nil, {}, {Seconds: -random.Int64(), Nanos: -1}, timestamppb.Now()}[random.IntN(4)]
		if random.IntN(10) == 0 {
			fix.Point.System = pb.CoordinateSystem_COORDINATE_SYSTEM_GCJ02.Enum()
		}
		encoded, _ := proto.Marshal(&pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: fix}})
		switch at := random.IntN(len(encoded)); random.IntN(6) {
		case 0:
			encoded[at] = byte(random.IntN(256))
		case 1:
			encoded = encoded[:at]
		case 2:
			encoded = append(encoded, encoded...)
		}
		want := &pb.ConnectRequest{}
		wantErr, gotErr := proto.Unmarshal(encoded, want), newCodec().Unmarshal(mem.BufferSlice{mem.SliceBuffer(encoded)}, &got)
		read := got.other
		if read == nil {
			read, inPlace = &pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: &got.fix}}, inPlace+1
		}
		if (wantErr == nil) != (gotErr == nil) || wantErr == nil && !proto.Equal(read, want) {
			t.Fatalf("%x: got %v, %v; want %v, %v", encoded, read, gotErr, want, wantErr)
		}
	}
	if inPlace < 10_000 {
		t.Errorf("only %d were read in place", inPlace)
	}
}
