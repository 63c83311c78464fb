package outbox

import (
	"context"
	"errors"
	"net"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/server/internal/wake"
)

// Exchange is a durable topic exchange. A routing key is the city, a full stop and the event's type.
const Exchange = "courierd.events"

const (
	// A broker that is short of memory or disk stops reading, and would hold a publisher for ever.
	brokerTimeout = 30 * time.Second
	redialAfter   = time.Second
	idleLookEvery = time.Minute
)

// CheckAMQP refuses a URL that could never work. Its error leaves the URL out, for the password's sake.
func CheckAMQP(address string) error {
	if _, err := amqp.ParseURI(address); err != nil {
		return errors.New("--amqp should read amqp://user:password@host:5672/vhost, or begin with amqps://")
	}
	return nil
}

// publish follows the feed, from where the broker last confirmed it.
func (s *Sender) publish(ctx context.Context, city string, numbered <-chan struct{}) {
	p := &publisher{Sender: s, city: city, refused: make(map[string]bool)}
	for failing := false; ; {
		err := p.connect(ctx, numbered, func() {
			if failing {
				s.Log.Info("the broker takes events again", "city", city)
			}
			failing = false
		})
		if !failing && ctx.Err() == nil && !s.Store.Down() {
			failing = true
			s.Log.Warn("publishing to the broker failed; events wait for it", "city", city, "error", err)
		}
		if !wake.After(ctx, redialAfter) {
			return
		}
	}
}

// connect publishes on one connection until that fails. Closing the socket is what ends a call that hangs.
func (p *publisher) connect(ctx context.Context, numbered <-chan struct{}, working func()) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	watchdog := time.AfterFunc(brokerTimeout, hangUp)
	defer watchdog.Stop()
	conn, err := amqp.DialConfig(p.AMQP, amqp.Config{
		Heartbeat:  10 * time.Second,
		Locale:     "en_US",
		Properties: amqp.Table{"connection_name": "courierd " + p.city},
		Dial: func(network, address string) (net.Conn, error) {
			var dialer net.Dialer
			socket, err := dialer.DialContext(ctx, network, address)
			if err == nil {
				context.AfterFunc(ctx, func() { _ = socket.Close() })
			}
			return socket, err
		},
	})
	if err != nil {
		return err
	}
	channel, err := openExchange(conn)
	if err != nil {
		return err
	}
	if err := channel.Confirm(false); err != nil {
		return err
	}
	for !channel.IsClosed() {
		watchdog.Reset(brokerTimeout)
		more, err := p.step(ctx, channel)
		// The events that a cursor followed may be pruned while a city is quiet.
		if refusal.ReasonOf(err) == refusal.CursorExpired {
			p.loaded = false
		}
		if err != nil {
			return err
		}
		working()
		// Each look for new events nudges this, and a city that rests makes none.
		watchdog.Stop()
		if !more && !wake.On(ctx, idleLookEvery, numbered) {
			return ctx.Err()
		}
	}
	return amqp.ErrClosed
}

// openExchange returns a channel on which the exchange exists. It declares only one that is missing, since
// the broker refuses a declaration that lacks the operator's arguments, such as an alternate exchange.
func openExchange(conn *amqp.Connection) (*amqp.Channel, error) {
	const durable = true
	channel, err := conn.Channel()
	if err != nil {
		return nil, err
	}
	err = channel.ExchangeDeclarePassive(Exchange, amqp.ExchangeTopic, durable, false, false, false, nil)
	if refused, ok := errors.AsType[*amqp.Error](err); !ok || refused.Code != amqp.NotFound {
		return channel, err
	}
	// The refusal has closed the first channel.
	if channel, err = conn.Channel(); err != nil {
		return nil, err
	}
	return channel, channel.ExchangeDeclare(Exchange, amqp.ExchangeTopic, durable, false, false, false, nil)
}
