package cluster

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// country is a made-up cluster, in which nodes do at once what place wants.
type country struct {
	cities  []string
	records []record
	holders
}

func newCountry(random *rand.Rand, holdsFew bool) *country {
	c := &country{holders: holders{owners: make(map[string]string), standbys: make(map[string]string)}}
	for i := range 1 + random.IntN(6) {
		c.records = append(c.records, record{Member: Member{ID: fmt.Sprint("n", i), HoldsFew: holdsFew}})
	}
	for i := range random.IntN(20) {
		c.cities = append(c.cities, fmt.Sprint("c", i))
		if random.IntN(5) > 0 {
			c.owners[c.cities[i]] = c.records[random.IntN(len(c.records))].ID
		}
	}
	return c
}

// settle returns how many times a city changed hands before nothing more was wanted.
func (c *country) settle(t *testing.T) (moves int) {
	for range 100 {
		wanted := place(c.cities, c.records, c.holders)
		if maps.Equal(wanted.owners, c.owners) && maps.Equal(wanted.standbys, c.standbys) {
			return moves
		}
		for _, city := range c.cities {
			owner, heir := c.owners[city], wanted.owners[city]
			switch {
			case owner == "":
				c.owners[city] = heir
			case owner != heir && (c.standbys[city] == heir || allHoldAll(c.records)):
				delete(c.owners, city)
				moves++
			}
		}
		c.standbys = wanted.standbys
	}
	t.Fatalf("it never settles: %+v", c)
	return 0
}

// loads returns each node's, with the weights that the first one has published.
func (c *country) loads(role map[string]string) (loads []int) {
	for _, r := range c.records {
		load := 0
		for city, node := range role {
			if node == r.ID {
				load += max(1, c.records[0].Weights[city])
			}
		}
		loads = append(loads, load)
	}
	return loads
}

func TestCitiesSpreadEvenlyWithTheFewestMoves(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	for i := range 2000 {
		c := newCountry(random, i%2 == 0)
		before := c.loads(c.owners)
		moves := c.settle(t)
		after, shed := c.loads(c.owners), 0
		for i := range after {
			shed += max(0, before[i]-after[i])
		}
		if slices.Max(after)-slices.Min(after) > 1 || moves != shed {
			t.Fatalf("%v became %v in %d moves", before, after, moves)
		}
		for _, city := range c.cities {
			needsStandby := len(c.records) > 1 && !allHoldAll(c.records)
			if standby := c.standbys[city]; standby == c.owners[city] || needsStandby != (standby != "") {
				t.Fatalf("%s has the standby %q in %+v", city, standby, c)
			}
		}
	}
}

func TestBusyCitiesSpreadByWeightAndAroundBrokenLinks(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	for range 2000 {
		c := newCountry(random, true)
		c.records[0].Weights = make(map[string]int)
		heaviest := 1
		for _, city := range c.cities {
			c.records[0].Weights[city] = 1 + random.IntN(10)*random.IntN(10)
			heaviest = max(heaviest, c.records[0].Weights[city])
		}
		c.settle(t)
		loads := c.loads(c.owners)
		if gap := slices.Max(loads) - slices.Min(loads); gap > max(heaviest*5/4, slices.Max(loads)/10) {
			t.Fatalf("the loads are %v, and the heaviest city weighs %d", loads, heaviest)
		}
		if len(c.records) < 3 {
			continue
		}
		c.records[0].Unlinked = []string{"n1"}
		c.settle(t)
		for _, city := range c.cities {
			if pair := c.owners[city] + c.standbys[city]; pair == "n0n1" || pair == "n1n0" || len(pair) != 4 {
				t.Fatalf("%s is held by %s", city, pair)
			}
		}
	}
}

func TestADeadNodesCitiesGoToTheirStandbys(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 0))
	for range 500 {
		c := newCountry(random, true)
		c.settle(t)
		isDead := func(_, node string) bool { return node == "n0" }
		orphans := maps.Clone(c.owners)
		maps.DeleteFunc(c.owners, isDead)
		maps.DeleteFunc(c.standbys, isDead)
		wanted := place(c.cities, c.records[1:], c.holders)
		for city, owner := range orphans {
			if owner == "n0" && wanted.owners[city] != c.standbys[city] {
				t.Fatalf("%s goes to %s, and not to %s", city, wanted.owners[city], c.standbys[city])
			}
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
