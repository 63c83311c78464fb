package api

import (
	"math"

	"google.golang.org/grpc/encoding"
	grpcproto "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// streamMessage receives a courier's messages, one after another. Nearly all are a single fix,
// which is read in place: the general decoder's eight allocations are a sixth of its whole cost.
type streamMessage struct {
	// other is nil if the message is fix.
	other *pb.ConnectRequest
	fixMessage
}

func (m *streamMessage) request() *pb.ConnectRequest {
	if m.other != nil {
		return m.other
	}
	return &pb.ConnectRequest{Message: &pb.ConnectRequest_Fix{Fix: &m.fix}}
}

// codec is protobuf's, and also fills a streamMessage.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(grpcproto.Name)} }

func (c codec) Unmarshal(data mem.BufferSlice, into any) error {
	m, isStream := into.(*streamMessage)
	if !isStream {
		return c.CodecV2.Unmarshal(data, into)
	}
	if m.other = nil; len(data) == 1 && m.readFix(data[0].ReadOnlyData()) {
		return nil
	}
	m.other = &pb.ConnectRequest{}
	return c.CodecV2.Unmarshal(data, m.other)
}

// readFix takes only the usual fields, once each and in order. All else is the general decoder's.
func (m *streamMessage) readFix(request wire) bool {
	fix, isFix := request.message(1)
	point, hasPoint := fix.message(1)
	if !isFix || !hasPoint || !point.double(1, &m.lat) || !point.double(2, &m.lng) {
		return false
	}
	m.point.Lat, m.point.Lng = &m.lat, &m.lng
	m.fix.Point, m.fix.Time, m.fix.HeadingDegrees, m.fix.AccuracyMeters = &m.point, nil, nil, 0
	taken, hasTime := fix.message(2)
	if hasTime {
		m.fix.Time, m.time.Seconds, m.time.Nanos = &m.time, int64(taken.varint(1)), int32(taken.varint(2))
	}
	if fix.double(3, &m.heading) {
		m.fix.HeadingDegrees = &m.heading
	}
	fix.double(4, &m.fix.AccuracyMeters)
	return len(request)+len(fix)+len(point)+len(taken) == 0
}

// wire is what remains of an encoded message. Its methods take the next field, if it is the one named.
type wire []byte

func (w *wire) begins(field protowire.Number, kind protowire.Type) bool {
	return len(*w) > 0 && uint64((*w)[0]) == protowire.EncodeTag(field, kind)
}

func (w *wire) skip(valueBytes int) bool {
	if valueBytes >= 0 {
		*w = (*w)[1+valueBytes:]
	}
	return valueBytes >= 0
}

func (w *wire) message(field protowire.Number) (wire, bool) {
	if !w.begins(field, protowire.BytesType) {
		return nil, false
	}
	inner, length := protowire.ConsumeBytes((*w)[1:])
	return inner, w.skip(length)
}

func (w *wire) double(field protowire.Number, into *float64) bool {
	if !w.begins(field, protowire.Fixed64Type) {
		return false
	}
	bits, length := protowire.ConsumeFixed64((*w)[1:])
	*into = math.Float64frombits(bits)
	return w.skip(length)
}

func (w *wire) varint(field protowire.Number) uint64 {
	if !w.begins(field, protowire.VarintType) {
		return 0
	}
	value, length := protowire.ConsumeVarint((*w)[1:])
	w.skip(length)
	return value
}
