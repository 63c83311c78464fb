package store

import (
	"context"
	"database/sql/driver"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	entdialect "entgo.io/ent/dialect"

	"github.com/courierd/courierd/store/internal/dialect"
	couriers "github.com/courierd/courierd/store/internal/ent/courier"
	orders "github.com/courierd/courierd/store/internal/ent/order"
)

// column is one value of a row. The value has the type of ent's field, or is nil for NULL.
type column struct {
	name  string
	value any
}

// valueOrNull is nil for a type's zero value.
func valueOrNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func timeOrNull(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return Storable(t)
}

func listOrNull[T any](list []T) any {
	if list == nil {
		return nil
	}
	return list
}

// changedColumns returns those of after that differ from before, which has the same columns in the same order.
func changedColumns(before, after []column) (changed []column) {
	for i, c := range after {
		if !reflect.DeepEqual(before[i].value, c.value) {
			changed = append(changed, c)
		}
	}
	return changed
}

// insertRows adds rows, which must all have the same columns in the same order. It is SQL of the store's
// own, because an order's life adds some thirty rows, and ent's builders make 40 allocations for each.
func (tx *transaction) insertRows(ctx context.Context, table string, rows [][]column) error {
	for some := range slices.Chunk(rows, rowsPerStatement) {
		insert := insertStatement(table, tx.shard.cityID, some)
		if _, err := tx.db.ExecContext(ctx, insert.text.String(), insert.args...); err != nil {
			return err
		}
	}
	return nil
}

// insertStatement reads:
//
//	INSERT INTO t (city, a, …) VALUES (?, ?, …), …
func insertStatement(table, cityID string, rows [][]column) *statement {
	insert := &statement{args: make([]any, 0, len(rows)*(1+len(rows[0])))}
	insert.add("INSERT INTO " + table + " (" + cityColumn)
	for _, c := range rows[0] {
		insert.add(", `" + c.name + "`")
	}
	blanks := "(?" + strings.Repeat(", ?", len(rows[0])) + ")"
	insert.add(") VALUES " + blanks + strings.Repeat(", "+blanks, len(rows)-1))
	for _, row := range rows {
		insert.args = append(insert.args, cityID)
		for i := range row {
			insert.args = append(insert.args, &row[i])
		}
	}
	return insert
}

// rowEdit is new values for some columns of one row, if it is still at a version.
type rowEdit struct {
	key     string
	version int64
	columns []column
}

// editRows makes each edit, or fails with ErrConflict. Each edit must raise its row's version.
func (tx *transaction) editRows(ctx context.Context, table, keyColumn string, edits []rowEdit) error {
	for some := range slices.Chunk(edits, rowsPerStatement) {
		update := updateStatement(tx.throughKey(table), keyColumn, some)
		// The client adds the city to ent's statements, but does not look into SQL.
		update.add(" AND "+cityColumn+" = ?", tx.shard.cityID)
		result, err := tx.db.ExecContext(ctx, update.text.String(), update.args...)
		if err != nil {
			return err
		}
		edited, err := result.RowsAffected()
		if err != nil {
			return err
		}
		if int(edited) != len(some) {
			return ErrConflict
		}
	}
	return nil
}

// throughKey returns a table with the index of its rows' keys. Every index begins with the city, so MySQL
// would otherwise probe them all for each statement.
func (tx *transaction) throughKey(table string) string {
	index := map[string]string{orders.Table: "PRIMARY", couriers.Table: "couriers_key"}[table]
	if index == "" || tx.shard.store.db.Name != entdialect.MySQL {
		return table
	}
	return dialect.ThroughIndex(entdialect.MySQL, table, index)
}

// updateStatement is SQL of the store's own, because ent has only a statement for each row,
// which costs MySQL five times as much. It reads:
//
//	UPDATE t SET a = CASE key WHEN ? THEN ? … ELSE a END, …
//	WHERE key IN (?, …) AND version = CASE key WHEN ? THEN ? … END
func updateStatement(table, keyColumn string, edits []rowEdit) *statement {
	var keys, keysAndVersions []any
	keysAndValues := make(map[string][]any)
	for _, edit := range edits {
		keys = append(keys, edit.key)
		keysAndVersions = append(keysAndVersions, edit.key, edit.version)
		for _, c := range edit.columns {
			keysAndValues[c.name] = append(keysAndValues[c.name], edit.key, c)
		}
	}
	update := &statement{}
	separator := "UPDATE " + table + " SET "
	for _, name := range slices.Sorted(maps.Keys(keysAndValues)) {
		update.add(separator + "`" + name + "` = ")
		update.addCases(keyColumn, keysAndValues[name])
		update.add(" ELSE `" + name + "` END")
		separator = ", "
	}
	update.add(" WHERE "+keyColumn+" IN (?"+strings.Repeat(", ?", len(keys)-1)+")", keys...)
	update.add(" AND version = ")
	update.addCases(keyColumn, keysAndVersions)
	update.add(" END")
	return update
}

// statement is SQL with its arguments.
type statement struct {
	text strings.Builder
	args []any
}

func (s *statement) add(text string, args ...any) {
	s.text.WriteString(text)
	s.args = append(s.args, args...)
}

// addCases takes each key followed by its value.
func (s *statement) addCases(keyColumn string, pairs []any) {
	s.add("CASE "+keyColumn+strings.Repeat(" WHEN ? THEN ?", len(pairs)/2), pairs...)
}

// Value gives the column to a database as ent would: as JSON, unless it is a number, text or a time.
func (c column) Value() (driver.Value, error) {
	if t, isTime := c.value.(time.Time); isTime {
		return t, nil
	}
	switch reflect.ValueOf(c.value).Kind() {
	case reflect.Struct, reflect.Slice, reflect.Pointer, reflect.Map:
		return json.Marshal(c.value)
	}
	return driver.DefaultParameterConverter.ConvertValue(c.value)
}
