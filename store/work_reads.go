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
	city  string
	ids   []string
	done  chan struct{}
	works map[string]Work
	err   error
}

// Work reads a courier's work, as it is after the call began. A change that commits meanwhile may
// show only in part, but never as an offer or job that its order contradicts.
func (s *Store) Work(ctx context.Context, city, courierID string) (Work, error) {
	read := s.joinWorkRead(city, courierID)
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

func (s *Store) joinWorkRead(city, courierID string) *workRead {
	q := &s.workReads
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.IndexFunc(q.waiting, func(r *workRead) bool { return r.city == city && len(r.ids) < batchSize })
	if i < 0 {
		i, q.waiting = len(q.waiting), append(q.waiting, &workRead{city: city, done: make(chan struct{})})
	}
	if q.waiting[i].ids = append(q.waiting[i].ids, courierID); q.running < parallelWorkReads {
		q.running++
		s.spawn(func() {
			for read := q.next(); read != nil; read = q.next() {
				read.works, read.err = s.readWorks(s.open, read.city, read.ids)
				close(read.done)
			}
		})
	}
	return q.waiting[i]
}

// next returns nil when the reader that calls it is to end.
func (q *workReads) next() (read *workRead) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.running--
		return nil
	}
	read = q.waiting[0]
	q.waiting = slices.Delete(q.waiting, 0, 1)
	return read
}

func (s *Store) readWorks(ctx context.Context, city string, ids []string) (map[string]Work, error) {
	began := time.Now()
	records, err := s.reader.Courier.Query().Where(couriers.City(city), couriers.CourierIDIn(ids...)).All(ctx)
	if err != nil {
		return nil, err
	}
	open, err := s.reader.Offer.Query().Where(offers.City(city), offers.CourierIDIn(ids...), offers.State(order.Open)).
		Select(offers.FieldCourierID, offers.FieldOrderID).All(ctx)
	if err != nil {
		return nil, err
	}
	var orderIDs []string
	offered := make(map[string][]string)
	for _, row := range open {
		offered[row.CourierID], orderIDs = append(offered[row.CourierID], row.OrderID), append(orderIDs, row.OrderID)
	}
	for _, row := range records {
		orderIDs = append(orderIDs, row.Route.OrderIDs()...)
	}
	drafts, err := s.readDrafts(ctx, city, orderIDs)
	if err != nil {
		return nil, err
	}
	works := make(map[string]Work, len(records))
	for _, c := range lists.Map(records, courierOf) {
		var own []*order.Draft
		for _, id := range append(c.Route.OrderIDs(), offered[c.ID]...) {
			if i, found := slices.BinarySearchFunc(drafts, &order.Draft{Order: order.Order{ID: id}}, compareDrafts); found {
				own = append(own, drafts[i])
			}
		}
		works[c.ID] = workOf(c, own, s.Now())
		s.cache.learnCourier(c, offered[c.ID], began)
	}
	return works, nil
}
