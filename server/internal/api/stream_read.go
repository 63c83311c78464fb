package api

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/courierd/courierd/server/internal/admission"
	"github.com/courierd/courierd/server/internal/app/work"
)

// In a batch, this many fixes cost as much as a message of their own.
const fixesPerMessage = 20

// read takes in fixes at once and queues commands, until the app closes its side.
func (c *courierStream) read(ctx context.Context) error {
	message := new(incoming)
	for {
		err := c.receive(message)
		if errors.Is(err, io.EOF) {
			close(c.inbox)
			return nil
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := waitForPace(ctx, c.allowance, len(message.fixes), c.courier.CountStored(message.fixes)); err != nil {
			return err
		}
		if message.command != nil {
			select {
			case c.inbox <- inbound{command: message.command}:
				continue
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		// Telling the app why a fix was ignored is a courtesy, which never waits nor crowds out commands.
		if ignored := takeIn(&c.courier, message); ignored != nil && len(c.inbox) < inboxSize/2 {
			c.inbox <- inbound{ignored: ignored}
		}
		// A batch is large, and the next message may be long in coming.
		message.fixes = nil
	}
}

// waitForPace slows a flood and does not refuse it: flow control holds the rest on the phone.
// Stored fixes have an allowance of their own, so that a live one never waits behind them.
func waitForPace(ctx context.Context, allowance *admission.Allowance, fixes, stored int) error {
	if stored > 0 && allowance.TakeStored(stored) {
		if stored == fixes {
			return nil
		}
		fixes -= stored
	}
	return allowance.Wait(ctx, 1+fixes/fixesPerMessage)
}

// takeIn handles a message that is no command, and returns why it was ignored, or nil.
func takeIn(sender *work.Courier, message *incoming) error {
	switch {
	case message.invalid != nil:
		return message.invalid
	case message.isBatch:
		return sender.ReportBatch(message.fixes)
	}
	return sender.Report(message.fixes[0])
}
