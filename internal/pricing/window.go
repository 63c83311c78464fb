package pricing

import "time"

// ClockLayout is that of a time of day. Such texts sort as their times do.
const ClockLayout = "15:04"

// IsClock reports whether a text is a time from "00:00" to "23:59".
func IsClock(text string) bool {
	at, err := time.Parse(ClockLayout, text)
	return err == nil && at.Format(ClockLayout) == text
}

// InWindow reports whether a time of day is at or after start, and before end. An end
// before the start crosses midnight, and one equal to it takes in the whole day.
func InWindow(clock, start, end string) bool {
	if start < end {
		return clock >= start && clock < end
	}
	return clock >= start || clock < end
}
