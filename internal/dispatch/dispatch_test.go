package dispatch

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

var update = flag.Bool("update", false, "rewrite the transcripts' indented lines")

// Each transcript is a story of one order. Its unindented lines are what happens,
// and the indented ones are the events that follow. Couriers stand south of the pickup.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no transcripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s := &story{t: t, now: storyStart, settings: settings.Default(), couriers: make(map[string]*storyCourier)}
			for line := range strings.Lines(string(want)) {
				if strings.HasPrefix(line, "  ") {
					continue
				}
				s.out.WriteString(line)
				if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
					s.do(words[0], words[1:])
					s.plan()
				}
			}
			if *update {
				err = os.WriteFile(path, []byte(s.out.String()), 0o600)
			}
			if err != nil || !*update && s.out.String() != string(want) {
				t.Errorf("%v; the story now reads:\n%s", err, &s.out)
			}
		})
	}
}

var (
	storyStart  = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	storyPickup = geo.Point{Lat: 39.9, Lng: 116.4}
)

type story struct {
	t        *testing.T
	now      time.Time
	settings settings.Settings
	couriers map[string]*storyCourier
	order    *order.Draft
	out      strings.Builder
}

type storyCourier struct {
	Courier
	silent bool
}

func (s *story) do(verb string, args []string) {
	by := order.Cause{Actor: order.System, Time: s.now}
	var err error
	switch verb {
	case "settings":
		s.settings, err = s.settings.Patch([]byte(args[0]))
	case "courier":
		s.couriers[args[0]] = s.newCourier(args[0], args[1:])
	case "offline":
		delete(s.couriers, args[0])
	case "order":
		s.order = order.Place(order.Order{
			ID: "o", Number: "N", Pickup: order.Stop{Point: storyPickup}, CustomerID: strings.Join(args, ""),
		}, by, s.settings)
	case "accept":
		err = s.order.Accept(s.lastOffer(args[0]), &courier.Courier{ID: args[0], Online: true}, by, s.settings)
	case "decline":
		err = s.order.Decline(s.lastOffer(args[0]), &courier.Courier{ID: args[0]}, by)
	case "wait", "outage":
		var d time.Duration
		d, err = time.ParseDuration(args[0])
		for end := s.now.Add(d); s.now.Before(end); {
			if s.now = s.now.Add(time.Second); verb == "wait" {
				s.plan()
			}
		}
	default:
		s.t.Fatalf("unknown step %q", verb)
	}
	if err != nil {
		fmt.Fprintf(&s.out, "  refused: %v\n", err)
	}
}

func (s *story) newCourier(id string, traits []string) *storyCourier {
	c := &storyCourier{Courier: Courier{ID: id, Rating: 5, Connected: true, Fix: courier.Fix{Time: s.now}}}
	for _, trait := range traits {
		name, text, _ := strings.Cut(trait, "=")
		value, _ := strconv.ParseFloat(text, 64)
		switch name {
		case "meters":
			c.Fix.Point = geo.Destination(storyPickup, 180, value)
		case "rating":
			c.Rating = value
		case "load":
			c.Load = int(value)
		case "heading":
			c.Fix.Heading, c.Fix.HasHeading = value, true
		case "silent":
			c.silent = true
		case "disconnected":
			c.Connected = false
		default:
			s.t.Fatalf("unknown trait %q", trait)
		}
	}
	return c
}

func (s *story) lastOffer(courierID string) (id string) {
	for _, offer := range s.order.Offers {
		if offer.CourierID == courierID {
			id = offer.ID
		}
	}
	return id
}

func (s *story) plan() {
	if s.order == nil {
		return
	}
	s.commit()
	for _, changed := range Plan(Snapshot{Now: s.now, Settings: s.settings, Orders: []*order.Draft{s.order}, Fleet: s}) {
		s.order = changed
	}
	s.commit()
	if o := s.order; !o.State.Final() && o.Attention == "" && !o.DueTime.After(s.now) {
		s.t.Fatalf("at %v the order is %s, with no deadline ahead", s.now.Sub(storyStart), o.State)
	}
}

func (s *story) commit() {
	for _, event := range s.order.Events {
		what := string(event.Kind)
		if event.Kind == order.StateChanged {
			what = string(event.State)
		}
		fmt.Fprintf(&s.out, "  %v %s: %s\n", event.Time.Sub(storyStart), what, event.Reason)
	}
	s.order.Events = nil
}

// Within returns the couriers in map order, which must not matter.
func (s *story) Within(center geo.Point, radiusMeters float64) (near []Courier) {
	for _, c := range slices.Collect(maps.Values(s.couriers)) {
		if !c.silent {
			c.Fix.Time = s.now
		}
		if geo.Distance(center, c.Fix.Point) <= radiusMeters {
			near = append(near, c.Courier)
		}
	}
	return near
}

func (s *story) Unavailable(id string, loadLimit int) bool {
	return s.couriers[id] == nil || s.couriers[id].Load >= loadLimit
}
