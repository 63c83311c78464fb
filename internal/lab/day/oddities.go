package day

import (
	"fmt"
	"time"
)

// Oddities describes, for people, what was read but may not be what was meant.
func (d Day) Oddities() (notes []string) {
	note := func(ids []string, what string) {
		if len(ids) > 0 {
			notes = append(notes, fmt.Sprintf("%d %s. The first is %.40q.", len(ids), what, ids[0]))
		}
	}
	var empty, long, repeated, untimely, uncovered []string
	for _, s := range d.Shifts {
		if s.Off == s.On {
			empty = append(empty, s.CourierID)
		} else if s.Off-s.On > 20*time.Hour && s.Off > fullDay {
			long = append(long, s.CourierID)
		}
	}
	seen := make(map[string]bool, len(d.Orders))
	next, coveredUntil := 0, time.Duration(-1)
	for _, o := range d.Orders {
		if seen[o.ID] {
			repeated = append(repeated, o.ID)
		}
		seen[o.ID] = true
		if o.Ready < o.Placed-time.Hour || o.Ready > o.Placed+12*time.Hour {
			untimely = append(untimely, o.ID)
		}
		for ; next < len(d.Shifts) && d.Shifts[next].On <= o.Placed+time.Hour; next++ {
			coveredUntil = max(coveredUntil, d.Shifts[next].Off)
		}
		if coveredUntil <= o.Placed {
			uncovered = append(uncovered, o.ID)
		}
	}
	note(empty, "shifts end as they start, and are left out")
	note(long, "shifts last over 20 hours, into the next day")
	note(repeated, "orders have the ID of an earlier one, and are played all the same")
	note(untimely, "orders are ready over an hour before they are placed, or over 12 hours after")
	note(uncovered, "orders have nobody on shift within an hour; "+
		"if the day runs past midnight, give both files dates and one time zone")
	return notes
}
