package roads

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/travel"
	"github.com/courierd/courierd/server/internal/egress"
)

// This is what routes and tables share: how OSRM is called, and how far its answers are believed.

const (
	failuresToBreak = 3
	breakLasts      = 15 * time.Second
	maxAnswerBytes  = 1 << 20
	// Unless told otherwise OSRM starts from the nearest road that it has, even in another city.
	snapMeters = 500
	// No road is this much longer than the straight line, but for a short hop across a river.
	maxDetour, freeDetourMeters = 10, 20_000
	// This is 5 km/h, at which OSRM's own walkers go.
	walkedMetersPerSecond = 5 / 3.6
)

var profiles = map[courier.Vehicle]string{courier.Walking: "foot", courier.Bicycle: "bike", courier.Car: "car"}

func newBreaker[Answer any](log *slog.Logger, warning string) *gobreaker.CircuitBreaker[Answer] {
	return gobreaker.NewCircuitBreaker[Answer](gobreaker.Settings{
		Timeout:     breakLasts,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failuresToBreak },
		// A caller who hangs up is no failure of the router's.
		IsExcluded: func(err error) bool { return errors.Is(err, context.Canceled) },
		IsSuccessful: func(err error) bool {
			if err != nil {
				log.Warn(warning, "error", err)
			}
			return err == nil
		},
	})
}

func (r *Router) addressOf(service string, vehicle courier.Vehicle, points []geo.Point, query string) string {
	profile := profiles[travel.Profile(vehicle)]
	base := strings.ReplaceAll(r.base, "{profile}", profile)
	pairs := lists.Map(points, func(p geo.Point) string { return fmt.Sprintf("%.5f,%.5f", p.Lng, p.Lat) })
	return fmt.Sprintf("%s/%s/v1/%s/%s?%s", base, service, profile, strings.Join(pairs, ";"), query)
}

// get reads an answer whatever its status, since OSRM gives its reasons in the body.
func (r *Router) get(ctx context.Context, address string, timeout time.Duration, answer any) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, err
	}
	response, err := r.client.Do(request)
	if err != nil {
		return 0, egress.WithoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	if err := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(answer); err != nil {
		return 0, fmt.Errorf("its answer, with status %d, is not OSRM's: %w", response.StatusCode, err)
	}
	return response.StatusCode, nil
}

// waypoint is where OSRM has put a point on a road. Distance is how far it had to move it.
type waypoint struct{ Distance float64 }

func metersOffRoad(waypoints []waypoint, index int) float64 {
	if index >= len(waypoints) {
		return 0
	}
	return min(max(0, waypoints[index].Distance), 2*snapMeters)
}

// doorToDoor adds what OSRM leaves out: the walks between the two points and their roads.
func doorToDoor(roadSeconds, offRoadMeters, straightMeters float64) (took, walked time.Duration) {
	if straightMeters <= offRoadMeters {
		// Nobody goes out to the road to reach a door that is nearer than the road.
		roadSeconds, offRoadMeters = 0, straightMeters
	}
	walked = time.Duration(offRoadMeters / walkedMetersPerSecond * float64(time.Second))
	return walked + time.Duration(roadSeconds*float64(time.Second)), walked
}

func isAbsurd(roadMeters, straightMeters float64) bool {
	return roadMeters > max(maxDetour*straightMeters, freeDetourMeters)
}

func plausible(value *float64) bool { return value != nil && *value >= 0 && *value < 1e7 }
