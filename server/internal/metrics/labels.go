package metrics

import (
	"sync"
	"time"

	"github.com/courierd/courierd/store"
)

const (
	// DefaultMostCities keeps /metrics under about 500 kB.
	DefaultMostCities = 100
	// No city's ID can be this.
	otherCities = "_other"
)

// labels bounds the series. A city has its own from when it first needs them, while there is room.
// All later ones share those of otherCities.
type labels struct {
	most int

	mu  sync.Mutex
	own map[string]bool
	// shared holds the gauges of the cities that share, unless all of one's are zero.
	shared map[string]gauges
}

// gauges is what the owner of a city last found.
type gauges struct {
	waiting int
	oldest  time.Duration
	piles   store.Backlogs
}

// of returns a city's label, and gives it its own if it can.
func (l *labels) of(city string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.claim(city)
}

func (l *labels) claim(city string) string {
	if !l.own[city] && len(l.own) >= l.most {
		return otherCities
	}
	l.own[city] = true
	return city
}

// has reports whether a city has its own.
func (l *labels) has(city string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.own[city]
}

func (l *labels) forget(city string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.own, city)
}

// show has set show a city's gauges, or their sum with the others'. Zeros take no label.
func (l *labels) show(city string, found gauges, set func(label string, shown gauges)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, shares := l.shared[city]
	isZero := found == gauges{}
	if !shares && isZero && !l.own[city] {
		return
	}
	if !shares && l.claim(city) == city {
		set(city, found)
		return
	}
	l.shared[city] = found
	if isZero {
		delete(l.shared, city)
	}
	var sum gauges
	for _, g := range l.shared {
		sum.waiting += g.waiting
		sum.oldest = max(sum.oldest, g.oldest)
		sum.piles.Attention += g.piles.Attention
		sum.piles.Deliveries += g.piles.Deliveries
		sum.piles.Unpublished += g.piles.Unpublished
		sum.piles.DeadLetters += g.piles.DeadLetters
	}
	set(otherCities, sum)
}
