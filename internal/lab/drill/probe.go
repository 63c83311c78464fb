//go:build unix

package drill

import (
	"context"
	"crypto/rand"
	random "math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/courierd/courierd/client"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// probe times how long a city goes without dispatch.
type probe struct {
	wanted atomic.Pointer[awaitedOffer]
	// lastOffer holds, by a node's address, when a courier on it last had an offer.
	lastOffer sync.Map
}

func (p *probe) offeredOn(node string, since time.Time) bool {
	stored, _ := p.lastOffer.Load(node)
	last, _ := stored.(time.Time)
	return last.After(since)
}

// awaitedOffer is an offer of an order with a reference, on any node but one.
type awaitedOffer struct {
	city, reference, notOn string
	seen                   chan time.Time
	// onBroken is when a courier on that node first got one, if any did.
	onBroken atomic.Pointer[time.Time]
}

func (p *probe) see(city string, offer *pb.Offer, node string) {
	p.lastOffer.Store(node, time.Now())
	s := p.wanted.Load()
	isAwaited := func(job *pb.Job) bool { return job.GetReference() == s.reference }
	if s == nil || city != s.city || !slices.ContainsFunc(offer.GetJobs(), isAwaited) {
		return
	}
	if s.notOn != "" && node == s.notOn {
		s.onBroken.CompareAndSwap(nil, new(time.Now()))
	} else if p.wanted.CompareAndSwap(s, nil) {
		s.seen <- time.Now()
	}
}

// timeToOffer places orders until one is offered to a courier who is not on the broken
// node, which may be nil. It returns the seconds from the fault to then.
func (d *drill) timeToOffer(ctx context.Context, city string, broken *node, fault time.Time) float64 {
	s := &awaitedOffer{city: city, reference: rand.Text(), seen: make(chan time.Time, 1)}
	var working []*client.Client
	for _, n := range d.nodes {
		if n == broken {
			s.notOn = n.grpcAddr
		} else {
			working = append(working, n.direct)
		}
	}
	d.probe.wanted.Store(s)
	draw, giveUp := random.New(random.NewPCG(d.random.Uint64(), 0)), time.After(patience)
	// The first wait too, so that an owner which is stopping cannot offer them. They are
	// several, since each may well go to a courier on that node.
	for pause, count := 100*time.Millisecond, 6; ; pause, count = min(pause*5/4, time.Second), 1 {
		select {
		case <-time.After(pause):
			for range count {
				e := newOrderPlan(city, draw)
				e.request.Reference = s.reference
				d.send(ctx, working, e)
			}
			continue
		case seen := <-s.seen:
			if earlier := s.onBroken.Load(); earlier != nil {
				d.say("  a new offer, but to a courier on %s, after %.2f s", broken.Name, earlier.Sub(fault).Seconds())
			}
			d.say("  a new offer in %s after %.2f s", city, seen.Sub(fault).Seconds())
			return float64(seen.Sub(fault).Milliseconds()) / 1000
		case <-giveUp:
			d.violate("city %s made no offer for %v", city, patience)
		case <-ctx.Done():
		}
		return time.Since(fault).Seconds()
	}
}
