// Package outbox sends a city's events to webhooks and a broker, from the node that owns
// the city. All that is still to send is in the database, and is marked as sent only
// afterwards. So a crash or a change of owner repeats an event, and never loses one.
package outbox

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/server/internal/egress"
	"github.com/courierd/courierd/server/internal/guard"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	pollEvery = time.Second
	// Resting lets a burst of events share one commit.
	rest = 100 * time.Millisecond
)

// Config says where events go.
type Config struct {
	Store *store.Store
	// Encode returns an event's JSON.
	Encode func(order.Notice) ([]byte, error)
	// AMQP is a broker's URL, or "".
	AMQP         string
	AllowPrivate bool
	Log          *slog.Logger
}

// Sender sends the events of the cities that it is run for.
type Sender struct {
	Config
	client *http.Client
}

// New returns a sender.
func New(config Config) *Sender {
	return &Sender{Config: config, client: egress.NewClient(config.AllowPrivate, parallelPosts)}
}

// Close drops idle connections.
func (s *Sender) Close() { s.client.CloseIdleConnections() }

// Run sends a city's events until ctx ends. outgoing receives when a change has left something to send.
func (s *Sender) Run(ctx context.Context, city string, idle *wake.Rest, outgoing <-chan struct{}) {
	numbered := make(chan struct{}, 1)
	var running guard.Group
	if s.AMQP != "" {
		running.Go(ctx, func() { s.publish(ctx, city, numbered) })
	}
	running.Go(ctx, func() {
		// Each webhook has a goroutine of its own while it has work, so a slow one delays no other.
		var busy sync.Map
		again := make(chan struct{}, 1)
		pacer := wake.Pacer{Rest: idle}
		for wake.After(ctx, rest) && pacer.OnEither(ctx, pollEvery-rest, outgoing, again) {
			more, err := s.Store.Shard(city).NumberNotices(ctx)
			wake.Nudge(numbered)
			if more {
				wake.Nudge(again)
			}
			if err == nil {
				err = s.startWebhooks(ctx, city, &running, &busy)
			}
			s.report(ctx, city, err)
		}
	})
	running.Wait()
}

// startWebhooks starts a worker for each webhook that has something due, and is not among the busy.
func (s *Sender) startWebhooks(ctx context.Context, city string, running *guard.Group, busy *sync.Map) error {
	due, err := s.Store.Shard(city).DueWebhooks(ctx)
	for _, id := range due {
		if _, taken := busy.LoadOrStore(id, nil); taken {
			continue
		}
		running.Go(ctx, func() {
			defer busy.Delete(id)
			s.report(ctx, city, s.deliver(ctx, city, id))
		})
	}
	return err
}

func (s *Sender) report(ctx context.Context, city string, err error) {
	if err != nil && ctx.Err() == nil && !store.Unavailable(err) {
		s.Log.Error("sending events failed, and will be tried again", "city", city, "error", err)
	}
}
