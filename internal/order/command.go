package order

import "github.com/courierd/courierd/internal/refusal"

// CommandKind says what a courier's command does.
type CommandKind string

// The commands.
const (
	GoOnline  CommandKind = "GO_ONLINE"
	GoOffline CommandKind = "GO_OFFLINE"
	Accept    CommandKind = "ACCEPT"
	Decline   CommandKind = "DECLINE"
	PickUp    CommandKind = "PICK_UP"
	Depart    CommandKind = "DEPART"
	Deliver   CommandKind = "DELIVER"
)

// Command is something that a courier does.
type Command struct {
	CourierID string
	// ID is the courier's own, and makes a repeat act no more.
	ID   string
	Kind CommandKind
	// Target is the offer to accept or decline, or the order to move on.
	Target string
}

// ChangesOrder reports whether the command, if it takes effect, leaves an event.
func (c Command) ChangesOrder() bool { return c.Kind != GoOnline && c.Kind != GoOffline }

// AnsweredCommand is a command with its first answer.
type AnsweredCommand struct {
	Command
	// Refused is empty if the command took effect.
	Refused refusal.Reason
}
