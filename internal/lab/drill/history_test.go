//go:build unix

package drill

import (
	"testing"
	"time"
)

func TestOnlyWhatOneServerCouldAnswerIsLinearizable(t *testing.T) {
	at := func(from, to int, d action, courierID, refused string) note {
		return note{
			action:    d,
			courierID: courierID,
			refused:   refused,
			sent:      time.Unix(int64(from), 0),
			answered:  time.Unix(int64(to), 0),
		}
	}
	for name, c := range map[string]struct {
		history []note
		want    bool
	}{
		"a race with one winner": {
			[]note{at(1, 4, take, "a", "ORDER_TAKEN"), at(2, 5, take, "b", "")},
			true,
		},
		"a cancel during an accept": {
			[]note{at(1, 5, take, "a", ""), at(2, 3, cancel, "", ""), at(6, 7, pickUp, "a", "ORDER_CANCELLED")},
			true,
		},
		"two winners": {
			[]note{at(1, 4, take, "a", ""), at(2, 5, take, "b", "")},
			false,
		},
		"taken before anyone took it": {
			[]note{at(1, 2, take, "a", "ORDER_TAKEN"), at(3, 4, take, "b", "")},
			false,
		},
		"an accept after a cancel": {
			[]note{at(1, 2, cancel, "", ""), at(3, 4, take, "a", "")},
			false,
		},
		"cancelled and picked up": {
			[]note{at(1, 2, take, "a", ""), at(3, 6, cancel, "", ""), at(4, 5, pickUp, "a", "")},
			false,
		},
		"a cancel refused for no reason": {
			[]note{at(1, 2, take, "a", ""), at(3, 4, cancel, "", "ILLEGAL_TRANSITION")},
			false,
		},
	} {
		if got := linearizable(c.history); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
