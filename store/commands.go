package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	commands "github.com/courierd/courierd/store/internal/ent/command"
	offers "github.com/courierd/courierd/store/internal/ent/offer"
)

// storedAnswer is a command with its refusal, or nil.
type storedAnswer struct {
	order.Command
	refused *refusal.Error
	time    time.Time
}

var errNotInMemory = errors.New("the command needs the database's word")

// RunCommand carries out a courier's command, or refuses it. The answer is stored
// with the change, and a repeat of the command gets that answer again. claimed is
// when the courier says that they did it, or zero.
func (s *Store) RunCommand(ctx context.Context, city string, command order.Command, claimed time.Time) error {
	// An answer that came in time must not lose its offer by queueing for the database.
	// Under load the work of offering it again would only lengthen the queue.
	by := order.Cause{Actor: order.Actor{Role: order.CourierRole, ID: command.CourierID}, Time: s.Now(), CommandID: command.ID, ClaimedTime: claimed}
	release, err := s.turns.take(ctx, city, command.CourierID)
	if err != nil {
		return err
	}
	defer release()
	err = s.proposeOnce(ctx, city, func(p *proposal) error { return p.commandFromMemory(command, by) })
	if !errors.Is(err, errNotInMemory) && !dialect.LostRace(err) {
		return err
	}
	var answer error
	if err := s.propose(ctx, city, func(p *proposal) (err error) {
		answer, err = p.commandFromDatabase(ctx, command, by)
		return err
	}); err != nil {
		return err
	}
	return answer
}

// commandFromMemory decides with no read, but only on a yes: storing it checks every version
// that it rests on, and the command's unique key catches a repeat.
func (p *proposal) commandFromMemory(command order.Command, by order.Cause) error {
	city := p.store.knownCity(p.city)
	c, known, found := p.store.cache.work(p.city, command.CourierID)
	if !found || city.Version == 0 || c.Suspended || command.Colleague != "" {
		return errNotInMemory
	}
	p.cityVersion, p.command = city.Version, &storedAnswer{Command: command, time: by.Time}
	if me := p.involve(c); command.Availability() != "" {
		me.Availability, me.ShiftEnd = command.Availability(), command.ShiftEnd()
		return nil
	}
	drafts := namedAmong(known, command)
	for _, d := range drafts {
		if d.TransferTo != "" || d.Obey(command, p.scene(city, &d.Order, by)) != nil || len(d.Events) == 0 {
			return errNotInMemory
		}
	}
	if p.save(drafts...); len(drafts) == 0 {
		return errNotInMemory
	}
	return nil
}

// namedAmong returns copies, by ID, of all the orders that a command names, or none.
func namedAmong(known []*order.Draft, command order.Command) (named []*order.Draft) {
	size := 1
	for _, d := range known {
		i := slices.IndexFunc(d.Offers, func(o order.Offer) bool { return o.ID == command.Target && o.CourierID == command.CourierID })
		if answers := command.Kind == order.Accept || command.Kind == order.Decline; answers && i >= 0 {
			named, size = append(named, d.Clone()), d.Offers[i].Size
		} else if !answers && command.Kind != order.Grab && d.ID == command.Target {
			named = append(named, d.Clone())
		}
	}
	if len(named) != size {
		return nil
	}
	slices.SortFunc(named, compareDrafts)
	return named
}

// commandFromDatabase returns an answer to store, or an error to store nothing on.
func (p *proposal) commandFromDatabase(ctx context.Context, command order.Command, by order.Cause) (answer, err error) {
	drafts, err := p.store.draftsOf(ctx, p.city, command)
	if err != nil {
		return nil, err
	}
	parties := []string{command.CourierID, command.Colleague}
	for _, d := range drafts {
		if d.TransferTo == command.CourierID {
			parties = append(parties, d.CourierID)
		}
	}
	if err := p.readCouriers(ctx, parties...); err != nil {
		return nil, err
	}
	c := p.couriers[command.CourierID]
	row, err := p.store.reader.Command.Query().
		Where(commands.City(p.city), commands.CourierID(command.CourierID), commands.CommandID(command.ID)).Only(ctx)
	switch {
	case err == nil:
		clear(p.couriers)
		return firstAnswer(row, command), nil
	case !ent.IsNotFound(err):
		return nil, err
	case c == nil:
		return nil, courier.NotFound(command.CourierID)
	case c.Suspended:
		return nil, courier.ErrSuspended
	case command.Availability() != "":
		c.Availability, c.ShiftEnd = command.Availability(), command.ShiftEnd()
	case len(drafts) == 0:
		answer = refusal.New(refusal.NotFound, "%q is not found", command.Target)
	default:
		answer = p.obey(ctx, command, by, drafts)
	}
	p.command = &storedAnswer{Command: command, time: by.Time}
	if refused, isRefusal := errors.AsType[*refusal.Error](answer); isRefusal {
		// The field goes into the message, so that a repeat reads the same.
		p.command.refused = &refusal.Error{Reason: refused.Reason, Message: refused.Error()}
		clear(p.couriers)
		return p.command.refused, nil
	}
	return nil, answer
}

func firstAnswer(row *ent.Command, repeat order.Command) error {
	if row.Kind == order.Deliver && row.Reason == "" && row.RefusalReason != refusal.PINRequired {
		// Its PIN may have been erased.
		repeat.Reason = ""
	}
	switch {
	case commandOf(row).Command != repeat:
		return refusal.New(refusal.IdempotencyKeyReused, "command ID %q was used for another command", repeat.ID)
	case row.RefusalReason != "":
		return &refusal.Error{Reason: row.RefusalReason, Message: row.RefusalMessage}
	}
	return nil
}

// obey changes all of a command's orders, or none.
func (p *proposal) obey(ctx context.Context, command order.Command, by order.Cause, drafts []*order.Draft) error {
	city, err := p.store.City(ctx, p.city)
	if err != nil {
		return err
	}
	for _, d := range drafts {
		if refused := d.Obey(command, p.scene(city, &d.Order, by)); refused != nil && len(d.Events) == 0 {
			return p.unlessStale(ctx, d, refused)
		} else if refused != nil {
			// The refusal has flagged the order.
			p.save(d)
			return refused
		}
	}
	p.save(drafts...)
	return nil
}

// draftsOf returns the orders that a command names, by ID.
func (s *Store) draftsOf(ctx context.Context, city string, command order.Command) ([]*order.Draft, error) {
	switch {
	case command.Availability() != "":
		return nil, nil
	case command.Kind == order.Accept || command.Kind == order.Decline:
		return s.draftsOfOffer(ctx, city, command)
	case command.Kind == order.Grab:
		return s.readDrafts(ctx, city, []string{order.IDOfListing(command.Target)})
	}
	return s.readDrafts(ctx, city, []string{command.Target})
}

func (s *Store) draftsOfOffer(ctx context.Context, city string, command order.Command) ([]*order.Draft, error) {
	rows, err := s.reader.Offer.Query().Where(offers.City(city), offers.OfferID(command.Target), offers.CourierID(command.CourierID)).All(ctx)
	if err != nil {
		return nil, err
	}
	drafts, err := s.readDrafts(ctx, city, lists.Map(rows, func(row *ent.Offer) string { return row.OrderID }))
	// A transfer that has closed is no longer read with its order, but tells why it closed.
	if len(drafts) == 1 && len(drafts[0].Offers) == 0 && rows[0].Transfer && rows[0].State != order.Open {
		drafts[0].Offers = oldestFirst(rows)
	}
	return drafts, err
}

func (b *batch) saveCommands(ctx context.Context) error {
	var answers []*storedAnswer
	for _, p := range b.proposals {
		if p.command != nil {
			answers = append(answers, p.command)
		}
	}
	return conflictIfDuplicate(insertAll(ctx, answers, b.db.Command.MapCreateBulk, func(create *ent.CommandCreate, a *storedAnswer) {
		create.SetCity(b.city()).SetCourierID(a.CourierID).SetCommandID(a.ID).SetCreatedAt(a.time).
			SetKind(a.Kind).SetTarget(a.Target).SetColleague(a.Colleague).SetReason(a.Reason).SetRefusalReason("").SetRefusalMessage("")
		if a.refused != nil {
			create.SetRefusalReason(a.refused.Reason).SetRefusalMessage(a.refused.Message)
		}
	}))
}

// Grabbers returns the couriers for whom "taken" may not be the answer to a grab of
// a listing that is taken: those with a stored answer, and the order's own courier.
func (s *Store) Grabbers(ctx context.Context, city, listingID string) ([]string, error) {
	o, err := s.Order(ctx, city, order.IDOfListing(listingID))
	if err != nil {
		return nil, err
	}
	ids, err := s.reader.Command.Query().Where(commands.City(city), commands.Target(listingID)).Select(commands.FieldCourierID).Strings(ctx)
	return append(ids, o.CourierID), err
}

func commandOf(row *ent.Command) order.AnsweredCommand {
	return order.AnsweredCommand{Refused: row.RefusalReason, Command: order.Command{
		CourierID: row.CourierID, ID: row.CommandID, Kind: row.Kind, Target: row.Target, Colleague: row.Colleague, Reason: row.Reason,
	}}
}
