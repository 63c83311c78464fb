package dispatch

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/dispatch/lookahead"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func TestGroupsSplitNoTripOrBundle(t *testing.T) {
	orders := make([]*order.Draft, 3*ordersPerGroup)
	for i := range orders {
		orders[i] = &order.Draft{}
	}
	last := len(orders) - 1
	orders[0].ID, orders[last].ID = "first", "last"
	orders[1].Offers = []order.Offer{{ID: "bundle", State: order.Open, Size: 2}}
	orders[last-1].Offers = orders[1].Offers
	planned := &prospect{Prospect: lookahead.Prospect{Trip: &lookahead.Trip{}}}
	outlook := Outlook{prospects: map[string]*prospect{"first": planned, "last": planned}}
	groups := (&Round{Outlook: outlook, engine: &Engine{}, orders: orders}).groups()
	if len(groups) != 3 || len(groups[0]) != ordersPerGroup+2 || len(groups[2]) != ordersPerGroup-2 {
		t.Errorf("%d groups, the first with %d orders", len(groups), len(groups[0]))
	}
}

// cityWith returns a city with no couriers.
func cityWith(planner settings.Planner) *story {
	city := &story{now: storyStart, settings: settings.Default()}
	city.settings.Planner = planner
	return city
}

func TestARoundDecidesInBatchesWhileItsOutlookIsFresh(t *testing.T) {
	for _, c := range []struct {
		planner settings.Planner
		instant bool
		want    []int
	}{
		{settings.PlanScore, false, []int{48, 48, 48, 48, 48, 48, 12}},
		{settings.PlanLookahead, false, []int{48, 48, 48, 48, 48}},
		{settings.PlanLookahead, true, []int{300}},
	} {
		city := cityWith(c.planner)
		var orders []*order.Draft
		for i := range 300 {
			orders = append(orders, order.Place(order.Order{ID: fmt.Sprint(i)}, city.scene(order.System)))
		}
		engine := Engine{InstantCommits: c.instant}
		var sizes []int
		for batch := range engine.Round(city.snapshot(), orders).Decisions(city.snapshot) {
			if decided := batch[0].Drafts[0].UpdateTime; !decided.Equal(city.now) {
				t.Errorf("%+v: a batch taken at %v was decided at %v", c, city.now, decided)
			}
			sizes = append(sizes, len(batch))
			city.now = city.now.Add(time.Second)
		}
		if !slices.Equal(sizes, c.want) {
			t.Errorf("%+v: got %v", c, sizes)
		}
	}
}

func TestOrdersShareASceneOnlyUnderTheSameRules(t *testing.T) {
	s, g := cityWith(settings.PlanScore).snapshot(), &group{}
	s.Rules = func(pickup geo.Point, now time.Time) settings.Rules {
		return settings.Default().For([]string{fmt.Sprint("zone ", pickup.Lat)}, now)
	}
	sceneAt := func(lat float64) *order.Scene {
		return s.planFor(&order.Draft{Order: order.Order{Pickup: order.Stop{Point: geo.Point{Lat: lat}}}}, g).scene
	}
	first, second, elsewhere := sceneAt(1), sceneAt(1), sceneAt(2)
	if first != second || first.Rules.Zones[0] != "zone 1" || elsewhere.Rules.Zones[0] != "zone 2" {
		t.Errorf("the scenes are %p, %p and %p", first, second, elsewhere)
	}
}

func TestThePlannersAreThoseOfTheAPI(t *testing.T) {
	var offered []settings.Planner
	for name, number := range pb.Planner_value {
		if number != 0 {
			offered = append(offered, settings.Planner(name))
		}
	}
	slices.Sort(offered)
	if known := slices.Sorted(maps.Keys(planners)); !slices.Equal(known, offered) {
		t.Errorf("the table has %v, and the API %v", known, offered)
	}
}

// An order that is held for a planner with no outlook would wait until its hold ran out.
func TestOrdersAreHeldOnlyForPlannersThatPlanAhead(t *testing.T) {
	for name, construct := range planners {
		outlook := construct().Look(cityWith(name).snapshot(), nil)
		if outlook.exists() != name.PlansAhead() {
			t.Errorf("%s: it has an outlook: %v; PlansAhead says %v", name, outlook.exists(), name.PlansAhead())
		}
	}
}

func TestACourierWhoCannotTurnIsTimedFromTheirSuggestedPlace(t *testing.T) {
	for noTurning, want := range map[bool]string{false: "near", true: "far"} {
		s := storyWith(t, []string{"courier", "near", "meters=500"}, []string{"courier", "far", "meters=1500"})
		s.engine.NoTurning = noTurning
		s.engine.suggestions = Spots{"near": geo.Destination(s.couriers["near"].Fix.Point, 90, 2000)}
		s.run([]string{"order"})
		if got := s.order.Offers[0].CourierID; got != want {
			t.Errorf("with NoTurning %v, the offer goes to %s", noTurning, got)
		}
	}
}
