//go:build unix

package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lab/process"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// Each figure is the median of this many rounds.
const againstRounds = 3

// rival is one of two versions that take turns, so that a slow minute of the machine falls on both.
type rival struct {
	*market
	// rounds holds what each round measured, by the figure's name.
	rounds map[string][]float64
}

func (r *rival) note(name string, value float64) { r.rounds[name] = append(r.rounds[name], value) }

func (r *rival) median(name string) float64 { return quantile(r.rounds[name], 0.5) }

// against gives this version and an earlier one the same orders.
func (b *bench) against(ctx context.Context) error {
	return b.withRival(ctx, "current", b.Courierd, func(current *rival) error {
		return b.withRival(ctx, "release", b.Against, func(release *rival) error {
			return b.compare(ctx, current, release)
		})
	})
}

func (b *bench) compare(ctx context.Context, current, release *rival) error {
	length := max(b.Window/againstRounds, min(b.Window, 4*time.Second))
	lives := func(r *rival) error {
		r.profile(ctx, r.Name+"_lives", length)
		perSecond, cpuMillis, err := r.saturate(ctx, length)
		r.note("lives_per_second", perSecond)
		r.note("life_cpu_ms", cpuMillis)
		return err
	}
	offers := func(r *rival) error {
		delays, err := r.placeSteadily(ctx, release.median("lives_per_second")/2, length)
		r.note("offer_p50_ms", delays.quantile(0.5))
		return err
	}
	// Each is overloaded by the measure of its own peak, or the faster would have an easier task.
	overload := func(r *rival) error {
		delays, _, err := r.flood(ctx, overloadFactor*r.median("lives_per_second"), length*3/2)
		r.note("overload_offer_p99_ms", delays.quantile(0.99))
		return err
	}
	for _, measure := range []func(*rival) error{lives, offers, overload} {
		for range againstRounds {
			if err := errors.Join(measure(release), measure(current)); err != nil {
				return err
			}
		}
	}
	for _, name := range []string{"lives_per_second", "life_cpu_ms", "offer_p50_ms", "overload_offer_p99_ms"} {
		b.record("current_"+name, current.median(name))
		b.record("release_"+name, release.median(name))
	}
	b.ratio("lives_vs_release", "current_lives_per_second", "release_lives_per_second")
	b.ratio("offer_p50_vs_release", "current_offer_p50_ms", "release_offer_p50_ms")
	b.ratio("overload_p99_vs_release", "current_overload_offer_p99_ms", "release_overload_offer_p99_ms")
	return nil
}

// withRival runs work on a market that it knows only through the API, and has the binary audit it afterwards.
func (b *bench) withRival(ctx context.Context, name, binary string, work func(*rival) error) error {
	return b.withNodeOf(ctx, nodePlan{name: name, binary: binary}, func(n *node) error {
		if err := n.registerMarket(ctx); err != nil {
			return fmt.Errorf("setting up a city on %s: %w", binary, err)
		}
		err := n.withMarket(ctx, func(m *market) error {
			return work(&rival{market: m, rounds: make(map[string][]float64)})
		})
		if err != nil {
			return err
		}
		audit := []string{binary, "audit", "--data", n.storage.DataDir}
		if n.storage.MySQL != "" {
			audit = []string{binary, "audit", "--mysql", n.storage.MySQL}
		}
		_, err = process.Run(ctx, audit...)
		return err
	})
}

// registerMarket does through the API what marketSeed does in the database.
func (n *node) registerMarket(ctx context.Context) error {
	city := &pb.City{Id: marketCity, Currency: "CNY", TimeZone: "UTC", Center: client.Point(center.Lat, center.Lng)}
	if _, err := n.api.Cities.CreateCity(ctx, &pb.CreateCityRequest{City: city}); err != nil {
		return err
	}
	if err := n.setPlanner(ctx, pb.Planner_PLANNER_SCORE); err != nil {
		return err
	}
	points := n.marketCrowd().points
	return each(ctx, len(points), 32, func(i int) error {
		record := &pb.Courier{Id: courierID(i), DisplayName: courierID(i), Vehicle: pb.Vehicle_VEHICLE_MOTORCYCLE}
		_, err := n.api.Couriers.CreateCourier(ctx, &pb.CreateCourierRequest{City: marketCity, Courier: record})
		if err != nil {
			return err
		}
		signed := n.sign(access.Courier, courierID(i), marketCity)
		token := func(context.Context) (string, error) { return signed, nil }
		link := n.api.OpenLink(ctx, client.LinkConfig{Token: token})
		defer link.Close()
		link.Report(&pb.Fix{Point: client.Point(points[i].Lat, points[i].Lng)})
		return link.GoOnline(ctx)
	})
}
