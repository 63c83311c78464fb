package api

import (
	"context"
	"strings"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// CoordinateSystemHeader asks for an answer's points in another system than WGS-84.
const CoordinateSystemHeader = "coordinate-system"

var systems = map[pb.CoordinateSystem]geo.System{
	pb.CoordinateSystem_COORDINATE_SYSTEM_UNSPECIFIED: geo.WGS84,
	pb.CoordinateSystem_COORDINATE_SYSTEM_WGS84:       geo.WGS84,
	pb.CoordinateSystem_COORDINATE_SYSTEM_GCJ02:       geo.GCJ02,
	pb.CoordinateSystem_COORDINATE_SYSTEM_BD09:        geo.BD09,
}

// wantedSystem takes "GCJ02", "gcj-02" and the enum's full name alike.
func wantedSystem(ctx context.Context) (pb.CoordinateSystem, error) {
	values := metadata.ValueFromIncomingContext(ctx, CoordinateSystemHeader)
	if len(values) == 0 {
		return pb.CoordinateSystem_COORDINATE_SYSTEM_UNSPECIFIED, nil
	}
	name := strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(values[0], "-", "")), "COORDINATE_SYSTEM_")
	system := enumProto[pb.CoordinateSystem](name)
	if system != pb.CoordinateSystem_COORDINATE_SYSTEM_UNSPECIFIED {
		return system, nil
	}
	return 0, refusal.Invalid("Coordinate-System", "%.40q is not WGS84, GCJ02 or BD09", values[0])
}

// inSystem returns an answer with every point in the given system, and marked so.
func inSystem(answer any, system pb.CoordinateSystem) (any, error) {
	message, isProto := answer.(proto.Message)
	if !isProto || system == pb.CoordinateSystem_COORDINATE_SYSTEM_UNSPECIFIED {
		return answer, nil
	}
	// A stream may keep what it sent, to compare with the next.
	message = proto.Clone(message)
	return message, protorange.Range(message.ProtoReflect(), func(at protopath.Values) error {
		if inner, isMessage := at.Index(-1).Value.Interface().(protoreflect.Message); isMessage {
			if p, isPoint := inner.Interface().(*pb.Point); isPoint {
				moved := geo.Point{Lat: p.GetLat(), Lng: p.GetLng()}.In(systems[system])
				p.Lat, p.Lng, p.System = &moved.Lat, &moved.Lng, &system
			}
		}
		return nil
	})
}
