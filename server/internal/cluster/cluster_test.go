package cluster

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestCitiesSpreadEvenlyAndThenStay(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	for range 2000 {
		var cities, fit []string
		owners := make(map[string]string)
		for i := range 1 + random.IntN(5) {
			fit = append(fit, fmt.Sprint("n", i))
		}
		for i := range random.IntN(20) {
			cities = append(cities, fmt.Sprint("c", i))
			owners[cities[i]] = fmt.Sprint("n", random.IntN(7))
		}
		wanted := spread(cities, fit, owners)
		shares, gained, lost := make([]int, len(fit)), make(map[string]bool), make(map[string]bool)
		for _, city := range cities {
			shares[slices.Index(fit, wanted[city])]++
			if wanted[city] != owners[city] {
				gained[wanted[city]], lost[owners[city]] = true, true
			}
		}
		gainedAndLost := func(node string) bool { return gained[node] && lost[node] }
		if slices.Max(shares)-slices.Min(shares) > 1 || slices.ContainsFunc(fit, gainedAndLost) {
			t.Fatalf("%v among %v became %v", owners, fit, wanted)
		}
		if again := spread(cities, fit, wanted); !maps.Equal(again, wanted) {
			t.Fatalf("%v moved on to %v", wanted, again)
		}
	}
}

func TestSomeNodeStaysFitUnlessNoneHasADatabase(t *testing.T) {
	for want, members := range map[string][]Member{
		"b c": {{ID: "c"}, {ID: "a", Isolated: true}, {ID: "b"}},
		"c":   {{ID: "c", Isolated: true}, {ID: "a", NoDatabase: true}, {ID: "b", Isolated: true}},
		"z":   {{ID: "z", Isolated: true}, {ID: "a"}},
		"":    {{ID: "a", NoDatabase: true}},
	} {
		if got := strings.Join(fitAmong(members), " "); got != want {
			t.Errorf("of %+v, %q are fit", members, got)
		}
	}
}

// A node of another version would take a renamed field for zero, in silence.
func TestTheFieldsThatNodesSendKeepTheirNames(t *testing.T) {
	for path, names := range map[string]string{
		"":                       "Report Changes Digests Presences",
		"Report":                 "Member Streams Epochs",
		"Report.Member":          "ID Version PeerAddress StartTime NoDatabase Isolated",
		"Changes":                "City Couriers OrderIDs CourierIDs Outgoing Reread",
		"Changes.Couriers":       "City ID Version Name Phone Vehicle Rating RatingCount LoadLimit ZoneIDs Availability ShiftEnd Suspended SuspensionReason Route CreateTime",
		"Changes.Couriers.Route": "OrderID Kind Point Ready Opens Promised Grams",
		"Digests":                "City Epoch Pool Suggestions Forecasts",
		"Digests.Forecasts":      "Pickup Dropoff",
		"Presences":              "CourierID Fix Heard Opened Ignored",
		"Presences.Fix":          "Point Time Ahead Heading HasHeading ErrorMeters",
		"Presences.Fix.Point":    "Lat Lng",
	} {
		for _, name := range strings.Fields(names) {
			kind := reflect.TypeFor[news]()
			for _, step := range strings.Fields(strings.ReplaceAll(path, ".", " ") + " " + name) {
				field, found := kind.FieldByName(step)
				if !found {
					t.Fatalf("%s.%s is gone", path, name)
				}
				for kind = field.Type; kind.Kind() == reflect.Slice || kind.Kind() == reflect.Map; {
					kind = kind.Elem()
				}
			}
		}
	}
}
