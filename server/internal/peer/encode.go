package peer

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/peer/peerpb"
)

func encodeNews(news News) *peerpb.News {
	encoded := &peerpb.News{
		Report:  encodeReport(news.Report),
		Changes: lists.Map(news.Changes, encodeChange),
		Digests: lists.Map(news.Digests, encodeDigest),
		Begun:   news.Begun,
	}
	for cityID, presences := range news.Presences {
		ofCity := &peerpb.CityPresences{City: cityID, Presences: lists.Map(presences, encodePresence)}
		encoded.Presences = append(encoded.Presences, ofCity)
	}
	return encoded
}

func encodeReport(r Report) *peerpb.Report {
	return &peerpb.Report{
		Id:            r.Member.ID,
		Version:       r.Member.Version,
		PeerAddress:   r.Member.PeerAddress,
		StartTime:     encodeTime(r.Member.StartTime),
		KeyPrint:      r.Member.KeyPrint,
		NoDatabase:    r.Member.NoDatabase,
		Isolated:      r.Member.Isolated,
		Streams:       int64(r.Streams),
		Epochs:        r.Epochs,
		HoldsFew:      r.Member.HoldsFew,
		Holds:         r.Holds,
		ClientAddress: r.Member.ClientAddress,
	}
}

func encodeChange(c Change) *peerpb.Change {
	return &peerpb.Change{
		City:       c.City,
		Couriers:   lists.Map(c.Couriers, encodeCourier),
		OrderIds:   c.OrderIDs,
		CourierIds: c.CourierIDs,
		Outgoing:   c.Outgoing,
		CityEdited: c.CityEdited,
		Uncertain:  c.Uncertain,
	}
}

func encodeCourier(c courier.Courier) *peerpb.Courier {
	return &peerpb.Courier{
		City:             c.City,
		Id:               c.ID,
		Version:          c.Version,
		Name:             c.Name,
		Phone:            c.Phone,
		Vehicle:          string(c.Vehicle),
		Rating:           c.Rating,
		RatingCount:      int64(c.RatingCount),
		LoadLimit:        int64(c.LoadLimit),
		ZoneIds:          c.ZoneIDs,
		Availability:     string(c.Availability),
		ShiftEnd:         encodeTime(c.ShiftEnd),
		CashMinor:        c.CashMinor,
		Suspended:        c.Suspended,
		SuspensionReason: c.SuspensionReason,
		Route:            lists.Map(c.Route, encodeStop),
		CreateTime:       encodeTime(c.CreateTime),
		Revocations:      lists.Map(c.Revocations, encodeRevocation),
		Subscriptions:    lists.Map(c.Devices.Subscriptions, encodeSubscription),
		DeviceTokenTime:  encodeTime(c.Devices.TokenTime),
		HasDeviceToken:   c.Devices.HasToken,
	}
}

func encodeSubscription(s courier.Subscription) *peerpb.Subscription {
	return &peerpb.Subscription{
		Endpoint:   s.Endpoint,
		PublicKey:  s.PublicKey,
		AuthSecret: s.AuthSecret,
		Language:   s.Language,
	}
}

func encodeStop(s courier.Stop) *peerpb.Stop {
	return &peerpb.Stop{
		OrderId:   s.OrderID,
		Kind:      string(s.Kind),
		Point:     encodePoint(s.Point),
		Ready:     encodeTime(s.Ready),
		Opens:     encodeTime(s.Opens),
		Promised:  encodeTime(s.Promised),
		Grams:     int64(s.Grams),
		CashMinor: s.CashMinor,
		Arrived:   encodeTime(s.Arrived),
		Planned:   encodeTime(s.Planned),
		Foretold:  s.Foretold,
	}
}

func encodeRevocation(r courier.Revocation) *peerpb.Revocation {
	return &peerpb.Revocation{Time: encodeTime(r.Time), ActorId: r.ActorID, Reason: r.Reason, Request: r.Request}
}

func encodeDigest(d city.Digest) *peerpb.Digest {
	return &peerpb.Digest{
		City:        d.City,
		Epoch:       d.Epoch,
		Pool:        d.Pool,
		Suggestions: mapValues(d.Suggestions, encodePoint),
		Forecasts:   mapValues(d.Forecasts, encodeForecast),
	}
}

func encodeForecast(f dispatch.Forecast) *peerpb.Forecast {
	return &peerpb.Forecast{Pickup: encodeTime(f.Pickup), Dropoff: encodeTime(f.Dropoff)}
}

func encodePresence(p fleet.Presence) *peerpb.Presence {
	encoded := &peerpb.Presence{
		CourierId:             p.CourierID,
		Lat:                   p.Fix.Point.Lat,
		Lng:                   p.Fix.Point.Lng,
		FixUnixNanos:          encodeNanos(p.Fix.Time),
		AheadNanos:            int64(p.Fix.Ahead),
		Heading:               p.Fix.Heading,
		HasHeading:            p.Fix.HasHeading,
		ErrorMeters:           p.Fix.ErrorMeters,
		HeardUnixNanos:        encodeNanos(p.Heard),
		OpenedUnixNanos:       encodeNanos(p.Opened),
		WatchedUntilUnixNanos: encodeNanos(p.WatchedUntil),
	}
	for reason, count := range p.Ignored {
		if encoded.Ignored == nil {
			encoded.Ignored = make(map[string]int64)
		}
		encoded.Ignored[string(reason)] = int64(count)
	}
	return encoded
}

func encodePoint(p geo.Point) *peerpb.Point { return &peerpb.Point{Lat: p.Lat, Lng: p.Lng} }

func encodeTime(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}

// encodeNanos sends a time before 1970 as none. A device's clock can say anything, and too old a time would overflow.
func encodeNanos(t time.Time) int64 {
	if t.Unix() <= 0 {
		return 0
	}
	return t.UnixNano()
}
