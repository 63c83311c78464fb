package server_test

import (
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/testserver"
	"github.com/courierd/courierd/server"
)

func TestAnOldOrderLosesItsSearchesOnceItsRetentionHasEnded(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		retentionDays *int
		// The first order finished this many days ago, and the second two days later.
		age int
	}{
		"by default": {nil, 31},
		"as chosen":  {new(3), 4},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := start(t, server.Config{RetentionDays: c.retentionDays})
			n.Register("other")
			restartDaysAgo := func(days int) {
				n.Stop()
				n.Config.Clock = func() time.Time { return time.Now().AddDate(0, 0, -days) }
				n.Start()
			}
			searchAndCancel := func() (route string) {
				route = "/v1/cities/" + testserver.City + "/orders/" + n.Place()
				n.eventually(func() (any, bool) {
					got := n.rest("GET "+route+":explain", "")
					return got.body, got.at("searches.0.trigger") == "SEARCH_TRIGGER_RELEASED"
				})
				n.expect(n.rest("POST "+route+":cancel", `{"reason":"no longer wanted"}`), 200)
				return route
			}
			restartDaysAgo(c.age)
			old := searchAndCancel()
			events := n.rest("GET "+old+"/events", "").body
			restartDaysAgo(c.age - 2)
			recent := searchAndCancel()
			restartDaysAgo(0)

			isPruned := func(route string) (any, bool) {
				got := n.rest("GET "+route+":explain?courierId=other", "")
				return got.body, strings.Contains(got.at("courier.summary"), "no longer kept")
			}
			n.eventually(func() (any, bool) { return isPruned(old) })
			if got, pruned := isPruned(recent); pruned {
				t.Errorf("the more recent order: %v", got)
			}
			if after := n.expect(n.rest("GET "+old+"/events", ""), 200).body; after != events {
				t.Errorf("its events were %s, and are %s", events, after)
			}
			n.RequireCleanAudit()
		})
	}
}
