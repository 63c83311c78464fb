package cluster

import (
	"fmt"
	"maps"
	"math/rand/v2"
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
