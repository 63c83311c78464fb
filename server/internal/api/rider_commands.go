package api

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	maxIDBytes      = 128
	maxReasonLength = 500
)

func (r rider) run(ctx context.Context, given *pb.Command) (err error) {
	defer func(started time.Time) { r.Metrics.Command(err, time.Since(started)) }(time.Now())
	r.known.Hear(r.Store.Now())
	command, commandErr := parseCommand(given)
	claimed, timeErr := parseTime("command.time", given.GetTime())
	if err := cmp.Or(commandErr, timeErr); err != nil {
		return err
	}
	if command.CourierID = r.id; command.Kind == order.Grab {
		return r.Fleet.Grab(ctx, r.cityID, command, claimed)
	}
	return r.Store.Shard(r.cityID).RunCommand(ctx, command, claimed)
}

// parseCommand relies on the API's names: an action is called what its kind is, and
// every field of an action, but for GoOnline's and the PIN, is required text.
func parseCommand(given *pb.Command) (order.Command, error) {
	if err := checkID("command.id", given.GetId()); err != nil {
		return order.Command{}, err
	}
	message := given.ProtoReflect()
	which := message.WhichOneof(message.Descriptor().Oneofs().ByName("action"))
	switch {
	case which == nil:
		return order.Command{}, refusal.Invalid("command.action", "is missing, or is one that this server does not know")
	case given.GetRenewToken() != nil:
		return order.Command{}, refusal.Invalid("command.renew_token", "is only for Connect; send the new token with the next call")
	}
	command := order.Command{ID: given.GetId(), Kind: order.CommandKind(strings.ToUpper(string(which.Name())))}
	if online := given.GetGoOnline(); online != nil {
		end, err := parseTime("command.go_online.shift_end_time", online.GetShiftEndTime())
		if !end.IsZero() {
			command.Target = end.Format(time.RFC3339Nano)
		}
		return command, err
	}
	action := message.Get(which).Message()
	for i := range action.Descriptor().Fields().Len() {
		field := action.Descriptor().Fields().Get(i)
		if err := setArgument(&command, "command."+string(which.Name())+"."+string(field.Name()), field.Name(), action.Get(field).String()); err != nil {
			return order.Command{}, err
		}
	}
	return command, nil
}

func setArgument(command *order.Command, path string, name protoreflect.Name, value string) error {
	switch name {
	case "reason":
		if command.Reason = value; strings.TrimSpace(value) == "" || utf8.RuneCountInString(value) > maxReasonLength {
			return refusal.Invalid(path, "is required, and may have up to %d characters", maxReasonLength)
		}
		return nil
	case "pin":
		if command.Reason = strings.TrimSpace(value); len(value) > maxIDBytes {
			return refusal.Invalid(path, "is far too long for a PIN")
		}
		return nil
	case "courier_id":
		command.Colleague = value
	default:
		command.Target = value
	}
	return checkID(path, value)
}

func checkID(field, id string) error {
	if id == "" || len(id) > maxIDBytes {
		return refusal.Invalid(field, "is required, and may have up to %d bytes", maxIDBytes)
	}
	return nil
}
