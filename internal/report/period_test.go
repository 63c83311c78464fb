package report

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

// Santiago's clocks skip midnight, Havana's repeat it, and Lord Howe's move half an hour.
func TestEveryMomentIsInTheDayOfItsLocalDate(t *testing.T) {
	names := []string{
		"Asia/Shanghai", "America/Santiago", "America/Havana", "Asia/Beirut", "Australia/Lord_Howe", "Europe/Berlin",
	}
	for _, name := range names {
		zone, _ := time.LoadLocation(name)
		year, err := NewPeriod("", "2024-01-01", "2024-12-31", time.Unix(0, 0).In(zone))
		if err != nil || len(year) != 366 {
			t.Fatal(len(year), err)
		}
		for _, day := range year {
			date := func(at time.Time) string { return at.In(zone).Format(time.DateOnly) }
			if date(day.Start) != day.Date || date(day.End.Add(-1)) != day.Date || date(day.Start.Add(-1)) == day.Date {
				t.Errorf("%s: %+v", name, day)
			}
		}
	}
}

func TestPeriodsAndTheirRefusals(t *testing.T) {
	now := time.Date(2026, 3, 5, 23, 0, 0, 0, time.FixedZone("", -5*3600))
	for given, want := range map[[3]string]string{
		{"", "", ""}:                     "2026-03-05 1",
		{"2024-02", "", ""}:              "2024-02-01 29",
		{"", "", "2026-01-02"}:           "2026-01-02 1",
		{"2024-13", "", ""}:              "month:",
		{"2024-02", "2024-02-01", ""}:    "month:",
		{"", "2026-02-30", ""}:           "start_date:",
		{"", "", "soon"}:                 "end_date:",
		{"", "2026-02-02", "2026-02-01"}: "end_date:",
		{"", "2025-01-01", "2026-01-02"}: "end_date:",
	} {
		period, err := NewPeriod(given[0], given[1], given[2], now)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(period[0].Date, " ", len(period))
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", given, got, want)
		}
	}
}
