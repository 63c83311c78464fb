// Package lists holds the few operations on slices that the standard library lacks.
package lists

import (
	"cmp"
	"slices"
	"time"
)

// Map returns the result of convert for each item, in the same order.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// SortedSet returns the distinct items in ascending order, and leaves the argument as it was.
func SortedSet[Item cmp.Ordered](items []Item) []Item {
	sorted := slices.Sorted(slices.Values(items))
	return slices.Compact(sorted)
}

// Latest returns the last of one or more times.
func Latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
