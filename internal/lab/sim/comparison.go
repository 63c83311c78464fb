package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// Comparison is one or more runs of a day.
type Comparison struct {
	Day  string
	Runs []*Result
}

// MarshalJSON gives the first run's figures, and under "runs" those of all if there are several.
func (c Comparison) MarshalJSON() ([]byte, error) {
	shown := struct {
		Day string `json:"day"`
		*Result
		Runs []*Result `json:"runs,omitempty"`
	}{Day: c.Day, Result: c.Runs[0]}
	if len(c.Runs) > 1 {
		shown.Runs = c.Runs
	}
	return json.Marshal(shown)
}

// table has a row for each figure and a column for each run, with their names first.
func (c Comparison) table() [][]string {
	var rows [][]string
	add := func(label, format string, figures func(*Result) []any) {
		row := []string{label}
		for _, run := range c.Runs {
			cell := fmt.Sprintf(format, figures(run)...)
			if run.Delivered == 0 && strings.HasSuffix(format, "min") {
				cell = "none"
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	add(c.Day, "%s", func(r *Result) []any { return []any{r.Name} })
	add("orders", "%d", func(r *Result) []any { return []any{r.Orders} })
	if slices.ContainsFunc(c.Runs, func(r *Result) bool { return r.Refused > 0 }) {
		add("refused", "%d", func(r *Result) []any { return []any{r.Refused} })
	}
	add("undelivered", "%d", func(r *Result) []any { return []any{r.Unfinished} })
	add("click to door, mean of the delivered", "%.2f min", func(r *Result) []any { return []any{r.ClickToDoor} })
	if c.Runs[0].ClickToDoorAll > 0 {
		add("with the undelivered at the limit", "%.2f min", func(r *Result) []any { return []any{r.ClickToDoorAll} })
	}
	add("click to door, p90", "%.1f min", func(r *Result) []any { return []any{r.ClickToDoorP90} })
	add("ready to door, mean", "%.2f min", func(r *Result) []any { return []any{r.ReadyToDoor} })
	add("on time, of all", "%.1f%%", func(r *Result) []any { return []any{100 * r.OnTimeShare} })
	add("the late ones, by", "%.1f min", func(r *Result) []any { return []any{r.Lateness} })
	add("a quote's error", "%.1f min", func(r *Result) []any { return []any{r.QuoteError} })
	add("its range", "%.1f min", func(r *Result) []any { return []any{r.QuoteRange} })
	add("by the range's end: quotes, tracking", "%.1f%%, %.1f%%", func(r *Result) []any {
		return []any{100 * r.QuotesMet, 100 * r.TrackingMet}
	})
	if c.Runs[0].PacedFixShare > 0 {
		add("fixes sent, of one a second", "%.1f%%", func(r *Result) []any { return []any{100 * r.PacedFixShare} })
		add("seen within 50 m", "%.2f%%", func(r *Result) []any { return []any{100 * r.PacedViewShare} })
	}
	add("carried with another", "%.1f%%", func(r *Result) []any { return []any{100 * r.BundledShare} })
	add("km an order", "%.2f", func(r *Result) []any { return []any{r.KmPerOrder} })
	add("shifts", "%d", func(r *Result) []any { return []any{r.Shifts} })
	add("courier hours", "%.0f", func(r *Result) []any { return []any{r.CourierHours} })
	add("utilisation", "%.1f%%", func(r *Result) []any { return []any{100 * r.Utilisation} })
	add("orders an hour: p10, median, p90", "%.1f, %.1f, %.1f", func(r *Result) []any {
		return []any{r.OrdersPerHour[0], r.OrdersPerHour[1], r.OrdersPerHour[2]}
	})
	add("spread of work (Gini)", "%.2f", func(r *Result) []any { return []any{r.Gini} })
	return rows
}

// String is the table for people.
func (c Comparison) String() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, row := range c.table() {
		_, _ = fmt.Fprintln(columns, strings.Join(row, "\t")) // A strings.Builder does not fail.
	}
	_ = columns.Flush()
	return strings.TrimSuffix(text.String(), "\n")
}
