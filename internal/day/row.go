package day

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/courierd/courierd/geo"
)

// row reads one line's cells by column name, and keeps the first error.
type row struct {
	indexes map[string]int
	width   int
	cells   []string
	err     error
}

func newRow(header, columns []string) (*row, error) {
	keys := make([]string, len(header))
	for i, name := range header {
		keys[i] = columnKey(name)
	}
	r := &row{indexes: make(map[string]int), width: len(header)}
	for _, column := range columns {
		index := slices.Index(keys, columnKey(column))
		switch {
		case index < 0:
			return nil, fmt.Errorf("the header has no column %s; it needs %s", column, strings.Join(columns, ", "))
		case slices.Contains(keys[index+1:], keys[index]):
			return nil, fmt.Errorf("the header has the column %s twice", column)
		}
		r.indexes[column] = index
	}
	return r, nil
}

func (r *row) load(cells []string) error {
	if len(cells) > r.width && !blank(cells[r.width:]) {
		return fmt.Errorf("it has %d cells, and the header %d", len(cells), r.width)
	}
	r.cells = cells
	return nil
}

func (r *row) fail(column, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %s", column, fmt.Sprintf(format, args...))
	}
}

func (r *row) text(column string) string {
	var cell string
	if index := r.indexes[column]; index < len(r.cells) {
		cell = strings.TrimSpace(r.cells[index])
	}
	if cell == "" {
		r.fail(column, "is empty")
	}
	return cell
}

var numberSigns = strings.NewReplacer(",", ".", "−", "-")

func (r *row) number(column string) float64 {
	value, err := strconv.ParseFloat(numberSigns.Replace(r.text(column)), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		r.fail(column, "%.40q is not a number", r.text(column))
	}
	return value
}

func (r *row) point(latColumn, lngColumn string) geo.Point {
	p := geo.Point{Lat: r.number(latColumn), Lng: r.number(lngColumn)}
	if err := p.Validate(); err != nil {
		r.fail(latColumn+" and "+lngColumn, "%v", err)
	}
	return p
}

func (r *row) minutes(column string) time.Duration {
	const week = 7 * 24 * 60
	minutes := r.number(column)
	if minutes < 0 || minutes > week {
		r.fail(column, "%v is outside 0 to %d minutes", minutes, week)
	}
	return time.Duration(minutes * float64(time.Minute))
}

func (r *row) timeOfDay(column string) time.Duration {
	at, err := ParseTimeOfDay(r.text(column))
	if err != nil {
		r.fail(column, "%v", err)
	}
	return at
}

var timeOfDayPattern = regexp.MustCompile(`^(?i)(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?[\s\p{Zs}]*([ap]m)?$`)

// ParseTimeOfDay reads "13:05", "13:05:09" or "1:05:09 PM". Hours up to 47 reach
// into the next day.
func ParseTimeOfDay(text string) (time.Duration, error) {
	bad := fmt.Errorf("%.40q is not a time of day, such as 13:05 or 13:05:09", text)
	parts := timeOfDayPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, bad
	}
	at, err := time.ParseDuration(fmt.Sprintf("%sh%sm0%ss", parts[1], parts[2], parts[3]))
	half := strings.ToLower(parts[4])
	if err != nil || at >= 2*fullDay || half != "" && at >= 13*time.Hour {
		return 0, bad
	}
	switch half {
	case "am":
		at %= fullDay / 2
	case "pm":
		at = at%(fullDay/2) + fullDay/2
	}
	return at, nil
}
