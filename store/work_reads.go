package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	couriers "github.com/courierd/courierd/store/internal/ent/courier"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
)

// When a whole fleet reconnects, the other connections stay free for orders.
const parallelWorkReads = 4

// workReads lets those who ask for their work at the same time share three queries.
type workReads struct {
	mu      sync.Mutex
	waiting []*workRead
	running int
}

// workRead is one city's couriers, to be read together. Its results are set before done is closed.
type workRead struct {
	shard      *Shard
	courierIDs []string
	done       chan struct{}
	works      map[string]Work
	err        error
}

// Work reads a courier's work, as it is after the call began. A change that commits meanwhile may
// show only in part, but never as an offer or job that its order contradicts.
func (s *Shard) Work(ctx context.Context, courierID string) (Work, error) {
	read := s.store.workReads.join(s, courierID)
	select {
	case <-read.done:
	case <-ctx.Done():
		return Work{}, ctx.Err()
	}
	work, found := read.works[courierID]
	if !found && read.err == nil {
		return work, courier.NotFound(courierID)
	}
	return work, read.err
}

// join adds a courier to a read that has yet to begin.
func (q *workReads) join(shard *Shard, courierID string) *workRead {
	q.mu.Lock()
	defer q.mu.Unlock()
	hasRoom := func(r *workRead) bool { return r.shard == shard && len(r.courierIDs) < batchSize }
	i := slices.IndexFunc(q.waiting, hasRoom)
	if i < 0 {
		i = len(q.waiting)
		q.waiting = append(q.waiting, &workRead{shard: shard, done: make(chan struct{})})
	}
	read := q.waiting[i]
	read.courierIDs = append(read.courierIDs, courierID)
	if q.running < parallelWorkReads {
		q.running++
		shard.store.inBackground(q.readUntilNoneWaits)
	}
	return read
}

func (q *workReads) readUntilNoneWaits() {
	for read := q.next(); read != nil; read = q.next() {
		read.works, read.err = read.shard.readWorks(read.shard.store.open, read.courierIDs)
		close(read.done)
	}
}

// next returns nil when the reader that calls it is to end.
func (q *workReads) next() *workRead {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.running--
		return nil
	}
	read := q.waiting[0]
	q.waiting = slices.Delete(q.waiting, 0, 1)
	return read
}

func (s *Shard) readWorks(ctx context.Context, courierIDs []string) (map[string]Work, error) {
	began := time.Now()
	courierRows, err := s.reader.Courier.Query().Where(couriers.CourierIDIn(courierIDs...)).All(ctx)
	if err != nil {
		return nil, err
	}
	openOffers, err := s.reader.Offer.Query().
		Where(offers.CourierIDIn(courierIDs...), offers.State(order.Open)).
		Select(offers.FieldCourierID, offers.FieldOrderID).
		All(ctx)
	if err != nil {
		return nil, err
	}

	var orderIDs []string
	offered := make(map[string][]string)
	for _, row := range openOffers {
		offered[row.CourierID] = append(offered[row.CourierID], row.OrderID)
		orderIDs = append(orderIDs, row.OrderID)
	}
	for _, row := range courierRows {
		orderIDs = append(orderIDs, row.Route.OrderIDs()...)
	}
	drafts, err := s.readDrafts(ctx, orderIDs)
	if err != nil {
		return nil, err
	}
	draftsByID := make(map[string]*order.Draft, len(drafts))
	for _, d := range drafts {
		draftsByID[d.ID] = d
	}

	works := make(map[string]Work, len(courierRows))
	for _, c := range lists.Map(courierRows, courierOf) {
		var own []*order.Draft
		for _, id := range append(c.Route.OrderIDs(), offered[c.ID]...) {
			if d := draftsByID[id]; d != nil {
				own = append(own, d)
			}
		}
		works[c.ID] = workOf(c, own, s.Now())
		s.store.cache.LearnCourier(c, offered[c.ID], began)
	}
	return works, nil
}
