package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/store/internal/ent"
	commands "github.com/courierd/courierd/store/internal/ent/command"
)

// answeredCommand is a command with its refusal, or nil.
type answeredCommand struct {
	order.Command
	refused *refusal.Error
	time    time.Time
}

// firstAnswer returns what a repeat of a stored command is told.
func firstAnswer(row *ent.Command, repeat order.Command) error {
	if row.Kind == order.Deliver && row.Reason == "" && row.RefusalReason != refusal.PINRequired {
		// Its PIN may have been erased.
		repeat.Reason = ""
	}
	sameCash := row.CashDigest == cashDigest(repeat.Cash)
	repeat.Cash = order.CashReport{}
	switch {
	case commandOf(row).Command != repeat || !sameCash:
		return refusal.New(refusal.IdempotencyKeyReused, "command ID %q was used for another command", repeat.ID)
	case row.RefusalReason != "":
		return &refusal.Error{Reason: row.RefusalReason, Message: row.RefusalMessage}
	}
	return nil
}

// cashDigest tells a repeat from another report, and leaves no note to erase.
func cashDigest(report order.CashReport) string {
	if report == (order.CashReport{}) {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%v %s", report.Amount, report.Note)))
}

// Grabbers returns the couriers for whom "taken" may not be the answer to a grab of
// a listing that is taken: those with a stored answer, and the order's own courier.
func (s *Shard) Grabbers(ctx context.Context, listingID string) ([]string, error) {
	o, err := s.Order(ctx, order.IDOfListing(listingID))
	if err != nil {
		return nil, err
	}
	ids, err := s.reader.Command.Query().Where(commands.Target(listingID)).Select(commands.FieldCourierID).Strings(ctx)
	return append(ids, o.CourierID), err
}

func (b *batch) saveCommands(ctx context.Context) error {
	var rows [][]column
	for _, p := range b.proposals {
		if p.command != nil {
			rows = append(rows, commandColumns(p.command))
		}
	}
	return conflictIfDuplicate(b.insertRows(ctx, commands.Table, rows))
}

func commandColumns(c *answeredCommand) []column {
	refused := cmp.Or(c.refused, &refusal.Error{})
	return []column{
		{commands.FieldCourierID, c.CourierID},
		{commands.FieldCommandID, c.ID},
		{commands.FieldKind, c.Kind},
		{commands.FieldTarget, c.Target},
		{commands.FieldColleague, c.Colleague},
		{commands.FieldReason, c.Reason},
		{commands.FieldCashDigest, cashDigest(c.Cash)},
		{commands.FieldRefusalReason, refused.Reason},
		{commands.FieldRefusalMessage, refused.Message},
		{commands.FieldCreatedAt, c.time},
	}
}

func commandOf(row *ent.Command) order.AnsweredCommand {
	command := order.Command{
		CourierID: row.CourierID,
		ID:        row.CommandID,
		Kind:      row.Kind,
		Target:    row.Target,
		Colleague: row.Colleague,
		Reason:    row.Reason,
	}
	return order.AnsweredCommand{Command: command, Refused: row.RefusalReason}
}
