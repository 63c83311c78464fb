package dispatch

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/settings"
)

func TestAnOfferMadeAtOnceIsTheOneThatARoundWouldMake(t *testing.T) {
	random, offered := rand.New(rand.NewPCG(2, 5)), 0
	planners := []settings.Planner{settings.PlanScore, settings.PlanNearest, settings.PlanLookahead}
	modes := []settings.Mode{settings.ModeOffer, settings.ModeOffer, settings.ModeAssign, settings.ModeGrab}
	for range 400 {
		city := storyWith(t)
		city.settings.Planner = planners[random.IntN(len(planners))]
		mode := modes[random.IntN(len(modes))]
		city.settings.Ladder = slices.Clone(city.settings.Ladder)
		city.settings.Ladder[0].Mode = mode
		for i := range random.IntN(6) {
			meters, load := fmt.Sprint("meters=", random.IntN(6000)), fmt.Sprint("load=", random.IntN(4))
			city.run([]string{"courier", fmt.Sprint("c", i), meters, load})
		}
		terms := order.Order{ID: "o", Pickup: order.Stop{Point: storyPickup}, Unconfirmed: random.IntN(8) == 0}
		placed := order.Place(terms, city.scene(order.System))

		want := placed
		round := new(Engine).Round(city.snapshot(), []*order.Draft{placed})
		for batch := range round.Decisions(city.snapshot) {
			byRound := batch[0].Drafts[0]
			offersOnFirstRung := mode == settings.ModeOffer && byRound.Rung == 1 && byRound.HasOpenOffers()
			if offersOnFirstRung && !city.settings.Planner.PlansAhead() {
				want = byRound
				offered++
			}
		}
		got := placed.Clone()
		city.snapshot().OfferAtOnce(got)
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("under %s, on a rung of %s:\n got %+v\nwant %+v", city.settings.Planner, mode, got, want)
		}
	}
	if offered < 40 {
		t.Errorf("only %d orders were offered at once", offered)
	}
}
