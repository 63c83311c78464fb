package layout

import (
	"regexp"
	"strings"
)

// Table says how a table's rows are keyed. Every table's primary key is its column id.
type Table struct {
	Name string
	// CityColumn is "" if its rows belong to no city.
	CityColumn string
	// Numbered is true if the database chooses its rows' IDs.
	Numbered bool
}

// OfCities reports whether its rows belong to cities.
func (t Table) OfCities() bool { return t.CityColumn != "" }

var cityColumn = regexp.MustCompile(`(?m)^\s*city\s`)

// Tables returns those that the migrations create, oldest first.
func Tables() (tables []Table, _ error) {
	steps, err := Steps()
	for _, step := range steps {
		if !strings.HasPrefix(step.SQL, "CREATE TABLE") {
			continue
		}
		table := Table{Name: step.Table, Numbered: strings.Contains(step.SQL, "AUTO_INCREMENT")}
		switch {
		case cityColumn.MatchString(step.SQL):
			table.CityColumn = "city"
		// These have one row for each city, under the city's own ID.
		case table.Name == "cities" || table.Name == "feeds":
			table.CityColumn = "id"
		}
		tables = append(tables, table)
	}
	return tables, err
}
