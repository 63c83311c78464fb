package peer

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/peer/peerpb"
)

// filled returns a T in which every field, at any depth, has a value of its own.
func filled[T any]() T {
	var value T
	fill(reflect.ValueOf(&value).Elem(), new(int64))
	return value
}

func fill(v reflect.Value, count *int64) {
	*count++
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1_800_000_000, *count).UTC()))
	case v.CanInt():
		v.SetInt(*count)
	case v.CanFloat():
		v.SetFloat(float64(*count) / 8)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("text ", *count))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), count)
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, count)
		fill(value, count)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	default:
		for i := range v.NumField() {
			fill(v.Field(i), count)
		}
	}
}

func throughProtobuf(news News) (received News, size int) {
	wire := must(proto.Marshal(encodeNews(news)))
	var decoded peerpb.News
	must(0, proto.Unmarshal(wire, &decoded))
	return decodeNews(&decoded), len(wire)
}

// This fails when a courier, a fix or anything else that is sent gets a field that peer.proto lacks.
func TestEveryFieldReachesTheOtherNode(t *testing.T) {
	sent := filled[News]()
	if got, _ := throughProtobuf(sent); !reflect.DeepEqual(got, sent) {
		t.Errorf("sent %+v\n got %+v", sent, got)
	}
}

func TestATimeThatIsNotSetStaysSo(t *testing.T) {
	got, _ := throughProtobuf(News{
		Changes:   []Change{{Couriers: []courier.Courier{{ID: "c"}}}},
		Presences: map[string][]fleet.Presence{"city": {{CourierID: "c"}}},
	})
	if !got.Changes[0].Couriers[0].ShiftEnd.IsZero() || !got.Presences["city"][0].Opened.IsZero() {
		t.Errorf("got %+v", got)
	}
}

// It sends and receives a batch of 1,000 positions. gob gets the server's own types, as in the first release.
func BenchmarkPositions(b *testing.B) {
	now := time.Now().UTC()
	var presences []fleet.Presence
	for i := range 1000 {
		point := geo.Point{Lat: 39.9 + float64(i)/7e3, Lng: 116.4 + float64(i)/9e3}
		presences = append(presences, fleet.Presence{
			CourierID: fmt.Sprint("courier-", i),
			Fix:       courier.Fix{Point: point, Time: now, Heading: float64(i) / 3, HasHeading: true, ErrorMeters: 12},
			Heard:     now,
			Opened:    now,
		})
	}
	batch := News{Presences: map[string][]fleet.Presence{"city": presences}}
	b.Run("protobuf", func(b *testing.B) {
		size := 0
		for b.Loop() {
			_, size = throughProtobuf(batch)
		}
		b.ReportMetric(float64(size), "wire-bytes")
	})
	b.Run("gob", func(b *testing.B) {
		var wire bytes.Buffer
		encoder, decoder := gob.NewEncoder(&wire), gob.NewDecoder(&wire)
		size := 0
		for b.Loop() {
			must(0, encoder.Encode(batch))
			size = wire.Len()
			must(0, decoder.Decode(new(News)))
		}
		b.ReportMetric(float64(size), "wire-bytes")
	})
}
