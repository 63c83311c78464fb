package api

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of the fields that are written and read as bytes, as in the .proto files.
const (
	requestFix protowire.Number = 1

	responseCouriers protowire.Number = 1

	nearbyCourier  protowire.Number = 1
	nearbyDistance protowire.Number = 2

	courierPosition  protowire.Number = 10
	courierConnected protowire.Number = 11

	fixPoint    protowire.Number = 1
	fixTime     protowire.Number = 2
	fixHeading  protowire.Number = 3
	fixAccuracy protowire.Number = 4

	pointLat    protowire.Number = 1
	pointLng    protowire.Number = 2
	pointSystem protowire.Number = 3

	timeSeconds protowire.Number = 1
	timeNanos   protowire.Number = 2
)

// wire is an encoded message. These three methods append a field to it.
type wire []byte

func (w wire) message(field protowire.Number, value wire) wire {
	return protowire.AppendBytes(protowire.AppendTag(w, field, protowire.BytesType), value)
}

func (w wire) double(field protowire.Number, value float64) wire {
	return protowire.AppendFixed64(protowire.AppendTag(w, field, protowire.Fixed64Type), math.Float64bits(value))
}

// integer leaves out a zero.
func (w wire) integer(field protowire.Number, value int64) wire {
	if value == 0 {
		return w
	}
	return protowire.AppendVarint(protowire.AppendTag(w, field, protowire.VarintType), uint64(value))
}

// Each of the take methods removes the first field, if that is whole and is the one wanted.

func (w *wire) takeMessage(field protowire.Number) wire {
	value, _ := take(w, field, protowire.BytesType, protowire.ConsumeBytes)
	return value
}

func (w *wire) takeDouble(field protowire.Number) (value float64, found bool) {
	bits, found := take(w, field, protowire.Fixed64Type, protowire.ConsumeFixed64)
	return math.Float64frombits(bits), found
}

func (w *wire) takeInteger(field protowire.Number) int64 {
	value, _ := take(w, field, protowire.VarintType, protowire.ConsumeVarint)
	return int64(value)
}

func take[Value any](
	w *wire, field protowire.Number, kind protowire.Type, consume func([]byte) (Value, int),
) (value Value, found bool) {
	firstField, firstKind, tagLength := protowire.ConsumeTag(*w)
	if firstField != field || firstKind != kind {
		return value, false
	}
	value, length := consume((*w)[tagLength:])
	if length < 0 {
		return value, false
	}
	*w = (*w)[tagLength+length:]
	return value, true
}
