package app

import (
	"time"

	"github.com/courierd/courierd/internal/refusal"
)

const (
	defaultOverlap = 24 * time.Hour
	maxOverlap     = 30 * 24 * time.Hour
)

// Overlap returns how long an old key or secret still works beside its successor. asked is nil for the default.
func Overlap(asked *time.Duration) (time.Duration, error) {
	switch {
	case asked == nil:
		return defaultOverlap, nil
	case *asked < 0 || *asked > maxOverlap:
		return 0, refusal.Invalid("overlap", "must be from zero to 30 days")
	}
	return asked.Truncate(time.Microsecond), nil
}

// Lifetime returns how long a token or a link lasts. asked is nil for the usual.
func Lifetime(asked *time.Duration, usual time.Duration, maxDays int) (time.Duration, error) {
	switch {
	case asked == nil:
		return usual, nil
	case *asked <= 0 || *asked > time.Duration(maxDays)*24*time.Hour:
		return 0, refusal.Invalid("ttl", "must be more than zero and at most %d days", maxDays)
	}
	return *asked, nil
}
