//go:build unix

package drill

import "github.com/anishathalye/porcupine"

// custody is what a single, faultless server would know of an order.
type custody struct {
	courierID           string
	pickedUp, cancelled bool
}

var custodyModel = porcupine.Model{
	Init: func() any { return custody{} },
	Step: func(state, input, _ any) (bool, any) {
		c, _ := state.(custody)
		n, _ := input.(note)
		return c.after(n)
	},
}

// after reports whether such a server could give a note's answer, and returns what it would then know.
func (c custody) after(n note) (bool, custody) {
	switch {
	case n.refused == "ORDER_CANCELLED":
		return c.cancelled, c
	case n.refused == "ORDER_TAKEN":
		return c.courierID != "" && c.courierID != n.courierID, c
	case n.refused == "ALREADY_YOURS":
		return c.courierID == n.courierID, c
	case n.refused != "":
		// Other refusals rest on the offer or the courier, but for that of a cancel.
		return n.action != cancel || c.pickedUp, c
	case n.action == take:
		return c.courierID == "" && !c.cancelled, custody{courierID: n.courierID}
	case n.action == cancel:
		return !c.pickedUp, custody{courierID: c.courierID, cancelled: true}
	case n.action == pickUp || n.action == depart || n.action == deliver:
		return c.courierID == n.courierID && !c.cancelled, custody{courierID: c.courierID, pickedUp: true}
	}
	return true, c
}

// linearizable reports whether one order's notes could have come from such a server.
func linearizable(history []note) bool {
	operations := make([]porcupine.Operation, len(history))
	for i, n := range history {
		// Differences use the monotonic clock.
		operations[i] = porcupine.Operation{
			Input:  n,
			Call:   int64(n.sent.Sub(history[0].sent)),
			Return: int64(n.answered.Sub(history[0].sent)),
		}
	}
	return porcupine.CheckOperations(custodyModel, operations)
}
