package store

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/dispatch"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
)

// chaos throws commands, acts, repeats, rounds of dispatch and clock jumps at a store.
type chaos struct {
	*fixture
	couriers []string

	mu       sync.Mutex
	orders   []string
	answered []sentCommand
}

type sentCommand struct {
	command order.Command
	answer  string
}

// newChaos moves the fixture to a new city, whose planner and first rung go by a seed from 0 to 4.
func (f *fixture) newChaos(seed int) *chaos {
	f.store.locate = func(string, string) courier.Fix {
		return courier.Fix{Point: geo.Point{Lat: 39.9, Lng: 116.4}, Time: f.Now()}
	}
	f.newCity(fmt.Sprint("seed", seed))
	mode := []string{"OFFER", "ASSIGN", "GRAB", "OFFER", "ASSIGN"}[seed]
	planner := []string{"SCORE", "SCORE", "NEAREST", "LOOKAHEAD", "LOOKAHEAD"}[seed]
	patch := fmt.Appendf(nil, `{"planner":"PLANNER_%s","loadLimit":2,"ladder":[
				{"mode":"DISPATCH_MODE_%s","radiusMeters":9,"duration":"90s"},
				{"mode":"DISPATCH_MODE_GRAB","radiusMeters":9,"duration":"60s","tipPercent":10},
				{"mode":"DISPATCH_MODE_ASSIGN","radiusMeters":9,"duration":"30s","tipPercent":20,"urgent":true},
				{"mode":"DISPATCH_MODE_GRAB","radiusMeters":9,"tipPercent":20}]}`, planner, mode)
	must(f.UpdateSettings(f.t.Context(), patch, admin, "", anyChange))
	f.city = must(f.City(f.t.Context()))
	fleet := []string{f.onlineCourier(), f.onlineCourier(), f.onlineCourier()}
	return &chaos{fixture: f, orders: []string{f.place()}, couriers: fleet}
}

func TestRandomCommandsRetriesAndClockJumpsBreakNoGuarantee(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, f *fixture) {
		seen := make(map[string]bool)
		// One worker is repeatable from its seed. Several add races.
		for seed, workers := range []int{1, 1, 4, 1, 4} {
			c := f.newChaos(seed)
			got := race(workers, func(worker int) error {
				random, agenda := rand.New(rand.NewPCG(uint64(seed), uint64(worker))), f.Agenda()
				for step := range 760 / workers {
					if err := c.step(random, agenda); err != nil && refusal.ReasonOf(err) == "" {
						return err
					}
					if workers == 1 && step%4 == 0 {
						c.compareCache()
					}
				}
				return nil
			})
			c.compareCache()
			if got["OK"] != workers {
				t.Errorf("seed %d: %v", seed, got)
			}
			for _, event := range must(f.reader.OrderEvent.Query().All(t.Context())) {
				seen[string(event.State)], seen[string(event.Kind)], seen["by "+string(event.Way)] = true, true, true
			}
			if must(f.reader.Offer.Query().Where(offers.SizeGT(1), offers.State(order.Accepted)).Exist(t.Context())) {
				seen["a bundle"] = true
			}
		}
		f.requireCleanAudit()
		for _, want := range []string{
			"DELIVERED",
			"CANCELLED",
			"RETURNING",
			"FAILED",
			"ESCALATED",
			"FLAGGED",
			"TAKEN_OVER",
			"OFFER_EXPIRED",
			"RELEASED",
			"EDITED",
			"CLAIM_SETTLED",
			"a bundle",
			"by OFFER", "by GRAB", "by ASSIGNMENT", "by HAND", "by TRANSFER",
		} {
			if !seen[want] {
				t.Errorf("the run never came to %s", want)
			}
		}
	})
}

func pick[T any](random *rand.Rand, from ...T) (picked T) {
	if len(from) > 0 {
		picked = from[random.IntN(len(from))]
	}
	return picked
}

func (c *chaos) step(random *rand.Rand, agenda *Agenda) error {
	c.mu.Lock()
	id, repeat := pick(random, c.orders[max(0, len(c.orders)-6):]...), pick(random, c.answered...)
	c.mu.Unlock()
	who := pick(random, c.couriers...)
	switch draw := random.IntN(108); {
	case draw < 8:
		o := order.Order{Unconfirmed: draw == 0, CustomerID: map[bool]string{true: "customer"}[draw == 1]}
		if draw == 2 {
			o.WindowStartTime = c.Now().Add(25 * time.Minute)
		} else if draw > 4 {
			o.ReadyTime = c.Now().Add(3 * time.Minute)
		}
		placed, err := c.placeAs(order.Request{Key: c.unique()}, o)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.orders = append(c.orders, placed.ID)
		return err
	case draw < 14:
		jumps := []time.Duration{
			-time.Minute, 20 * time.Second, 40 * time.Second, 40 * time.Second, 2 * time.Minute, 40 * time.Minute,
		}
		c.ahead.Add(int64(pick(random, jumps...)))
	case draw < 30:
		return c.round(agenda, who)
	case draw < 32:
		return c.pay(id, "for "+id, fare)
	case draw < 42:
		state := pick(random, order.PickedUp, order.Delivered, order.Returned)
		act := order.Act{OrderID: id, CourierID: who, Reason: "because", Stars: 3, State: state}
		act.Kind = pick(random, order.ActCancel, order.ActConfirm, order.ActRate,
			order.ActAssign, order.ActReassign, order.ActUnassign, order.ActAdvance, order.ActDismiss)
		return c.act(act)
	case draw < 43:
		must(c.SuspendCourier(c.t.Context(), who, "", admin))
		must(c.UpdateCourier(c.t.Context(), who, admin, func(back *courier.Courier) error {
			back.Suspended, back.Availability = false, courier.Online
			return nil
		}))
	case draw < 44:
		if report := must(c.store.Audit(c.t.Context())); len(report.Violations) > 0 {
			return fmt.Errorf("audit in mid-run: %+v", report.Violations)
		}
	case draw < 54 && repeat.command.ID != "":
		if again := fmt.Sprint(c.RunCommand(c.t.Context(), repeat.command, c.Now())); again != repeat.answer {
			return fmt.Errorf("%+v was answered %s, and then %s", repeat.command, repeat.answer, again)
		}
	case draw >= 100:
		return c.officeAct(random, who, id)
	default:
		return c.randomCommand(random, who, id)
	}
	return nil
}

// officeAct edits an order, or settles a claim.
func (c *chaos) officeAct(random *rand.Rand, who, id string) error {
	queue := must(c.Orders(c.t.Context(), OrderFilter{NeedsAttention: true}, Page{Size: 20}))
	i := slices.IndexFunc(queue, func(o order.Order) bool { return len(o.Claims.Open) > 0 })
	if i >= 0 && random.IntN(2) == 0 {
		kind := pick(random, order.ActUphold, order.ActUphold, order.ActReject)
		return c.act(order.Act{Kind: kind, OrderID: queue[i].ID, CourierID: queue[i].Claims.Open[0].CourierID})
	}
	soon := c.Now().Add(pick(random, -time.Minute, 2*time.Minute, 25*time.Minute))
	edit := pick(random,
		order.Edit{WindowStart: soon},
		order.Edit{RemoveWindow: true},
		order.Edit{Ready: soon},
		order.Edit{Promised: soon, Dropoff: order.ContactEdit{Note: &who}},
	)
	return c.act(order.Act{Kind: order.ActEdit, OrderID: id, Edit: edit})
}

// randomCommand mostly does what a courier's state invites, and sometimes anything.
func (c *chaos) randomCommand(random *rand.Rand, who, anyOrder string) error {
	work := must(c.KnownWork(c.t.Context(), who))
	command := order.Command{CourierID: who, ID: c.unique(), Colleague: pick(random, c.couriers...), Reason: "because"}
	job := cmp.Or(work.Orders[pick(random, work.Route.OrderIDs()...)], &order.Order{})
	offer := pick(random, work.Offers...)
	switch draw := random.IntN(20); {
	case work.Courier.Availability != courier.Online || draw == 0:
		command.Kind = pick(random, order.GoOnline, order.GoOnline, order.GoOnline, order.TakeBreak, order.GoOffline)
	case offer.ID != "" && (draw < 9 || offer.Transfer):
		command.Kind, command.Target = pick(random, order.Accept, order.Accept, order.Accept, order.Decline), offer.ID
	case draw < 5 || job.ID == "" && draw < 17:
		command.Kind, command.Target = order.Grab, c.draft(anyOrder).ListingID()
	case draw < 13 && job.ID != "":
		command.Target, command.Kind = job.ID, map[order.State]order.CommandKind{
			order.Assigned:  order.PickUp,
			order.PickedUp:  order.Depart,
			order.InTransit: order.Deliver,
			order.Returning: order.FinishReturn,
		}[job.State]
	default:
		command.Target = cmp.Or(job.ID, anyOrder)
		command.Kind = pick(random, order.Acknowledge, order.GiveBack, order.Transfer, order.Transfer,
			order.PickUp, order.Depart, order.Deliver, order.FailAttempt,
			order.StartReturn, order.FinishReturn, order.ReportLoss, order.Arrive, order.WithdrawTransfer)
	}
	answer := c.RunCommand(c.t.Context(), command, c.Now().Add(pick(random, 0, 0, 0, -time.Hour, time.Hour)))
	// A suspension turns the courier away before their command is looked at.
	if refusal.ReasonOf(answer) != refusal.CourierSuspended {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.answered = append(c.answered, sentCommand{command, fmt.Sprint(answer)})
	}
	return answer
}

func (c *chaos) round(agenda *Agenda, silent string) error {
	records := must(c.Couriers(c.t.Context(), CourierFilter{}, Page{}))
	fleet := fleetAtThePickup{now: c.Now(), silent: silent, records: records}
	quiet, _ := fleet.Courier(silent)
	snapshot := dispatch.Snapshot{Now: c.Now(), Rules: c.city.Rules, Fleet: fleet}
	due := must(agenda.Read(c.t.Context(), quiet.Route.OrderIDs()))
	for _, decision := range decide(snapshot, due) {
		err := c.Commit(c.t.Context(), decision)
		if err != nil && !errors.Is(err, ErrConflict) && refusal.ReasonOf(err) == "" {
			return err
		}
	}
	return nil
}

type fleetAtThePickup struct {
	now     time.Time
	silent  string
	records []courier.Courier
}

func (f fleetAtThePickup) Courier(id string) (dispatch.Courier, bool) {
	fix := courier.Fix{Point: geo.Point{Lat: 39.9, Lng: 116.4}, Time: f.now}
	c := dispatch.Courier{Connected: true, Fix: fix, HeardTime: f.now}
	c.Courier = &f.records[slices.IndexFunc(f.records, func(r courier.Courier) bool { return r.ID == id })]
	if id == f.silent {
		c.HeardTime = f.now.Add(-time.Hour)
	}
	return c, true
}

func (f fleetAtThePickup) Stopping(p geo.Point, radius float64) iter.Seq2[dispatch.Courier, float64] {
	return f.Within(p, radius)
}

func (f fleetAtThePickup) Within(geo.Point, float64) iter.Seq2[dispatch.Courier, float64] {
	return func(yield func(dispatch.Courier, float64) bool) {
		for _, record := range f.records {
			if c, _ := f.Courier(record.ID); c.Availability == courier.Online && !yield(c, 0) {
				return
			}
		}
	}
}
