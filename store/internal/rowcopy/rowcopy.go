// Package rowcopy makes the tables of one database hold the same rows as SQLite's. It compares a page at a time,
// and writes only what differs. So a copy that was cut short is finished by running it again, even if
// SQLite's rows have changed since.
package rowcopy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	entdialect "entgo.io/ent/dialect"

	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/layout"
)

// Copier copies tables. It is not safe for concurrent use.
type Copier struct {
	from   entdialect.Driver
	to     *dialect.Database
	routes map[string]*dialect.Route
}

// New returns one for the rows of some cities, and those that have no city.
func New(from, to *dialect.Database, cityIDs []string) *Copier {
	c := &Copier{from: from.GlobalRoute().Readers, to: to, routes: make(map[string]*dialect.Route)}
	for _, id := range cityIDs {
		c.routes[id] = to.CityRoute(id)
	}
	return c
}

// Counts is how many rows a table has in each database, and how many of them had to be written.
type Counts struct{ Source, Target, Written int }

// table is one with the columns that hold its data.
type table struct {
	layout.Table
	columns []string
}

// Copy returns once every row of a table has been read back from the target, and found the same.
func (c *Copier) Copy(ctx context.Context, known layout.Table) (counts Counts, err error) {
	t := table{Table: known}
	if t.columns, err = c.columnsOf(ctx, t.Name); err != nil {
		return counts, err
	}
	for ids := (idRange{}); ; ids = (idRange{after: ids.through}) {
		rows, more, err := c.readPage(ctx, t, ids)
		if err != nil {
			return counts, err
		}
		counts.Source += len(rows)
		// The last range has no end, to take in what the target has beyond the source's last row.
		if more {
			ids.through = t.idOf(rows[len(rows)-1])
		}
		for _, p := range c.parts(t, ids, rows) {
			if err := p.copy(ctx, &counts); err != nil {
				return counts, fmt.Errorf("%s: %w", p, err)
			}
		}
		if !more {
			return counts, nil
		}
	}
}

// part is the rows of one city, or of none, in a range of IDs. It is on one shard.
type part struct {
	table  table
	ids    idRange
	cityID string
	route  *dialect.Route
	rows   []row
}

func (p part) String() string {
	text := "table " + p.table.Name
	if p.table.OfCities() {
		text += ", city " + p.cityID
	}
	if len(p.rows) > 0 {
		text += fmt.Sprintf(", IDs %v to %v", p.table.idOf(p.rows[0]), p.table.idOf(p.rows[len(p.rows)-1]))
	}
	return text
}

// parts splits a page by city. A city with no row in it has a part too, since the target may have some.
func (c *Copier) parts(t table, ids idRange, rows []row) (parts []part) {
	if !t.OfCities() {
		return []part{{table: t, ids: ids, route: c.to.GlobalRoute(), rows: rows}}
	}
	byCity := make(map[string][]row)
	for _, r := range rows {
		cityID, _ := r[slices.Index(t.columns, t.CityColumn)].(string)
		byCity[cityID] = append(byCity[cityID], r)
		if c.routes[cityID] == nil {
			c.routes[cityID] = c.to.CityRoute(cityID)
		}
	}
	for cityID, route := range c.routes {
		parts = append(parts, part{table: t, ids: ids, cityID: cityID, route: route, rows: byCity[cityID]})
	}
	return parts
}

func (p part) copy(ctx context.Context, counts *Counts) error {
	stored, err := p.readTarget(ctx)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(stored, p.rows, slices.Equal) {
		if err := p.route.Write(ctx, func() error { return p.replace(ctx, len(stored) > 0) }); err != nil {
			return err
		}
		counts.Written += len(p.rows)
		if stored, err = p.readTarget(ctx); err != nil {
			return err
		}
	}
	counts.Target += len(stored)
	if !slices.EqualFunc(stored, p.rows, slices.Equal) {
		return errors.New("the rows that were read back differ from those that were written")
	}
	return nil
}

func (p part) where() (condition string, args []any) {
	condition, args = p.ids.where()
	if p.table.OfCities() {
		return condition + " AND " + p.table.CityColumn + " = ?", append(args, p.cityID)
	}
	return condition, args
}

func (p part) readTarget(ctx context.Context) (stored []row, _ error) {
	condition, args := p.where()
	// Left to choose, MySQL may sort all of a city's rows for each page.
	from := dialect.ThroughIndex(entdialect.MySQL, p.table.Name, "PRIMARY")
	query := "SELECT " + p.table.columnList() + " FROM " + from + " WHERE " + condition + " ORDER BY id"
	err := eachRow(ctx, p.route.Listers, query, args, func(r row) bool {
		stored = append(stored, r)
		return true
	})
	return stored, err
}

// replace writes the part in one transaction.
func (p part) replace(ctx context.Context, hasRows bool) error {
	tx, err := p.route.Writers.Tx(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	if hasRows {
		condition, args := p.where()
		if err := tx.Exec(ctx, "DELETE FROM "+p.table.Name+" WHERE "+condition, args, nil); err != nil {
			return err
		}
	}
	if len(p.rows) > 0 {
		blanks := "(?" + strings.Repeat(", ?", len(p.table.columns)-1) + ")"
		insert := "INSERT INTO " + p.table.Name + " (" + p.table.columnList() + ") VALUES " +
			blanks + strings.Repeat(", "+blanks, len(p.rows)-1)
		if err := tx.Exec(ctx, insert, slices.Concat(p.rows...), nil); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("%w: %w", dialect.ErrCommitting, err)
	}
	return nil
}
