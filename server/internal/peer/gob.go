package peer

import (
	"bytes"
	"context"
	"encoding/gob"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/fleet"
)

// The first release speaks only gob, and this file lets its nodes and ours follow each other
// during a rolling upgrade. It can go, with its test and its two uses in this package, once
// upgrading a running cluster straight from that release is no longer supported.
//
// The types below are frozen copies of what that release sends. gob matches fields
// by name, so never rename one. A field added since is zero in what that release says.

const gobService = "courierd.peer.v1.PeerService"

// The call takes a gobGreeting, and streams the chunks of one gob stream of gobNews.
var gobStream = grpc.StreamDesc{StreamName: "Follow", ServerStreams: true}

type gobGreeting struct{ From, To string }

type gobNews struct {
	Report    gobReport
	Changes   []gobChange
	Digests   []gobDigest
	Presences map[string][]gobPresence
}

type gobReport struct {
	Member  gobMember
	Streams int
	Epochs  map[string]int64
}

type gobMember struct {
	ID, Version, PeerAddress string
	StartTime                time.Time
	KeyPrint                 string
	NoDatabase, Isolated     bool
}

type gobChange struct {
	City                 string
	Couriers             []gobCourier
	OrderIDs, CourierIDs []string
	Outgoing             bool
	// Reread is true if the city's record has changed, or the commit is uncertain.
	Reread bool
}

type gobCourier struct {
	City, ID               string
	Version                int64
	Name, Phone, Vehicle   string
	Rating                 float64
	RatingCount, LoadLimit int
	ZoneIDs                []string
	Availability           string
	ShiftEnd               time.Time
	Suspended              bool
	SuspensionReason       string
	Route                  []gobStop
	CreateTime             time.Time
	Revocations            []gobRevocation
}

type gobStop struct {
	OrderID, Kind          string
	Point                  gobPoint
	Ready, Opens, Promised time.Time
	Grams                  int
}

type gobRevocation struct {
	Time                     time.Time
	ActorID, Reason, Request string
}

type gobPoint struct{ Lat, Lng float64 }

type gobDigest struct {
	City        string
	Epoch       int64
	Pool        map[string]int64
	Suggestions map[string]gobPoint
	Forecasts   map[string]gobForecast
}

type gobForecast struct{ Pickup, Dropoff time.Time }

type gobPresence struct {
	CourierID     string
	Fix           gobFix
	Heard, Opened time.Time
	Ignored       map[refusal.Reason]int
}

type gobFix struct {
	Point       gobPoint
	Time        time.Time
	Ahead       time.Duration
	Heading     float64
	HasHeading  bool
	ErrorMeters float64
}

func (m *Mesh) registerGob(server *grpc.Server) {
	stream := gobStream
	stream.Handler = func(_ any, stream grpc.ServerStream) error { return m.serveGob(stream) }
	server.RegisterService(&grpc.ServiceDesc{ServiceName: gobService, Streams: []grpc.StreamDesc{stream}}, nil)
}

func (m *Mesh) serveGob(stream grpc.ServerStream) error {
	var request wrapperspb.BytesValue
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	var hello gobGreeting
	if err := gob.NewDecoder(bytes.NewReader(request.GetValue())).Decode(&hello); err != nil {
		return err
	}
	var chunk bytes.Buffer
	encoder := gob.NewEncoder(&chunk)
	return m.serve(stream.Context(), hello.From, hello.To, func(news News) error {
		chunk.Reset()
		if err := encoder.Encode(gobNewsOf(news)); err != nil {
			return err
		}
		return stream.SendMsg(wrapperspb.Bytes(chunk.Bytes()))
	})
}

func followInGob(ctx context.Context, conn *grpc.ClientConn, followerID, followedID string) (receiver, error) {
	stream, err := conn.NewStream(ctx, &gobStream, "/"+gobService+"/"+gobStream.StreamName)
	if err != nil {
		return nil, err
	}
	var hello bytes.Buffer
	if err := gob.NewEncoder(&hello).Encode(gobGreeting{From: followerID, To: followedID}); err != nil {
		return nil, err
	}
	if err := stream.SendMsg(wrapperspb.Bytes(hello.Bytes())); err != nil {
		return nil, err
	}
	var chunks bytes.Buffer
	decoder := gob.NewDecoder(&chunks)
	return func() (News, error) {
		var chunk wrapperspb.BytesValue
		if err := stream.RecvMsg(&chunk); err != nil {
			return News{}, err
		}
		chunks.Write(chunk.GetValue())
		var message gobNews
		err := decoder.Decode(&message)
		return message.news(), err
	}, nil
}

func gobNewsOf(n News) gobNews {
	presencesOf := func(all []fleet.Presence) []gobPresence { return lists.Map(all, gobPresenceOf) }
	return gobNews{
		Report:    gobReport{Member: gobMemberOf(n.Report.Member), Streams: n.Report.Streams, Epochs: n.Report.Epochs},
		Changes:   lists.Map(n.Changes, gobChangeOf),
		Digests:   lists.Map(n.Digests, gobDigestOf),
		Presences: mapValues(n.Presences, presencesOf),
	}
}

func (n gobNews) news() News {
	presences := func(all []gobPresence) []fleet.Presence { return lists.Map(all, gobPresence.presence) }
	return News{
		Report:    Report{Member: n.Report.Member.member(), Streams: n.Report.Streams, Epochs: n.Report.Epochs},
		Changes:   lists.Map(n.Changes, gobChange.change),
		Digests:   lists.Map(n.Digests, gobDigest.digest),
		Presences: mapValues(n.Presences, presences),
	}
}

func gobMemberOf(m Member) gobMember {
	return gobMember{
		ID:          m.ID,
		Version:     m.Version,
		PeerAddress: m.PeerAddress,
		StartTime:   m.StartTime,
		KeyPrint:    m.KeyPrint,
		NoDatabase:  m.NoDatabase,
		Isolated:    m.Isolated,
	}
}

func (m gobMember) member() Member {
	return Member{
		ID:          m.ID,
		Version:     m.Version,
		PeerAddress: m.PeerAddress,
		StartTime:   m.StartTime,
		KeyPrint:    m.KeyPrint,
		NoDatabase:  m.NoDatabase,
		Isolated:    m.Isolated,
	}
}

func gobChangeOf(c Change) gobChange {
	return gobChange{
		City:       c.City,
		Couriers:   lists.Map(c.Couriers, gobCourierOf),
		OrderIDs:   c.OrderIDs,
		CourierIDs: c.CourierIDs,
		Outgoing:   c.Outgoing,
		Reread:     c.CityEdited || c.Uncertain,
	}
}

func (c gobChange) change() Change {
	return Change{
		City:       c.City,
		Couriers:   lists.Map(c.Couriers, gobCourier.courier),
		OrderIDs:   c.OrderIDs,
		CourierIDs: c.CourierIDs,
		Outgoing:   c.Outgoing,
		CityEdited: c.Reread,
		Uncertain:  c.Reread,
	}
}

func gobCourierOf(c courier.Courier) gobCourier {
	revocationOf := func(r courier.Revocation) gobRevocation { return gobRevocation(r) }
	return gobCourier{
		City:             c.City,
		ID:               c.ID,
		Version:          c.Version,
		Name:             c.Name,
		Phone:            c.Phone,
		Vehicle:          string(c.Vehicle),
		Rating:           c.Rating,
		RatingCount:      c.RatingCount,
		LoadLimit:        c.LoadLimit,
		ZoneIDs:          c.ZoneIDs,
		Availability:     string(c.Availability),
		ShiftEnd:         c.ShiftEnd,
		Suspended:        c.Suspended,
		SuspensionReason: c.SuspensionReason,
		Route:            lists.Map(c.Route, gobStopOf),
		CreateTime:       c.CreateTime,
		Revocations:      lists.Map(c.Revocations, revocationOf),
	}
}

func (c gobCourier) courier() courier.Courier {
	revocation := func(r gobRevocation) courier.Revocation { return courier.Revocation(r) }
	return courier.Courier{
		City:             c.City,
		ID:               c.ID,
		Version:          c.Version,
		Name:             c.Name,
		Phone:            c.Phone,
		Vehicle:          courier.Vehicle(c.Vehicle),
		Rating:           c.Rating,
		RatingCount:      c.RatingCount,
		LoadLimit:        c.LoadLimit,
		ZoneIDs:          c.ZoneIDs,
		Availability:     courier.Availability(c.Availability),
		ShiftEnd:         c.ShiftEnd,
		Suspended:        c.Suspended,
		SuspensionReason: c.SuspensionReason,
		Route:            lists.Map(c.Route, gobStop.stop),
		CreateTime:       c.CreateTime,
		Revocations:      lists.Map(c.Revocations, revocation),
	}
}

func gobStopOf(s courier.Stop) gobStop {
	return gobStop{
		OrderID:  s.OrderID,
		Kind:     string(s.Kind),
		Point:    gobPoint(s.Point),
		Ready:    s.Ready,
		Opens:    s.Opens,
		Promised: s.Promised,
		Grams:    s.Grams,
	}
}

func (s gobStop) stop() courier.Stop {
	return courier.Stop{
		OrderID:  s.OrderID,
		Kind:     courier.StopKind(s.Kind),
		Point:    geo.Point(s.Point),
		Ready:    s.Ready,
		Opens:    s.Opens,
		Promised: s.Promised,
		Grams:    s.Grams,
	}
}

func gobDigestOf(d city.Digest) gobDigest {
	return gobDigest{
		City:        d.City,
		Epoch:       d.Epoch,
		Pool:        d.Pool,
		Suggestions: mapValues(d.Suggestions, func(p geo.Point) gobPoint { return gobPoint(p) }),
		Forecasts:   mapValues(d.Forecasts, func(f dispatch.Forecast) gobForecast { return gobForecast(f) }),
	}
}

func (d gobDigest) digest() city.Digest {
	return city.Digest{
		City:        d.City,
		Epoch:       d.Epoch,
		Pool:        d.Pool,
		Suggestions: mapValues(d.Suggestions, func(p gobPoint) geo.Point { return geo.Point(p) }),
		Forecasts:   mapValues(d.Forecasts, func(f gobForecast) dispatch.Forecast { return dispatch.Forecast(f) }),
	}
}

func gobPresenceOf(p fleet.Presence) gobPresence {
	fix := gobFix{
		Point:       gobPoint(p.Fix.Point),
		Time:        p.Fix.Time,
		Ahead:       p.Fix.Ahead,
		Heading:     p.Fix.Heading,
		HasHeading:  p.Fix.HasHeading,
		ErrorMeters: p.Fix.ErrorMeters,
	}
	return gobPresence{CourierID: p.CourierID, Fix: fix, Heard: p.Heard, Opened: p.Opened, Ignored: p.Ignored}
}

func (p gobPresence) presence() fleet.Presence {
	fix := courier.Fix{
		Point:       geo.Point(p.Fix.Point),
		Time:        p.Fix.Time,
		Ahead:       p.Fix.Ahead,
		Heading:     p.Fix.Heading,
		HasHeading:  p.Fix.HasHeading,
		ErrorMeters: p.Fix.ErrorMeters,
	}
	return fleet.Presence{CourierID: p.CourierID, Fix: fix, Heard: p.Heard, Opened: p.Opened, Ignored: p.Ignored}
}
