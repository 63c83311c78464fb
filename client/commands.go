package client

import (
	"context"
	"crypto/rand"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// A command is a few IDs or a token. One beyond the server's message limit would
// end every stream that it was resent on.
const maxCommandBytes = 64 << 10

type queuedCommand struct {
	command *pb.Command
	answer  chan error
}

// Do queues a command and waits for its answer: nil, or an error for Reason. By
// then State shows its effect. Commands run one at a time, in the order queued.
//
// A command with no ID gets one. If ctx ends first the command stays queued, since
// it may already have been sent. An app that stores its commands can give each an
// ID, and after a restart repeat those with no answer: none acts twice.
func (l *Link) Do(ctx context.Context, command *pb.Command) error {
	encoded, err := proto.Marshal(command)
	if err != nil || command == nil || len(encoded) > maxCommandBytes {
		return status.Error(codes.InvalidArgument, "the command is nil, over 64 KiB, or has text that is not UTF-8")
	}
	queued := &queuedCommand{command: proto.CloneOf(command), answer: make(chan error, 1)}
	if queued.command.GetId() == "" {
		queued.command.Id = rand.Text()
	}
	l.mu.Lock()
	l.queue = append(l.queue, queued)
	l.mu.Unlock()
	signal(l.outgoing)
	select {
	case err := <-queued.answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-l.done:
	}
	select {
	case err := <-queued.answer:
		return err
	default:
		return l.err
	}
}

// GoOnline starts offers. Like the commands below, it is a shorthand for Do.
func (l *Link) GoOnline(ctx context.Context) error {
	return l.Do(ctx, &pb.Command{Action: &pb.Command_GoOnline{GoOnline: &pb.GoOnline{}}})
}

// GoOffline stops offers. Jobs in hand stay.
func (l *Link) GoOffline(ctx context.Context) error {
	return l.Do(ctx, &pb.Command{Action: &pb.Command_GoOffline{GoOffline: &pb.GoOffline{}}})
}

// Accept takes an offer.
func (l *Link) Accept(ctx context.Context, offerID string) error {
	return l.Do(ctx, &pb.Command{Action: &pb.Command_Accept{Accept: &pb.Accept{OfferId: offerID}}})
}

// Decline turns an offer down.
func (l *Link) Decline(ctx context.Context, offerID string) error {
	return l.Do(ctx, &pb.Command{Action: &pb.Command_Decline{Decline: &pb.Decline{OfferId: offerID}}})
}

// PickUp says that the courier has an order's goods.
func (l *Link) PickUp(ctx context.Context, orderID string) error {
	return l.Do(ctx, &pb.Command{Action: &pb.Command_PickUp{PickUp: &pb.PickUp{OrderId: orderID}}})
}

// Depart says that the courier has left an order's pickup.
func (l *Link) Depart(ctx context.Context, orderID string) error {
	return l.Do(ctx, &pb.Command{Action: &pb.Command_Depart{Depart: &pb.Depart{OrderId: orderID}}})
}

// Deliver says that the courier has handed an order over.
func (l *Link) Deliver(ctx context.Context, orderID string) error {
	return l.Do(ctx, &pb.Command{Action: &pb.Command_Deliver{Deliver: &pb.Deliver{OrderId: orderID}}})
}

// pending returns the newest fix and the oldest unanswered command. Either may be nil.
func (l *Link) pending() (*reportedFix, *queuedCommand) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.queue) == 0 {
		return l.fix, nil
	}
	return l.fix, l.queue[0]
}

// settle answers the oldest command.
func (l *Link) settle(result *pb.CommandResult) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue[0].answer <- errorOf(result)
	l.queue = l.queue[1:]
}

// errorOf makes a refusal look as it would from a call.
func errorOf(result *pb.CommandResult) error {
	if result.GetOk() {
		return nil
	}
	refused := result.GetRefusal()
	plain := status.New(codes.Code(max(refused.GetCode(), int32(codes.Unknown))), refused.GetMessage())
	if detailed, err := plain.WithDetails(&errdetails.ErrorInfo{Reason: refused.GetReason(), Domain: "courierd"}); err == nil {
		return detailed.Err()
	}
	return plain.Err()
}
