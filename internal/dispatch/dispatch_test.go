package dispatch

import (
	"cmp"
	"flag"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/experience"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/pricing"
	"github.com/courierd/courierd/internal/settings"
	"github.com/courierd/courierd/internal/travel"
)

var update = flag.Bool("update", false, "rewrite the transcripts' indented lines")

// Each transcript is a story of one order. Its unindented lines are what happens,
// and the indented ones are the events that follow. It starts at noon under the score planner, couriers stand
// south of the pickup, which is in the zone "center", and the audit must pass it.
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
			s.settings.Planner = settings.PlanScore
			// With one order there is no later demand for a courier to end up near.
			s.settings.Lookahead.PositionWeight = 0
			for line := range strings.Lines(string(want)) {
				if strings.HasPrefix(line, "  ") {
					continue
				}
				s.out.WriteString(line)
				if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
					s.do(words[0], parseArguments(words[1:]))
					s.plan()
				}
			}
			s.audit()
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
	storyStart   = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	storyTariffs = pricing.Tariffs{
		{Version: 1, Kind: pricing.Fare, Formula: pricing.Formula{BaseFare: "10"}},
		{Version: 2, Kind: pricing.Pay, Formula: pricing.Formula{
			BaseFare: "7",
			CancellationFees: []pricing.CancellationFee{
				{CancellationCase: pricing.Cancelling("ASSIGNED", "OPERATOR"), Fee: "3"},
			},
		}},
	}
	storyPickup = geo.Point{Lat: 39.9, Lng: 116.4}
)

type story struct {
	t        *testing.T
	now      time.Time
	settings settings.Settings
	settling bool
	resumed  time.Time
	engine   Engine
	outlook  Outlook
	habits   experience.Habits
	travel   travel.Model
	couriers map[string]*storyCourier
	order    *order.Draft
	records  audit.Records
	out      strings.Builder
}

type storyCourier struct {
	Courier
	silent bool
	// floatMinor is the cash that they had before the story.
	floatMinor int64
}

// arguments are a line's first word after its verb, and its words of the form key=value.
type arguments struct {
	first  string
	values map[string]string
}

func parseArguments(words []string) arguments {
	args := arguments{values: make(map[string]string)}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		args.first, args.values[key] = cmp.Or(args.first, word), cmp.Or(value, "yes")
	}
	return args
}

func (a arguments) has(key string) bool { return a.values[key] != "" }

func (a arguments) text(key string) string { return strings.ReplaceAll(a.values[key], "_", " ") }

func (a arguments) number(key string) float64 {
	value, _ := strconv.ParseFloat(a.values[key], 64)
	return value
}

// at reads a time as a duration from the story's start.
func (a arguments) at(key string) time.Time {
	d, err := time.ParseDuration(a.values[key])
	if err != nil {
		return time.Time{}
	}
	return storyStart.Add(d)
}

func (s *story) do(verb string, args arguments) {
	var err error
	switch verb {
	case "settings":
		if s.settings, err = s.settings.Patch([]byte(args.first)); err == nil {
			err = s.settings.Validate("CNY")
		}
	case "settling":
		s.settling = args.first == "on"
	case "courier":
		s.setCourier(args)
	case "order":
		o := order.Order{
			ID:              "o",
			Number:          "N",
			Pickup:          order.Stop{Point: storyPickup},
			Dropoff:         order.Stop{Point: geo.Destination(storyPickup, 0, 10_000)},
			DistanceMeters:  10_000,
			CustomerID:      args.values["customer"],
			Unconfirmed:     args.has("unconfirmed"),
			WindowStartTime: args.at("window"),
			ReadyTime:       args.at("ready"),
			WeightGrams:     int(1000 * args.number("kg")),
			Vehicle:         courier.Vehicle(args.values["vehicle"]),
		}
		o.Run.Wanted = args.has("held")
		o.Bill.Cash.GoodsMinor = int64(100 * args.number("cash"))
		scene := s.scene(order.Actor{Role: "merchant", ID: "shop"})
		o.ChooseBasis(storyTariffs, scene.Rules, "CNY", s.now)
		err = o.ApplyTariffs(storyTariffs, "CNY")
		s.order = order.Place(o, scene)
	case "wait", "outage":
		var d time.Duration
		d, err = time.ParseDuration(args.first)
		for end := s.now.Add(d); s.now.Before(end); {
			s.now = s.now.Add(time.Second)
			if verb == "wait" {
				s.plan()
			}
		}
		if args.has("noticed") {
			s.settling, s.resumed = true, s.now
		}
	case "explain":
		e := s.snapshot().Explain(s.order, s.records.Offers, s.records.Events, args.first)
		if e.Verdict != nil {
			e.Summary = e.Verdict.Summary
		}
		s.say("%s", strings.ReplaceAll(e.Summary, "2026-01-01T", ""))
	case "book":
		err = s.book(args)
	case "ready":
		edit := order.Act{Kind: order.ActEdit, Edit: order.Edit{Ready: args.at("at")}}
		err = s.order.ApplyAct(edit, s.scene(order.Actor{Role: "merchant", ID: "shop"}))
	case "kitchen":
		s.habits = habitsOfKitchen(args.number("late"), args.number("spread"), &s.settings)
	case "show":
		s.show()
	case "staff":
		err = s.order.ApplyAct(order.Act{
			Kind:            order.ActKind(strings.ToUpper(args.first)),
			CourierID:       args.values["to"],
			State:           order.State(args.values["state"]),
			Reason:          args.text("why"),
			Stars:           int(args.number("stars")),
			ExpectedVersion: int64(args.number("seen")),
		}, s.scene(order.Actor{Role: "dispatcher", ID: "desk"}))
	default:
		err = s.command(verb, args)
	}
	if err != nil {
		s.say("refused: %v", err)
	}
}

// habitsOfKitchen is those of a city whose one kitchen has been so many minutes late, give or take some.
func habitsOfKitchen(late, spread float64, city *settings.Settings) experience.Habits {
	var memory experience.Memory
	for i := range 100 {
		ready := experience.Seconds(60 * (20 + late + spread*float64(i%2*2-1)))
		place := experience.KitchenAt(storyPickup)
		memory.Add(experience.Timing{Kitchen: place, Foretold: true, Ready: 60 * 20, SaidReady: ready, PickedUp: ready})
	}
	return memory.Habits(city)
}

// book runs a line such as "book a start=2h door=5h".
func (s *story) book(args arguments) error {
	start, scene := args.at("start"), s.scene(order.Actor{Role: "dispatcher", ID: "desk"})
	shift := courier.RunShift{CourierID: args.first, Start: start, End: start.Add(8 * time.Hour), LoadLimit: 100}
	booking := order.Booking{Shift: shift, PickupTime: start, DropoffTime: args.at("door")}
	return cmp.Or(s.order.MakeWayFor(booking, scene), s.order.Book(booking, scene))
}

// command runs a line such as "a give_back why=flat_tyre".
func (s *story) command(id string, args arguments) error {
	command := order.Command{
		CourierID: id,
		Kind:      order.CommandKind(strings.ToUpper(args.first)),
		Colleague: args.values["to"],
		Reason:    args.text("why"),
	}
	if args.has("cash") {
		command.Cash.Amount = pricing.Money{Currency: "CNY", Minor: int64(100 * args.number("cash"))}
	}
	if s.couriers[id] == nil {
		s.t.Fatalf("%q is no step and no courier", id)
	}
	if availability := command.Availability(); availability != "" {
		s.couriers[id].Availability = availability
		return nil
	}
	for _, offer := range s.records.Offers {
		if offer.CourierID == id {
			command.Target = offer.ID
		}
	}
	if command.Kind == order.Grab {
		command.Target = (&order.Order{ID: "o", Assignments: int(args.number("listing"))}).ListingID()
	}
	scene := s.scene(order.Actor{Role: order.CourierRole, ID: id})
	scene.By.ClaimedTime = args.at("at")
	return s.order.ApplyCommand(command, scene)
}

func (s *story) setCourier(args arguments) {
	c := s.couriers[args.first]
	if c == nil {
		record := &courier.Courier{ID: args.first, Name: args.first, Availability: courier.Online}
		c = &storyCourier{Courier: Courier{Courier: record}}
		s.couriers[args.first] = c
	}
	c.Rating = cmp.Or(args.number("rating"), 5)
	c.LoadLimit = int(args.number("limit"))
	c.ZoneIDs = strings.Fields(args.values["zone"])
	c.Vehicle = courier.Vehicle(args.values["vehicle"])
	c.ShiftEnd = args.at("until")
	c.CashMinor = int64(100 * args.number("cash"))
	c.floatMinor = c.CashMinor
	c.silent = args.has("silent")
	c.Connected = !args.has("disconnected")
	c.HeardTime = s.now
	c.Fix = courier.Fix{
		Point:      geo.Destination(storyPickup, 180, args.number("meters")),
		Time:       s.now,
		Heading:    args.number("heading"),
		HasHeading: args.has("heading"),
	}
	if args.has("free") {
		c.Route = nil
	}
	for range int(args.number("load")) {
		other := courier.Stop{OrderID: "other", Kind: courier.Dropoff, Grams: int(1000 * args.number("kg"))}
		if args.has("nearby") {
			other.Point = geo.Destination(storyPickup, 90, 500)
			other.Ready, other.Promised = s.now, s.now.Add(time.Hour)
		}
		c.Route = c.Route.With(other)
	}
}

func (s *story) scene(actor order.Actor) order.Scene {
	scene := order.Scene{
		By: order.Cause{Actor: actor, Time: s.now}, Rules: s.snapshot().Rules(storyPickup, s.now),
		Couriers: make(map[string]*courier.Courier), Fixes: make(map[string]courier.Fix),
	}
	for id, c := range s.couriers {
		c.Version++
		scene.Couriers[id], scene.Fixes[id] = c.Courier.Courier, c.Fix
	}
	return scene
}

func (s *story) snapshot() Snapshot {
	for _, c := range s.couriers {
		if !c.silent {
			c.Fix.Time, c.HeardTime = s.now, s.now
		}
	}
	rules := func(_ geo.Point, now time.Time) settings.Rules { return s.settings.For([]string{"center"}, now) }
	return Snapshot{
		Now: s.now, Rules: rules, Fleet: s, Outlook: s.outlook, Habits: s.habits,
		Settling: s.settling, Resumed: s.resumed, Travel: s.travel,
	}
}

// plan runs rounds until one changes nothing, as the loop's nudges do.
func (s *story) plan() {
	if s.order == nil {
		return
	}
	for range 5 {
		s.commit()
		round := s.engine.Round(s.snapshot(), []*order.Draft{s.order})
		s.outlook = round.Outlook
		decisions := slices.Concat(slices.Collect(round.Decisions(s.snapshot))...)
		if len(decisions) == 0 {
			if o := s.order; !o.State.Final() && len(o.Attention) == 0 && !o.DueTime.After(s.now) && !s.settling {
				s.t.Fatalf("at %v the order is %s, with no deadline ahead", s.now.Sub(storyStart), o.State)
			}
			return
		}
		s.order = decisions[0].Drafts[0]
		if decisions[0].Finish != nil {
			if err := decisions[0].Finish(s.scene(order.System).Couriers[decisions[0].CourierID]); err != nil {
				s.t.Fatal(err)
			}
		}
	}
	s.t.Fatalf("dispatch does not come to rest:\n%s", &s.out)
}

func (s *story) commit() {
	for _, event := range s.order.Events {
		what := string(event.Kind)
		if event.Kind == order.StateChanged {
			what = string(event.State)
		}
		// Every story starts with these two.
		if event.Version > 2 || s.order.CustomerID != "" {
			s.say("%v %s: %s", event.Time.Sub(storyStart), what, event.Reason)
		}
	}
	s.records.Lines = append(s.records.Lines, s.order.Books().Missing(s.records.Lines)...)
	s.records.Events, s.order.Events = append(s.records.Events, s.order.Events...), nil
	for _, offer := range s.order.Offers {
		s.records.Offers = slices.DeleteFunc(s.records.Offers, func(o order.Offer) bool { return o.ID == offer.ID })
		s.records.Offers = append(s.records.Offers, offer)
	}
	s.order.Offers = slices.DeleteFunc(s.order.Offers, func(o order.Offer) bool {
		return o.Attempt != s.order.Attempt || !s.order.CanHaveOpenOffers() && !o.Transfer
	})
}

func (s *story) show() {
	o := s.order
	s.say("%s at version %d, stage %q, tip %v, attention %v", o.State, o.Version, o.Stage, o.Tip, o.Attention)
	for _, id := range slices.Sorted(maps.Keys(s.couriers)) {
		if held := s.couriers[id].CashMinor; held != 0 {
			s.say("%s holds %v", id, o.Price.With(held))
		}
		if earned := o.EarnedBy(id); earned.Minor != 0 && len(o.PastCouriers)+len(o.Bill.Upheld) > 0 {
			s.say("%s has earned %v", id, earned)
		}
	}
	if o.Handover != nil {
		meters := geo.Distance(o.Handover.Point, storyPickup)
		s.say("the goods were with %s, %.0f m from the pickup", o.Handover.ContactName, meters)
	}
	if !o.ClaimedFinishTime.IsZero() {
		finished, claimed := o.FinishTime.Sub(storyStart), o.ClaimedFinishTime.Sub(storyStart)
		s.say("finished at %v, by the courier's account at %v", finished, claimed)
	}
	var pushed map[string][]Listing
	if o.PoolRadiusMeters > 0 {
		pushed = s.snapshot().Push([]*order.Order{&o.Order})
		s.say("pushed to %v", slices.Sorted(maps.Keys(pushed)))
	}
	if c := s.couriers[o.CourierID]; c != nil {
		s.say("%s has the route %v and the rating %.2f; urgent: %v", c.ID, stopsOf(c.Route), c.Rating, o.Urgent)
	}
}

func stopsOf(route courier.Route) (stops []string) {
	for _, stop := range route {
		stops = append(stops, fmt.Sprintf("{%s %s}", stop.OrderID, stop.Kind))
	}
	return stops
}

func (s *story) say(format string, args ...any) { fmt.Fprintf(&s.out, "  "+format+"\n", args...) }

func (s *story) audit() {
	s.records.OrderID, s.records.Order = "o", &s.order.Order
	for id, c := range s.couriers {
		c.Route = c.Route.WithoutJob("other")
		if len(c.Route) > 0 {
			s.records.JobHolders = append(s.records.JobHolders, id)
		}
	}
	var report audit.Report
	checker := audit.NewChecker(&report, "city", "CNY", storyTariffs)
	checker.Order(s.records)
	for _, c := range s.couriers {
		c.CashMinor -= c.floatMinor
		checker.Courier(*c.Courier.Courier)
	}
	checker.Finish()
	if len(report.Violations) > 0 {
		s.t.Errorf("audit: %+v", report.Violations)
	}
}

func (s *story) Within(center geo.Point, radiusMeters float64) iter.Seq2[Courier, float64] {
	return func(yield func(Courier, float64) bool) {
		// Ties come in map order, which must not matter.
		for _, c := range slices.SortedFunc(maps.Values(s.couriers), func(a, b *storyCourier) int {
			return cmp.Compare(geo.Distance(center, a.Fix.Point), geo.Distance(center, b.Fix.Point))
		}) {
			meters := geo.Distance(center, c.Fix.Point)
			if meters <= radiusMeters && c.Availability == courier.Online && !yield(c.Courier, meters) {
				return
			}
		}
	}
}

// Stopping finds only those whose other jobs are "nearby". The rest have no places.
func (s *story) Stopping(geo.Point, float64) iter.Seq2[Courier, float64] {
	return func(yield func(Courier, float64) bool) {
		for _, c := range s.couriers {
			if len(c.Route) > 0 && c.Route[0].OrderID == "other" && c.Route[0].Point != (geo.Point{}) {
				yield(c.Courier, 500)
				return
			}
		}
	}
}

func (s *story) Courier(id string) (Courier, bool) {
	if c := s.couriers[id]; c != nil {
		return c.Courier, true
	}
	return Courier{}, false
}
