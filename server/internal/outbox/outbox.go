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
	// nudges holds a channel for each city that is being run.
	nudges sync.Map
}

// New returns a sender.
func New(config Config) *Sender {
	return &Sender{Config: config, client: newClient(config.AllowPrivate)}
}

// Close drops idle connections.
func (s *Sender) Close() { s.client.CloseIdleConnections() }

// Notice starts sending soon, if a change has left something to send.
func (s *Sender) Notice(change store.Change) {
	stored, _ := s.nudges.Load(change.CityID)
	if nudge, _ := stored.(chan struct{}); change.Outgoing {
		wake.Nudge(nudge)
	}
}

// Run sends a city's events until ctx ends.
func (s *Sender) Run(ctx context.Context, city string) {
	nudge, numbered := make(chan struct{}, 1), make(chan struct{}, 1)
	s.nudges.Store(city, nudge)
	defer s.nudges.Delete(city)
	var running sync.WaitGroup
	defer running.Wait()
	if s.AMQP != "" {
		running.Go(func() { s.publish(ctx, city, numbered) })
	}
	// Each webhook has a goroutine of its own while it has work, so a slow one delays no other.
	var busy sync.Map
	for wake.After(ctx, rest) && wake.On(ctx, pollEvery-rest, nudge) {
		more, err := s.Store.Shard(city).NumberNotices(ctx)
		if wake.Nudge(numbered); more {
			wake.Nudge(nudge)
		}
		var due []string
		if err == nil {
			due, err = s.Store.Shard(city).DueWebhooks(ctx)
		}
		s.report(ctx, city, err)
		for _, id := range due {
			if _, taken := busy.LoadOrStore(id, nil); !taken {
				running.Go(func() {
					defer busy.Delete(id)
					s.report(ctx, city, s.deliver(ctx, city, id))
				})
			}
		}
	}
}

func (s *Sender) report(ctx context.Context, city string, err error) {
	if err != nil && ctx.Err() == nil && !store.Unavailable(err) {
		s.Log.Error("sending events failed, and will be tried again", "city", city, "error", err)
	}
}
