package api

import (
	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/work"
)

// codec is gRPC's own, except that a courier's message decodes itself.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(grpcproto.Name)} }

func (c codec) Unmarshal(data mem.BufferSlice, into any) error {
	if message, isCouriers := into.(*incoming); isCouriers {
		whole := data.MaterializeToBuffer(mem.DefaultBufferPool())
		defer whole.Free()
		return message.decode(whole.ReadOnlyData())
	}
	return c.CodecV2.Unmarshal(data, into)
}

// incoming is a ConnectRequest that has been read: a command, some fixes, or why it is neither.
type incoming struct {
	command *pb.Command
	fixes   []work.Reading
	isBatch bool
	invalid error
	// lone is the room for a fix that comes alone.
	lone [1]work.Reading
}

func (in *incoming) decode(encoded []byte) error {
	*in = incoming{}
	if reading, isGood := decodeGoodFix(encoded); isGood {
		in.setLone(reading)
		return nil
	}
	return in.decodeAny(encoded)
}

func (in *incoming) decodeAny(encoded []byte) error {
	request := new(pb.ConnectRequest)
	if err := proto.Unmarshal(encoded, request); err != nil {
		return err
	}
	switch message := request.GetMessage().(type) {
	case *pb.ConnectRequest_Command:
		in.command = message.Command
	case *pb.ConnectRequest_Fix:
		in.setLone(readingOf("fix", message.Fix))
	case *pb.ConnectRequest_Fixes:
		in.fixes, in.invalid = readingsOf(message.Fixes.GetFixes())
		in.isBatch = true
	default:
		in.invalid = refusal.Invalid("message", "needs one of fix, fixes and command")
	}
	return nil
}

func (in *incoming) setLone(reading work.Reading) {
	in.lone[0] = reading
	in.fixes = in.lone[:]
}

// decodeGoodFix reads what nearly every message is: one valid fix, with its fields in their usual order.
// It allocates nothing, since a collection must scan every stream's stacks. BenchmarkDecodingAFix shows what it saves.
func decodeGoodFix(request wire) (_ work.Reading, isGood bool) {
	fix := request.takeMessage(requestFix)
	point := fix.takeMessage(fixPoint)
	taken := fix.takeMessage(fixTime)
	heading, hasHeading := fix.takeDouble(fixHeading)
	accuracy, _ := fix.takeDouble(fixAccuracy)
	lat, hasLat := point.takeDouble(pointLat)
	lng, hasLng := point.takeDouble(pointLng)
	system := pb.CoordinateSystem(point.takeInteger(pointSystem))
	seconds := taken.takeInteger(timeSeconds)
	nanos := taken.takeInteger(timeNanos)
	if unread := len(request) + len(fix) + len(point) + len(taken); unread > 0 || !hasLat || !hasLng {
		return work.Reading{}, false
	}
	given := pb.Fix{
		Point:          &pb.Point{Lat: &lat, Lng: &lng, System: &system},
		Time:           &timestamppb.Timestamp{Seconds: seconds, Nanos: int32(nanos)},
		AccuracyMeters: accuracy,
	}
	if hasHeading {
		given.HeadingDegrees = &heading
	}
	parsed, err := parseFix(&given)
	return work.Reading{Fix: parsed}, err == nil
}
