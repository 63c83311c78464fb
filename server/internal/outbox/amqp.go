package outbox

import (
	"context"
	"errors"
	"net"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/server/internal/wake"
)

// Exchange is a durable topic exchange. A routing key is the city, a full stop and the event's type.
const Exchange = "courierd.events"

const (
	publishedAtOnce = 200
	// A broker that is short of memory or disk stops reading, and would hold a publisher for ever.
	brokerTimeout = 30 * time.Second
	redialAfter   = time.Second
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
	for failing := false; ; {
		err := s.connect(ctx, city, numbered, func() {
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
func (s *Sender) connect(ctx context.Context, city string, numbered <-chan struct{}, working func()) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	watchdog := time.AfterFunc(brokerTimeout, hangUp)
	defer watchdog.Stop()
	conn, err := amqp.DialConfig(s.AMQP, amqp.Config{
		Heartbeat:  10 * time.Second,
		Locale:     "en_US",
		Properties: amqp.Table{"connection_name": "courierd " + city},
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
	channel, err := conn.Channel()
	if err != nil {
		return err
	}
	const durable = true
	if err := channel.ExchangeDeclare(Exchange, amqp.ExchangeTopic, durable, false, false, false, nil); err != nil {
		return err
	}
	if err := channel.Confirm(false); err != nil {
		return err
	}
	cursor, err := s.Store.Shard(city).Published(ctx)
	for err == nil && !channel.IsClosed() {
		watchdog.Reset(brokerTimeout)
		var notices []order.Notice
		notices, cursor, err = s.Store.Shard(city).Notices(ctx, "", cursor, publishedAtOnce)
		if len(notices) > 0 {
			if err = s.confirm(ctx, channel, notices); err == nil {
				err = s.Store.Shard(city).SetPublished(ctx, cursor)
			}
		}
		if err != nil {
			return err
		}
		working()
		if len(notices) < publishedAtOnce && !wake.On(ctx, pollEvery, numbered) {
			return ctx.Err()
		}
	}
	return errors.Join(err, amqp.ErrClosed)
}

// confirm returns nil once the broker has taken responsibility for every notice.
func (s *Sender) confirm(ctx context.Context, channel *amqp.Channel, notices []order.Notice) error {
	confirmations := make([]*amqp.DeferredConfirmation, len(notices))
	for i, n := range notices {
		body, err := s.Encode(n)
		if err != nil {
			return err
		}
		key := n.City + "." + n.Type
		message := amqp.Publishing{
			MessageId:    n.ID(),
			Type:         n.Type,
			Timestamp:    n.Time,
			AppId:        "courierd",
			ContentType:  "application/json",
			DeliveryMode: amqp.Persistent,
			Body:         body,
		}
		confirmations[i], err = channel.PublishWithDeferredConfirmWithContext(ctx, Exchange, key, false, false, message)
		if err != nil {
			return err
		}
	}
	for _, confirmation := range confirmations {
		if taken, err := confirmation.WaitContext(ctx); !taken {
			return errors.Join(errors.New("the broker did not confirm an event"), err)
		}
	}
	return nil
}
