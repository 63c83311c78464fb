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

	"github.com/courierd/courierd/store/internal/ent"
)

// rowEdit is new values for the columns of one row, if it is still at a version.
type rowEdit struct {
	key     string
	version int64
	// values holds nil for NULL.
	values map[string]any
}

// columnsOf returns what a mutation would write.
func columnsOf(m ent.Mutation) map[string]any {
	names := m.Fields()
	values := make(map[string]any, len(names))
	for _, name := range names {
		values[name], _ = m.Field(name)
	}
	for _, name := range m.ClearedFields() {
		values[name] = nil
	}
	return values
}

// changedFrom leaves out the values that a row has already.
func changedFrom(before, after map[string]any) map[string]any {
	maps.DeleteFunc(after, func(name string, value any) bool {
		old, known := before[name]
		return known && reflect.DeepEqual(old, value)
	})
	return after
}

// editRows makes each edit, or fails with ErrConflict. It writes its own SQL because ent has
// only a statement for each row, which costs five times as much. Each edit must raise its version.
func (tx *transaction) editRows(ctx context.Context, table, keyColumn string, edits []rowEdit) error {
	for some := range slices.Chunk(edits, rowsPerStatement) {
		var text strings.Builder
		var args []any
		write := func(sql string, values ...any) {
			text.WriteString(sql)
			args = append(args, values...)
		}
		whens := make(map[string][]any)
		var keys, versions []any
		for _, edit := range some {
			keys, versions = append(keys, edit.key), append(versions, edit.key, edit.version)
			for column, value := range edit.values {
				whens[column] = append(whens[column], edit.key, columnValue{value})
			}
		}
		choose := func(pairs []any) { write("CASE "+keyColumn+strings.Repeat(" WHEN ? THEN ?", len(pairs)/2), pairs...) }
		separator := "UPDATE " + table + " SET "
		for _, column := range slices.Sorted(maps.Keys(whens)) {
			write(separator + "`" + column + "` = ")
			choose(whens[column])
			write(" ELSE `" + column + "` END")
			separator = ", "
		}
		write(" WHERE "+keyColumn+" IN (?"+strings.Repeat(", ?", len(keys)-1)+") AND version = ", keys...)
		choose(versions)
		write(" END")
		{
			write(" AND city = ?", tx.shard.cityID)
		}
		result, err := tx.db.ExecContext(ctx, text.String(), args...)
		if err != nil {
			return err
		}
		if edited, err := result.RowsAffected(); err != nil {
			return err
		} else if int(edited) != len(some) {
			return ErrConflict
		}
	}
	return nil
}

// columnValue is stored as ent would: as JSON, unless it is a number, text or a time.
type columnValue struct{ any }

func (v columnValue) Value() (driver.Value, error) {
	switch reflect.ValueOf(v.any).Kind() {
	case reflect.Struct, reflect.Slice, reflect.Pointer, reflect.Map:
		if _, isTime := v.any.(time.Time); !isTime {
			return json.Marshal(v.any)
		}
	}
	return driver.DefaultParameterConverter.ConvertValue(v.any)
}
