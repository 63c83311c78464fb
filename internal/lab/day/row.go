package day

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/order"
	"github.com/courierd/courierd/internal/refusal"
)

// row reads one line's cells by column name, and keeps the first error.
type row struct {
	indexes map[string]int
	header  []string
	cells   []string
	err     error
}

func newRow(header []string, columns []column) (*row, error) {
	r := &row{indexes: make(map[string]int), header: header}
	for _, c := range columns {
		// A column's own name goes before its others.
		matches := c.hasOwnName
		if !slices.ContainsFunc(header, matches) {
			matches = c.hasAnyName
		}
		index := slices.IndexFunc(header, matches)
		second := slices.IndexFunc(header[index+1:], matches)
		switch {
		case index < 0 && !c.optional:
			return nil, fmt.Errorf("the header has no column %s; it needs %s", c.name, required(columns))
		case second >= 0:
			one, other := header[index], header[index+1+second]
			return nil, fmt.Errorf("the columns %.40q and %.40q could both be %s; rename one", one, other, c.name)
		}
		r.indexes[c.name] = index
	}
	return r, nil
}

func (r *row) load(cells []string) error {
	if width := len(r.header); len(cells) > width && !blank(cells[width:]) {
		const advice = "a decimal comma needs quotes, or semicolons between the cells"
		return fmt.Errorf("it has %d cells, and the header %d; %s", len(cells), width, advice)
	}
	r.cells = cells
	return nil
}

// fail names the column as the file does.
func (r *row) fail(column, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %s", strings.TrimSpace(r.header[r.indexes[column]]), fmt.Sprintf(format, args...))
	}
}

func (r *row) cell(column string) string {
	if index := r.indexes[column]; index >= 0 && index < len(r.cells) {
		return strings.TrimSpace(r.cells[index])
	}
	return ""
}

func (r *row) has(column string) bool { return r.cell(column) != "" }

func (r *row) text(column string) string {
	if !r.has(column) {
		r.fail(column, "is empty")
	} else if strings.Contains(r.cell(column), "\n") {
		r.fail(column, "runs on over several lines; is a quote left open?")
	}
	return r.cell(column)
}

// value undoes what keyboards and spreadsheets do to digits and signs.
func (r *row) value(column string) string {
	return strings.ReplaceAll(strings.TrimPrefix(norm.NFKC.String(r.text(column)), "'"), "−", "-")
}

func (r *row) number(column string) float64 {
	value, err := strconv.ParseFloat(strings.Replace(r.value(column), ",", ".", 1), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		r.fail(column, "%.40q is not a number", r.text(column))
	}
	return value
}

var thousandsOrDecimals = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)

// whole reads a whole number, so that "9,131" is never taken for a little over nine.
func (r *row) whole(column string, low, high float64) float64 {
	if thousandsOrDecimals.MatchString(r.value(column)) {
		r.fail(column, "%.40q could have thousands or decimals; write it with digits alone", r.text(column))
	}
	value := r.number(column)
	if value < low || value > high || value != math.Trunc(value) {
		r.fail(column, "%.40q is not a whole number from %.0f to %.0f", r.text(column), low, high)
	}
	return value
}

func (r *row) point(place string) geo.Point {
	p := geo.Point{Lat: r.number(place + "_lat"), Lng: r.number(place + "_lng")}
	if refused, bad := errors.AsType[*refusal.Error](order.CheckPoint("", p)); bad && math.Abs(p.Lng) > 180 {
		r.fail(place+"_lng", "%s", refused.Message)
	} else if bad {
		r.fail(place+"_lat", "%s", refused.Message)
	}
	return p
}

func (r *row) time(column string, dates *calendar) (at time.Duration, dated bool) {
	at, dated, err := dates.parse(r.value(column))
	if err != nil {
		r.fail(column, "%v", err)
	}
	return at, dated
}
