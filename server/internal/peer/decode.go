package peer

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/peer/peerpb"
)

func decodeNews(encoded *peerpb.News) News {
	news := News{
		Report:    decodeReport(encoded.GetReport()),
		Changes:   lists.Map(encoded.GetChanges(), decodeChange),
		Digests:   lists.Map(encoded.GetDigests(), decodeDigest),
		Presences: make(map[string][]fleet.Presence),
		Begun:     encoded.GetBegun(),
	}
	for _, ofCity := range encoded.GetPresences() {
		news.Presences[ofCity.GetCity()] = lists.Map(ofCity.GetPresences(), decodePresence)
	}
	return news
}

func decodeReport(r *peerpb.Report) Report {
	member := Member{
		ID:            r.GetId(),
		Version:       r.GetVersion(),
		PeerAddress:   r.GetPeerAddress(),
		StartTime:     decodeTime(r.GetStartTime()),
		KeyPrint:      r.GetKeyPrint(),
		NoDatabase:    r.GetNoDatabase(),
		Isolated:      r.GetIsolated(),
		HoldsFew:      r.GetHoldsFew(),
		ClientAddress: r.GetClientAddress(),
	}
	return Report{Member: member, Streams: int(r.GetStreams()), Epochs: r.GetEpochs(), Holds: r.GetHolds()}
}

func decodeChange(c *peerpb.Change) Change {
	return Change{
		City:       c.GetCity(),
		Couriers:   lists.Map(c.GetCouriers(), decodeCourier),
		OrderIDs:   c.GetOrderIds(),
		CourierIDs: c.GetCourierIds(),
		Outgoing:   c.GetOutgoing(),
		CityEdited: c.GetCityEdited(),
		Uncertain:  c.GetUncertain(),
	}
}

func decodeCourier(c *peerpb.Courier) courier.Courier {
	return courier.Courier{
		City:             c.GetCity(),
		ID:               c.GetId(),
		Version:          c.GetVersion(),
		Name:             c.GetName(),
		Phone:            c.GetPhone(),
		Vehicle:          courier.Vehicle(c.GetVehicle()),
		Rating:           c.GetRating(),
		RatingCount:      int(c.GetRatingCount()),
		LoadLimit:        int(c.GetLoadLimit()),
		ZoneIDs:          c.GetZoneIds(),
		Availability:     courier.Availability(c.GetAvailability()),
		ShiftEnd:         decodeTime(c.GetShiftEnd()),
		CashMinor:        c.GetCashMinor(),
		Suspended:        c.GetSuspended(),
		SuspensionReason: c.GetSuspensionReason(),
		Route:            lists.Map(c.GetRoute(), decodeStop),
		CreateTime:       decodeTime(c.GetCreateTime()),
		Revocations:      lists.Map(c.GetRevocations(), decodeRevocation),
		Devices: courier.Devices{
			Subscriptions: lists.Map(c.GetSubscriptions(), decodeSubscription),
			TokenTime:     decodeTime(c.GetDeviceTokenTime()),
			HasToken:      c.GetHasDeviceToken(),
		},
	}
}

func decodeSubscription(s *peerpb.Subscription) courier.Subscription {
	return courier.Subscription{
		Endpoint:   s.GetEndpoint(),
		PublicKey:  s.GetPublicKey(),
		AuthSecret: s.GetAuthSecret(),
		Language:   s.GetLanguage(),
	}
}

func decodeStop(s *peerpb.Stop) courier.Stop {
	return courier.Stop{
		OrderID:   s.GetOrderId(),
		Kind:      courier.StopKind(s.GetKind()),
		Point:     decodePoint(s.GetPoint()),
		Ready:     decodeTime(s.GetReady()),
		Opens:     decodeTime(s.GetOpens()),
		Promised:  decodeTime(s.GetPromised()),
		Grams:     int(s.GetGrams()),
		CashMinor: s.GetCashMinor(),
		Arrived:   decodeTime(s.GetArrived()),
		Planned:   decodeTime(s.GetPlanned()),
		Foretold:  s.GetForetold(),
	}
}

func decodeRevocation(r *peerpb.Revocation) courier.Revocation {
	return courier.Revocation{
		Time:    decodeTime(r.GetTime()),
		ActorID: r.GetActorId(),
		Reason:  r.GetReason(),
		Request: r.GetRequest(),
	}
}

func decodeDigest(d *peerpb.Digest) city.Digest {
	return city.Digest{
		City:        d.GetCity(),
		Epoch:       d.GetEpoch(),
		Pool:        d.GetPool(),
		Suggestions: mapValues(d.GetSuggestions(), decodePoint),
		Forecasts:   mapValues(d.GetForecasts(), decodeForecast),
	}
}

func decodeForecast(f *peerpb.Forecast) dispatch.Forecast {
	return dispatch.Forecast{Pickup: decodeTime(f.GetPickup()), Dropoff: decodeTime(f.GetDropoff())}
}

func decodePresence(p *peerpb.Presence) fleet.Presence {
	presence := fleet.Presence{
		CourierID: p.GetCourierId(),
		Fix: courier.Fix{
			Point:       geo.Point{Lat: p.GetLat(), Lng: p.GetLng()},
			Time:        decodeNanos(p.GetFixUnixNanos()),
			Ahead:       time.Duration(p.GetAheadNanos()),
			Heading:     p.GetHeading(),
			HasHeading:  p.GetHasHeading(),
			ErrorMeters: p.GetErrorMeters(),
		},
		Heard:        decodeNanos(p.GetHeardUnixNanos()),
		Opened:       decodeNanos(p.GetOpenedUnixNanos()),
		WatchedUntil: decodeNanos(p.GetWatchedUntilUnixNanos()),
	}
	for reason, count := range p.GetIgnored() {
		if presence.Ignored == nil {
			presence.Ignored = make(map[refusal.Reason]int)
		}
		presence.Ignored[refusal.Reason(reason)] = int(count)
	}
	return presence
}

func decodePoint(p *peerpb.Point) geo.Point { return geo.Point{Lat: p.GetLat(), Lng: p.GetLng()} }

func decodeTime(t *timestamppb.Timestamp) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.AsTime()
}

func decodeNanos(nanos int64) time.Time {
	if nanos == 0 {
		return time.Time{}
	}
	return time.Unix(0, nanos).UTC()
}
