package api

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/zone"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

// Both databases hold these years, with room for the deadlines that follow them.
const firstYear, lastYear = 1970, 9000

// parser reads several fields, and keeps the first refusal.
type parser struct{ err error }

func (p *parser) time(field string, given *timestamppb.Timestamp) time.Time {
	t, err := parseTime(field, given)
	p.err = cmp.Or(p.err, err)
	return t
}

func (p *parser) money(field string, given *pb.Money) pricing.Money {
	amount, err := parseMoney(field, given)
	p.err = cmp.Or(p.err, err)
	return amount
}

// optionalStop returns the zero Stop for none.
func (p *parser) optionalStop(field string, given *pb.Stop) order.Stop {
	if given == nil {
		return order.Stop{}
	}
	stop, err := parseStop(field, given)
	p.err = cmp.Or(p.err, err)
	return stop
}

func parsePoint(field string, given *pb.Point) (geo.Point, error) {
	switch {
	case given == nil:
		return geo.Point{}, city.PointRequired(field)
	case given.Lat == nil:
		return geo.Point{}, refusal.Invalid(field+".lat", "is required")
	case given.Lng == nil:
		return geo.Point{}, refusal.Invalid(field+".lng", "is required")
	}
	system, known := systems[given.GetSystem()]
	if !known {
		return geo.Point{}, refusal.Invalid(field+".system", "%d is not one of its values", given.GetSystem())
	}
	point := zone.OnMap(geo.Point{Lat: given.GetLat(), Lng: given.GetLng()})
	return point.From(system), order.CheckPoint(field, point)
}

func pointProto(p geo.Point) *pb.Point { return &pb.Point{Lat: &p.Lat, Lng: &p.Lng} }

// parseStop leaves the point zero if it is to be found from the address or the book.
func parseStop(field string, given *pb.Stop) (_ order.Stop, err error) {
	var point geo.Point
	if given.GetPoint() != nil || given.GetAddress() == "" && given.GetAddressBookId() == "" {
		point, err = parsePoint(field+".point", given.GetPoint())
	}
	return order.Stop{
		Point:        point,
		BookEntryID:  given.GetAddressBookId(),
		Address:      given.GetAddress(),
		Note:         given.GetNote(),
		ContactName:  given.GetContact().GetName(),
		ContactPhone: given.GetContact().GetPhone(),
		ContactEmail: given.GetContact().GetEmail(),
		Language:     given.GetContact().GetLanguage(),
	}, err
}

func stopProto(s order.Stop) *pb.Stop {
	stop := &pb.Stop{Point: pointProto(s.Point), Address: s.Address, Note: s.Note, DoorNote: s.Door.Note}
	if cmp.Or(s.ContactName, s.ContactPhone, s.ContactEmail, s.Language) != "" {
		stop.Contact = &pb.Contact{
			Name:     s.ContactName,
			Phone:    s.ContactPhone,
			Email:    s.ContactEmail,
			Language: s.Language,
		}
	}
	return stop
}

// parseMoney returns the zero Money for none.
func parseMoney(field string, given *pb.Money) (pricing.Money, error) {
	if given == nil {
		return pricing.Money{}, nil
	}
	if _, err := pricing.Decimals(given.GetCurrency()); err != nil {
		return pricing.Money{}, refusal.Invalid(field+".currency", "%v", err)
	}
	money, err := pricing.Parse(given.GetCurrency(), given.GetAmount())
	if err != nil {
		return pricing.Money{}, refusal.Invalid(field+".amount", "%v", err)
	}
	return money, nil
}

// parseSignedMoney is parseMoney for an amount that may be negative.
func parseSignedMoney(field string, given *pb.Money) (pricing.Money, error) {
	digits, negative := strings.CutPrefix(given.GetAmount(), "-")
	money, err := parseMoney(field, &pb.Money{Currency: given.GetCurrency(), Amount: digits})
	if negative {
		money.Minor = -money.Minor
	}
	return money, err
}

func moneyProto(m pricing.Money) *pb.Money {
	if m.Currency == "" {
		return nil
	}
	return &pb.Money{Currency: m.Currency, Amount: m.Amount()}
}

// parseTime returns the zero time for none.
func parseTime(field string, given *timestamppb.Timestamp) (time.Time, error) {
	if given == nil {
		return time.Time{}, nil
	}
	if year := given.AsTime().Year(); !given.IsValid() || year < firstYear || year > lastYear {
		return time.Time{}, refusal.Invalid(field, "must be a time in the years %d to %d", firstYear, lastYear)
	}
	return store.Storable(given.AsTime()), nil
}

func timeProto(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}

// optionalDuration returns nil for none.
func optionalDuration(given *durationpb.Duration) *time.Duration {
	if given == nil {
		return nil
	}
	return new(given.AsDuration())
}

// throughJSON fills a message from a value whose JSON is the message's.
func throughJSON(value any, into proto.Message) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return protojson.Unmarshal(encoded, into)
}
