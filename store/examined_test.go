package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	entdialect "entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"modernc.org/sqlite"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/dialect"
)

// rowsExamined counts, while isCounting is set, the rows and index entries that the database looks at.
var (
	rowsExamined atomic.Int64
	isCounting   atomic.Bool
)

func init() { sqlite.MustRegisterScalarFunction("examined", 0, countRow) }

func countRow(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
	rowsExamined.Add(1)
	return true, nil
}

// countingDriver runs each query once more, to learn how many rows it examines.
type countingDriver struct{ entdialect.Driver }

func (d countingDriver) Query(ctx context.Context, query string, args, rows any) error {
	if isCounting.Load() {
		if err := d.count(ctx, query, args); err != nil {
			return err
		}
	}
	return d.Driver.Query(ctx, query, args, rows)
}

func (d countingDriver) count(ctx context.Context, query string, args any) error {
	if d.Dialect() == entdialect.SQLite {
		// SQLite asks this of every entry that it visits, before the conditions that no index has met.
		return drain(ctx, d.Driver, strings.ReplaceAll(query, " WHERE ", " WHERE examined() AND "), args)
	}
	// A transaction keeps to one connection, whose own counters MySQL shows.
	tx, err := d.Tx(ctx)
	if err != nil {
		return err
	}
	before := handlerReads(ctx, tx)
	// MySQL does not count the entries that it rejects within an index.
	must(0, tx.Exec(ctx, "SET optimizer_switch = 'index_condition_pushdown=off'", []any{}, nil))
	err = drain(ctx, tx, query, args)
	rowsExamined.Add(handlerReads(ctx, tx) - before)
	return errors.Join(err, tx.Rollback())
}

func drain(ctx context.Context, db entdialect.ExecQuerier, query string, args any) error {
	var rows entsql.Rows
	if err := db.Query(ctx, query, args, &rows); err != nil {
		return err
	}
	for more := true; more; {
		more = rows.Next()
	}
	return errors.Join(rows.Err(), rows.Close())
}

func handlerReads(ctx context.Context, tx entdialect.Tx) (total int64) {
	var rows entsql.Rows
	var counters []struct {
		Name  string `sql:"variable_name"`
		Value int64  `sql:"value"`
	}
	must(0, tx.Query(ctx, "SHOW SESSION STATUS LIKE 'Handler_read%'", []any{}, &rows))
	must(0, errors.Join(entsql.ScanSlice(rows, &counters), rows.Close()))
	for _, counter := range counters {
		total += counter.Value
	}
	return total
}

// examinedBy returns how many rows the database looks at for some reads.
func examinedBy(read func()) int {
	rowsExamined.Store(0)
	isCounting.Store(true)
	defer isCounting.Store(false)
	read()
	return int(rowsExamined.Load())
}

// countRows reopens the store with drivers that examinedBy can watch.
func (f *fixture) countRows() {
	must(0, f.store.Close())
	f.config.wrapDriver = func(plain entdialect.Driver) entdialect.Driver {
		return f.statements.watch(countingDriver{plain})
	}
	f.open()
}

func (f *fixture) exec(statement string, args ...any) {
	f.t.Helper()
	if _, err := f.beneath().ExecContext(f.t.Context(), statement, args...); err != nil {
		f.t.Fatalf("%.200s: %v", statement, err)
	}
}

// copyRow fills a table with copies of its first row, and removes the rest. vary gives each copy's own values.
func (f *fixture) copyRow(table string, count int, vary func(n int) map[string]any) {
	rows := must(f.beneath().QueryContext(f.t.Context(), "SELECT * FROM "+table+" LIMIT 1"))
	columns := must(rows.Columns())
	model := lists.Map(columns, func(string) any { return new(any) })
	rows.Next()
	must(0, errors.Join(rows.Scan(model...), rows.Close()))

	tx := must(f.beneath().BeginTx(f.t.Context(), nil))
	must(tx.ExecContext(f.t.Context(), "DELETE FROM "+table))
	// The database works this one out.
	if i := slices.Index(columns, "reference_lower"); i >= 0 {
		columns, model = slices.Delete(columns, i, i+1), slices.Delete(model, i, i+1)
	}
	names, blanks := strings.Join(columns, ", "), strings.Repeat(", ?", len(columns)-1)
	insert := fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", table, names, blanks)
	for n := range count {
		own := vary(n)
		values := make([]any, len(columns))
		for i, name := range columns {
			value, varies := own[name]
			switch {
			case varies:
				values[i] = value
			case name == "id":
				values[i] = n + 1
			default:
				values[i] = model[i]
			}
		}
		must(tx.ExecContext(f.t.Context(), insert, values...))
	}
	must(0, tx.Commit())
	if f.config.MySQL != "" {
		f.exec("ANALYZE TABLE " + table)
	}
}

// historyStart is when the first of the copied rows was made.
var historyStart = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

// spread returns the time of the nth row, if each day has so many.
func spread(n, perDay int) time.Time {
	return dialect.Storable(historyStart.Add(time.Duration(n) * 24 * time.Hour / time.Duration(perDay)))
}

func requireAtMost(t *testing.T, what string, examined, limit int) {
	t.Helper()
	if examined > limit {
		t.Errorf("%s examined %d rows, and should examine no more than %d", what, examined, limit)
	}
}
