package api

import (
	"math"
	"sync"

	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/work"
)

// codec is gRPC's own, except that a courier's message decodes itself.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(grpcproto.Name)} }

func (c codec) Unmarshal(data mem.BufferSlice, into any) error {
	switch message := into.(type) {
	case *incoming:
		whole := data.MaterializeToBuffer(mem.DefaultBufferPool())
		defer whole.Free()
		return message.decode(whole.ReadOnlyData())
	case *opaque:
		// A relay needs little stack.
	default:
		// This is the first code of ours that a call runs.
		growStack()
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

const requestFix protowire.Number = 1

// fixForm is a request for a fix with all its parts in place, so that decoding into it allocates nothing.
// A collection must scan every stream's stacks, and without this most of the garbage would be fixes.
type fixForm struct {
	request pb.ConnectRequest
	choice  pb.ConnectRequest_Fix
	parts   fixMessage
}

var fixForms = sync.Pool{New: func() any { return new(fixForm) }}

// decodeGoodFix reads what nearly every message is. BenchmarkDecodingAFix shows what it saves.
func decodeGoodFix(encoded []byte) (_ work.Reading, isGood bool) {
	if field, _, _ := protowire.ConsumeTag(encoded); field != requestFix {
		return work.Reading{}, false
	}
	form, _ := fixForms.Get().(*fixForm)
	defer fixForms.Put(form)
	form.clear()
	if (proto.UnmarshalOptions{Merge: true}).Unmarshal(encoded, &form.request) != nil {
		return work.Reading{}, false
	}
	fix, err := parseFix(form.request.GetFix())
	return work.Reading{Fix: fix}, err == nil
}

// clear leaves values that parseFix takes for missing ones.
func (f *fixForm) clear() {
	*f = fixForm{}
	parts := &f.parts
	parts.lat, parts.lng, parts.heading = math.NaN(), math.NaN(), math.NaN()
	parts.point.Lat, parts.point.Lng = &parts.lat, &parts.lng
	parts.fix.Point, parts.fix.Time, parts.fix.HeadingDegrees = &parts.point, &parts.time, &parts.heading
	f.choice.Fix = &parts.fix
	f.request.Message = &f.choice
}
