package store

import (
	"cmp"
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

var errNotInMemory = errors.New("the command must be decided on the database")

// RunCommand carries out a courier's command, or refuses it. The answer is stored
// with the change, and a repeat of the command gets that answer again. claimed is
// when the courier says that they did it, or zero.
func (s *Shard) RunCommand(ctx context.Context, command order.Command, claimed time.Time) error {
	// The time is taken first: an answer that came in time must not lose its offer by queueing
	// for the database. Under load the work of offering it again would only lengthen the queue.
	by := order.Cause{
		Actor:       order.Actor{Role: order.CourierRole, ID: command.CourierID},
		Time:        s.Now(),
		CommandID:   command.ID,
		ClaimedTime: claimed,
	}
	release, err := s.courierTurns.Take(ctx, command.CourierID)
	if err != nil {
		return err
	}
	defer release()

	err = s.proposeOnce(ctx, func(p *proposal) error { return p.commandFromMemory(command, by) })
	if !errors.Is(err, errNotInMemory) && !dialect.LostRace(err) {
		return err
	}
	var answer error
	err = s.propose(ctx, func(p *proposal) (err error) {
		answer, err = p.commandFromDatabase(ctx, command, by)
		return err
	})
	return cmp.Or(err, answer)
}

// commandFromMemory decides with no read, but only on a yes: storing it checks every version
// that it rests on, and the command's unique key catches a repeat.
func (p *proposal) commandFromMemory(command order.Command, by order.Cause) error {
	knownCity := p.shard.known.Load()
	record, work, found := p.shard.store.cache.Work(p.shard.cityID, command.CourierID)
	if !found || knownCity == nil || record.Suspended || command.Colleague != "" {
		return errNotInMemory
	}
	p.cityVersion = knownCity.Version
	p.command = &answeredCommand{Command: command, time: by.Time}
	sender := p.involve(record)
	if command.Availability() != "" {
		setAvailability(sender, command)
		return nil
	}
	drafts := namedAmong(work, command)
	if len(drafts) == 0 {
		return errNotInMemory
	}
	for _, d := range drafts {
		if needsHolder(command, d) || d.TransferTo != "" {
			return errNotInMemory
		}
		refused := d.ApplyCommand(command, p.scene(*knownCity, &d.Order, by))
		if refused != nil || len(d.Events) == 0 {
			return errNotInMemory
		}
	}
	p.save(drafts...)
	return nil
}

// needsHolder reports whether a command may take an order from another courier.
func needsHolder(command order.Command, d *order.Draft) bool {
	mayReclaim := command.Kind == order.PickUp && d.CourierID != command.CourierID
	return mayReclaim || d.TransferTo == command.CourierID
}

func setAvailability(c *courier.Courier, command order.Command) {
	c.Availability = command.Availability()
	c.ShiftEnd = command.ShiftEnd()
}

func answersOffer(command order.Command) bool {
	return command.Kind == order.Accept || command.Kind == order.Decline
}

// namedAmong returns copies, by ID, of all the orders that a command names, or none.
func namedAmong(known []*order.Draft, command order.Command) (named []*order.Draft) {
	isNamedOffer := func(o order.Offer) bool { return o.ID == command.Target && o.CourierID == command.CourierID }
	wanted := 1
	for _, d := range known {
		if answersOffer(command) {
			if i := slices.IndexFunc(d.Offers, isNamedOffer); i >= 0 {
				named = append(named, d.Clone())
				wanted = d.Offers[i].Size
			}
		} else if command.Kind != order.Grab && d.ID == command.Target {
			named = append(named, d.Clone())
		}
	}
	if len(named) != wanted {
		return nil
	}
	slices.SortFunc(named, compareDrafts)
	return named
}

// commandFromDatabase returns an answer to store, or an error to store nothing on.
func (p *proposal) commandFromDatabase(ctx context.Context, command order.Command, by order.Cause) (answer, err error) {
	drafts, err := p.shard.draftsNamedBy(ctx, command)
	if err != nil {
		return nil, err
	}
	parties := []string{command.CourierID, command.Colleague}
	for _, d := range drafts {
		if needsHolder(command, d) {
			parties = append(parties, d.CourierID)
		}
	}
	if err := p.readCouriers(ctx, parties...); err != nil {
		return nil, err
	}
	sender := p.couriers[command.CourierID]
	earlier, err := p.shard.reader.Command.Query().
		Where(commands.CourierID(command.CourierID), commands.CommandID(command.ID)).
		Only(ctx)
	switch {
	case err == nil:
		clear(p.couriers)
		return firstAnswer(earlier, command), nil
	case !ent.IsNotFound(err):
		return nil, err
	case sender == nil:
		return nil, courier.NotFound(command.CourierID)
	case sender.Suspended:
		return nil, courier.ErrSuspended
	case command.Availability() != "":
		setAvailability(sender, command)
		return p.recordAnswer(command, by, nil)
	case len(drafts) == 0:
		return p.recordAnswer(command, by, refusal.New(refusal.NotFound, "%q is not found", command.Target))
	}
	if err := p.shard.refusePacked(ctx, drafts); err != nil {
		return nil, err
	}
	return p.recordAnswer(command, by, p.applyCommand(ctx, command, by, drafts))
}

// recordAnswer sorts the outcome of a command into an answer, which it adds to the proposal, or a failure.
func (p *proposal) recordAnswer(command order.Command, by order.Cause, outcome error) (answer, failure error) {
	p.command = &answeredCommand{Command: command, time: by.Time}
	refused, isRefusal := errors.AsType[*refusal.Error](outcome)
	if !isRefusal {
		return nil, outcome
	}
	// The field goes into the message, so that a repeat reads the same.
	p.command.refused = &refusal.Error{Reason: refused.Reason, Message: refused.Error(), Cause: refused.Cause}
	clear(p.couriers)
	return p.command.refused, nil
}

// applyCommand changes all of a command's orders, or none.
func (p *proposal) applyCommand(
	ctx context.Context, command order.Command, by order.Cause, drafts []*order.Draft,
) error {
	current, err := p.shard.City(ctx)
	if err != nil {
		return err
	}
	for _, d := range drafts {
		refused := d.ApplyCommand(command, p.scene(current, &d.Order, by))
		switch {
		case refused == nil:
			continue
		case len(d.Events) > 0:
			// The refusal has flagged the order.
			p.save(d)
			return refused
		case errors.Is(refused, order.ErrTaken):
			// No courier's record bears on this one, and in a rush it is most of them.
			return refused
		}
		return cmp.Or(p.checkUnchanged(ctx, d), refused)
	}
	p.save(drafts...)
	return nil
}

// draftsNamedBy returns the orders that a command names, by ID.
func (s *Shard) draftsNamedBy(ctx context.Context, command order.Command) ([]*order.Draft, error) {
	switch {
	case command.Availability() != "":
		return nil, nil
	case answersOffer(command):
		return s.draftsOfOffer(ctx, command.Target, command.CourierID)
	case command.Kind == order.Grab:
		return s.readDrafts(ctx, []string{order.IDOfListing(command.Target)})
	}
	return s.readDrafts(ctx, []string{command.Target})
}

func (s *Shard) draftsOfOffer(ctx context.Context, offerID, courierID string) ([]*order.Draft, error) {
	rows, err := s.reader.Offer.Query().Where(offers.OfferID(offerID), offers.CourierID(courierID)).All(ctx)
	if err != nil {
		return nil, err
	}
	ids := lists.Map(rows, func(row *ent.Offer) string { return row.OrderID })
	if first := order.IDOfListing(offerID); !slices.Contains(ids, first) {
		isPacked, err := s.isPackedOffer(ctx, offerID, courierID)
		if err != nil {
			return nil, err
		}
		if isPacked {
			return s.readDrafts(ctx, append(ids, first))
		}
	}
	drafts, err := s.readDrafts(ctx, ids)
	// A transfer that has closed is no longer read with its order, but tells why it closed.
	if len(drafts) == 1 && len(drafts[0].Offers) == 0 && rows[0].Transfer && rows[0].State != order.Open {
		drafts[0].Offers = offersOldestFirst(rows)
	}
	return drafts, err
}
