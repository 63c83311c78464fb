package api

import (
	"cmp"
	"errors"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

func parsePoint(field string, p *pb.Point) (geo.Point, error) {
	switch {
	case p == nil:
		return geo.Point{}, refusal.Invalid(field, `is required, as {"lat": 39.9, "lng": 116.4}`)
	case p.Lat == nil:
		return geo.Point{}, refusal.Invalid(field+".lat", "is required")
	case p.Lng == nil:
		return geo.Point{}, refusal.Invalid(field+".lng", "is required")
	}
	system, known := systems[p.GetSystem()]
	if !known {
		return geo.Point{}, refusal.Invalid(field+".system", "%d is not one of its values", p.GetSystem())
	}
	point := geo.Point{Lat: p.GetLat(), Lng: p.GetLng()}
	return point.From(system), order.CheckPoint(field, point)
}

func pointProto(p geo.Point) *pb.Point { return &pb.Point{Lat: &p.Lat, Lng: &p.Lng} }

func parseStop(field string, s *pb.Stop) (order.Stop, error) {
	point, err := parsePoint(field+".point", s.GetPoint())
	return order.Stop{
		Point: point, Address: s.GetAddress(), Note: s.GetNote(),
		ContactName: s.GetContact().GetName(), ContactPhone: s.GetContact().GetPhone(),
	}, err
}

func stopProto(s order.Stop) *pb.Stop {
	stop := &pb.Stop{Point: pointProto(s.Point), Address: s.Address, Note: s.Note}
	if s.ContactName != "" || s.ContactPhone != "" {
		stop.Contact = &pb.Contact{Name: s.ContactName, Phone: s.ContactPhone}
	}
	return stop
}

// parseMoney returns the zero Money for none.
func parseMoney(field string, m *pb.Money) (pricing.Money, error) {
	if m == nil {
		return pricing.Money{}, nil
	}
	if _, err := pricing.Decimals(m.GetCurrency()); err != nil {
		return pricing.Money{}, refusal.Invalid(field+".currency", "%v", err)
	}
	money, err := pricing.Parse(m.GetCurrency(), m.GetAmount())
	if err != nil {
		return pricing.Money{}, refusal.Invalid(field+".amount", "%v", err)
	}
	return money, nil
}

func moneyProto(m pricing.Money) *pb.Money {
	if m.Currency == "" {
		return nil
	}
	return &pb.Money{Currency: m.Currency, Amount: m.Amount()}
}

// Both databases hold these years, with room for the deadlines that follow them.
const firstYear, lastYear = 1970, 9000

// parseTime returns the zero time for none.
func parseTime(field string, t *timestamppb.Timestamp) (time.Time, error) {
	if t == nil {
		return time.Time{}, nil
	}
	if year := t.AsTime().Year(); !t.IsValid() || year < firstYear || year > lastYear {
		return time.Time{}, refusal.Invalid(field, "must be a time in the years %d to %d", firstYear, lastYear)
	}
	return store.Storable(t.AsTime()), nil
}

func timeProto(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}

// showTime is timeProto into a message that is at hand.
func showTime(into *timestamppb.Timestamp, t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	into.Seconds, into.Nanos = t.Unix(), int32(t.Nanosecond())
	return into
}

func parseFix(field string, f *pb.Fix, now time.Time) (courier.Fix, error) {
	// The field's name is put together only for a refusal, which few fixes get.
	point, pointErr := parsePoint(".point", f.GetPoint())
	taken, timeErr := parseTime(".time", f.GetTime())
	if err := cmp.Or(pointErr, timeErr); err != nil {
		if refused, ok := errors.AsType[*refusal.Error](err); ok {
			refused.Field = field + refused.Field
		}
		return courier.Fix{}, err
	}
	ahead := max(0, taken.Sub(now))
	if taken.IsZero() || ahead > 0 {
		taken = now
	}
	if heading := f.GetHeadingDegrees(); !(heading >= 0 && heading <= 360) {
		return courier.Fix{}, refusal.Invalid(field+".heading_degrees", "%v is outside 0 to 360; leave out a heading that is unknown", heading)
	}
	if accuracy := f.GetAccuracyMeters(); !(accuracy >= 0) {
		return courier.Fix{}, refusal.Invalid(field+".accuracy_meters", "%v is not a distance; leave out an accuracy that is unknown", accuracy)
	}
	return courier.Fix{
		Point: point, Time: taken, Ahead: ahead,
		Heading: f.GetHeadingDegrees(), HasHeading: f.HeadingDegrees != nil, ErrorMeters: f.GetAccuracyMeters(),
	}, nil
}

func fixProto(f courier.Fix) *pb.Fix { return new(fixMessage).show(f) }

// fixMessage is a fix and what it points to, in one allocation.
type fixMessage struct {
	fix               pb.Fix
	point             pb.Point
	time              timestamppb.Timestamp
	lat, lng, heading float64
}

func (m *fixMessage) show(f courier.Fix) *pb.Fix {
	if f.Time.IsZero() {
		return nil
	}
	m.lat, m.lng, m.heading = f.Point.Lat, f.Point.Lng, f.Heading
	m.point.Lat, m.point.Lng = &m.lat, &m.lng
	m.fix = pb.Fix{Point: &m.point, Time: showTime(&m.time, f.Time), AccuracyMeters: f.ErrorMeters}
	if f.HasHeading {
		m.fix.HeadingDegrees = &m.heading
	}
	return &m.fix
}

type protoEnum interface {
	~int32
	protoreflect.Enum
}

// enumPrefix returns "VEHICLE_" for Vehicle: the domain's names are the API's without it.
func enumPrefix(enum protoreflect.EnumDescriptor) string {
	return strings.TrimSuffix(string(enum.Values().ByNumber(0).Name()), "UNSPECIFIED")
}

// enumValues holds, by an enum's zero value, its values by the domain's names.
var enumValues sync.Map

// enumProto returns the API's value for a name of the domain, and 0 for "".
func enumProto[E protoEnum, Name ~string](name Name) E {
	stored, _ := enumValues.Load(E(0))
	byName, known := stored.(map[string]E)
	if !known {
		byName = make(map[string]E)
		for enum, i := E(0).Descriptor(), 0; i < enum.Values().Len(); i++ {
			value := E(enum.Values().Get(i).Number())
			byName[enumName[string](value)] = value
		}
		enumValues.Store(E(0), byName)
	}
	return byName[string(name)]
}

// enumName returns the domain's name for a value of the API, and "" for 0.
func enumName[Name ~string](e protoreflect.Enum) Name {
	value := e.Descriptor().Values().ByNumber(e.Number())
	if value == nil || e.Number() == 0 {
		return ""
	}
	return Name(strings.TrimPrefix(string(value.Name()), enumPrefix(e.Descriptor())))
}
