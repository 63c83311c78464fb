package messenger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/contact"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/guard"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	pollEvery = 500 * time.Millisecond
	// A city that sends nothing is looked at only for what it has left over.
	idlePollEvery = time.Minute
	parallelSends = 8
	// By then a call has ended, and the provider's records show it.
	lookAgainAfter = 3 * callTimeout
)

// Messenger sends the messages of the cities that it is run for.
type Messenger struct {
	*Senders
	Store *store.Store
	Key   token.Key
	// PublicURL is where browsers reach the server, with no slash at its end.
	PublicURL string
	Log       *slog.Logger
}

// Estimate returns when an order is expected at its door, or the zero time.
type Estimate func(*order.Order) time.Time

// Run sends a city's messages until ctx ends.
func (m *Messenger) Run(ctx context.Context, cityID string, rest *wake.Rest, estimate Estimate) {
	var polled time.Time
	pacer := wake.Pacer{Rest: rest}
	for pacer.After(ctx, pollEvery) {
		known, err := m.Store.Shard(cityID).KnownCity(ctx)
		if err == nil && (len(known.Contact.Channels) > 0 || time.Since(polled) > idlePollEvery) {
			polled = time.Now()
			var sent int
			if sent, err = m.sendDue(ctx, known, estimate); sent > 0 {
				// A retry may be due before the city meant to wake.
				rest.Stir()
			}
		}
		m.report(ctx, cityID, err)
	}
}

// sendDue deals with the messages that are due, and counts them. Those of one order go one after another.
func (m *Messenger) sendDue(ctx context.Context, in city.City, estimate Estimate) (int, error) {
	due, err := m.Store.Shard(in.ID).DueMessages(ctx)
	byOrder := make(map[string][]contact.Message)
	for _, message := range due {
		byOrder[message.OrderID] = append(byOrder[message.OrderID], message)
	}
	work := make(chan []contact.Message, len(byOrder))
	for _, messages := range byOrder {
		work <- messages
	}
	close(work)
	var workers guard.Group
	for range min(parallelSends, len(byOrder)) {
		workers.Go(ctx, func() {
			for messages := range work {
				for _, message := range messages {
					m.report(ctx, in.ID, m.attend(ctx, in, &message, estimate))
				}
			}
		})
	}
	workers.Wait()
	return len(due), err
}

func (m *Messenger) attend(ctx context.Context, in city.City, message *contact.Message, estimate Estimate) error {
	shard := m.Store.Shard(in.ID)
	o, err := shard.Order(ctx, message.OrderID)
	if err != nil {
		return err
	}
	arrival := estimate(&o)
	text, err := m.Compose(ctx, in, &o, message.Kind, "", arrival)
	if err != nil {
		return err
	}
	if message.State == contact.Sending && m.settleLastTry(ctx, message, text) {
		return shard.SaveMessage(ctx, message)
	}
	now := m.Store.Now()
	if message.Hold(contact.Situation{Settings: in.Contact, Order: &o, Now: now.In(in.TimeZone), Arrival: arrival}) {
		return shard.SaveMessage(ctx, message)
	}
	letter, err := m.address(in.Contact, o.Dropoff.ContactPhone, o.Dropoff.ContactEmail)
	if err == nil && text.Body == "" {
		err = errors.New("each line of its template needs a value that the order lacks")
	}
	if err != nil {
		message.End(contact.Failed, err.Error())
		return shard.SaveMessage(ctx, message)
	}
	letter.Text, letter.ID = text, letterID(message)
	message.Begin(letter.Channel, letter.To, letter.Body, now, lookAgainAfter)
	if err := shard.SaveMessage(ctx, message); err != nil {
		return err
	}
	m.noteOutcome(message, m.Send(ctx, letter))
	// A node that is stopping leaves it as being sent, for the city's next owner.
	return shard.SaveMessage(ctx, message)
}

// letterID is short enough for any provider, and tells it nothing.
func letterID(message *contact.Message) string {
	sum := sha256.Sum256([]byte(message.OrderID + "/" + message.Key))
	return fmt.Sprintf("%x", sum[:12])
}

// settleLastTry asks the provider about a try with no known outcome. It returns false if nothing went.
func (m *Messenger) settleLastTry(ctx context.Context, message *contact.Message, text contact.Text) (settled bool) {
	provider := m.byChannel[message.Channel]
	if provider == nil {
		message.End(contact.Failed, "it may have been sent, by a provider that this server no longer has")
		return true
	}
	text.Body = message.Body
	tried := Letter{Text: text, Channel: message.Channel, To: message.Recipient, ID: letterID(message)}
	arrived, err := provider.has(ctx, tried, message.TryTime)
	switch {
	case err != nil:
		// Asking counts as a try, so that it ends.
		message.Tries++
		message.Retry("it may have been sent, and the provider cannot say: "+err.Error(), true, m.Store.Now())
	case arrived:
		message.End(contact.Sent, "")
	}
	return err != nil || arrived
}

func (m *Messenger) noteOutcome(message *contact.Message, err error) {
	switch {
	case err == nil:
		message.End(contact.Sent, "")
	case errors.Is(err, errRefused):
		message.End(contact.Failed, err.Error())
	default:
		message.Retry(err.Error(), !errors.Is(err, errNotTaken), m.Store.Now())
	}
}

func (m *Messenger) report(ctx context.Context, cityID string, err error) {
	if err != nil && ctx.Err() == nil && !store.Unavailable(err) && !errors.Is(err, store.ErrConflict) {
		m.Log.Error("sending messages failed, and will be tried again", "city", cityID, "error", err)
	}
}
