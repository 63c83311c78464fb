package day

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	fullDay = 24 * time.Hour
	// This is also what settles 03/04: read the wrong way round, two dates are weeks apart.
	longestSpan = 7 * fullDay
)

const (
	clockPart   = `(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?`
	halfDayPart = `[\s\p{Zs}]*(?:([ap])\.?\s?m\.?)?`
	datePart    = `(\d{1,4})[-/.年](\d{1,2})[-/.月](\d{1,4})日?`
	zonePart    = `\s*(Z|UTC|[-+]\d\d(?::?\d\d)?)?`
)

var (
	timeOfDayPattern = regexp.MustCompile(`^(?i)` + clockPart + halfDayPart + `$`)
	datedPattern     = regexp.MustCompile(`^` + datePart + `(?:T|,?\s+)(.*?)` + zonePart + `$`)
)

// ParseTimeOfDay reads "13:05", "13:05:09" or "1:05:09 PM". Hours up to 47 reach
// into the next day.
func ParseTimeOfDay(text string) (time.Duration, error) {
	bad := fmt.Errorf("%.40q is not a time, such as 13:05 or 13:05:09", text)
	parts := timeOfDayPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, bad
	}
	hours, minutes, seconds := parts[1], parts[2], strings.Replace(parts[3], ",", ".", 1)
	at, err := time.ParseDuration(fmt.Sprintf("%sh%sm0%ss", hours, minutes, seconds))
	half := strings.ToLower(parts[4])
	if err != nil || at >= 2*fullDay || half != "" && at >= 13*time.Hour {
		return 0, bad
	}
	switch half {
	case "a":
		at %= fullDay / 2
	case "p":
		at = at%(fullDay/2) + fullDay/2
	}
	return at, nil
}

// calendar turns a day's times, with or without dates, into times from its first midnight.
type calendar struct {
	// first holds each way to read the first date met, and offset its time zone.
	first  map[string]time.Time
	offset string
	// shift is how far that date is from the day's first.
	shift time.Duration
}

// parse also reports whether the text had a date.
func (c *calendar) parse(text string) (at time.Duration, dated bool, err error) {
	parts := datedPattern.FindStringSubmatch(text)
	if parts == nil {
		at, err = ParseTimeOfDay(text)
		return at, false, err
	}
	if at, err = ParseTimeOfDay(parts[4]); err != nil {
		return 0, true, err
	}
	dates := readings(parts[1], parts[2], parts[3])
	if len(dates) == 0 {
		return 0, true, fmt.Errorf("%.40q has no date that exists", text)
	}
	if c.first == nil {
		c.first, c.offset = dates, parts[5]
	}
	if (c.offset == "") != (parts[5] == "") {
		const advice = "give it everywhere or nowhere"
		return 0, true, fmt.Errorf("%.40q and the first date differ in whether they name a time zone; %s", text, advice)
	}
	apart, near := c.sinceFirstDate(dates)
	if !near {
		const advice = "however it is read; write dates as 2026-12-31"
		return 0, true, fmt.Errorf("%.40q is more than a week from the first date, %s", text, advice)
	}
	return at + apart + c.shift + zoneOffset(c.offset) - zoneOffset(parts[5]), true, nil
}

// sinceFirstDate finds a way to read both a date and the first that puts them within a week.
func (c *calendar) sinceFirstDate(dates map[string]time.Time) (apart time.Duration, near bool) {
	for _, way := range []string{"ymd", "dmy", "mdy"} {
		for _, firstWay := range []string{way, "ymd", "dmy", "mdy"} {
			date, readable := dates[way]
			first, firstReadable := c.first[firstWay]
			// One file does not put the day first in some dates and the month first in others.
			consistent := way == firstWay || way == "ymd" || firstWay == "ymd"
			if readable && firstReadable && consistent && date.Sub(first).Abs() <= longestSpan {
				return date.Sub(first), true
			}
		}
	}
	return 0, false
}

// readings returns the dates that three numbers can mean, by the order of year, month and day.
func readings(a, b, c string) map[string]time.Time {
	ways := map[string][3]string{"dmy": {c, b, a}, "mdy": {c, a, b}}
	if len(a) == 4 {
		ways = map[string][3]string{"ymd": {a, b, c}}
	}
	dates := make(map[string]time.Time)
	for way, parts := range ways {
		layout := map[int]string{2: "06-1-2", 4: "2006-1-2"}[len(parts[0])]
		if date, err := time.Parse(layout, strings.Join(parts[:], "-")); err == nil {
			dates[way] = date
		}
	}
	return dates
}

// zoneOffset takes "Z", "+08", "+0800" or "-05:00".
func zoneOffset(text string) time.Duration {
	digits := strings.ReplaceAll(text, ":", "")
	if len(digits) == len("+08") {
		digits += "00"
	}
	hhmm, _ := strconv.Atoi(digits)
	return time.Duration(hhmm/100)*time.Hour + time.Duration(hhmm%100)*time.Minute
}
