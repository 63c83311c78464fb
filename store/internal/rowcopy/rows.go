package rowcopy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	entdialect "entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/store/internal/dialect"
)

// A page ends at either of these, which keeps a statement far below MySQL's and Vitess's limits.
const (
	rowsPerPage  = 1000
	bytesPerPage = 2 << 20
)

// row holds only values that == compares: nil, int64, float64, string, and times in UTC.
type row = []any

func (t table) idOf(r row) any { return r[slices.Index(t.columns, "id")] }

func (t table) columnList() string { return "`" + strings.Join(t.columns, "`, `") + "`" }

// idRange is the IDs above one, and up to another. Either is nil if that end is open.
type idRange struct{ after, through any }

func (r idRange) where() (condition string, args []any) {
	condition = "TRUE"
	if r.after != nil {
		condition += " AND id > ?"
		args = append(args, r.after)
	}
	if r.through != nil {
		condition += " AND id <= ?"
		args = append(args, r.through)
	}
	return condition, args
}

// columnsOf leaves out those that the database works out.
func (c *Copier) columnsOf(ctx context.Context, table string) (columns []string, _ error) {
	err := eachRow(ctx, c.from, "SELECT name FROM pragma_table_info(?)", []any{table}, func(r row) bool {
		columns = append(columns, fmt.Sprint(r[0]))
		return true
	})
	return columns, err
}

// readPage returns the source's first rows in a range, and whether more may follow.
func (c *Copier) readPage(ctx context.Context, t table, ids idRange) (rows []row, more bool, _ error) {
	condition, args := ids.where()
	query := "SELECT " + t.columnList() + " FROM " + t.Name + " WHERE " + condition + " ORDER BY id"
	size := 0
	err := eachRow(ctx, c.from, query, args, func(r row) bool {
		rows = append(rows, r)
		for _, value := range r {
			text, _ := value.(string)
			size += len(text)
		}
		more = len(rows) == rowsPerPage || size >= bytesPerPage
		return !more
	})
	if err != nil {
		return nil, false, fmt.Errorf("reading table %s: %w", t.Name, err)
	}
	return rows, more, nil
}

// eachRow gives a query's rows to take, until it returns false.
func eachRow(ctx context.Context, db entdialect.Driver, query string, args []any, take func(row) bool) (err error) {
	var rows entsql.Rows
	if err := db.Query(ctx, query, args, &rows); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	places := make([]any, len(columns))
	for more := true; more && rows.Next(); {
		r := make(row, len(columns))
		for i := range r {
			places[i] = &r[i]
		}
		if err := rows.Scan(places...); err != nil {
			return err
		}
		for i, value := range r {
			r[i] = plain(value)
		}
		more = take(r)
	}
	return rows.Err()
}

// plain returns a value in the form that it has whichever database it came from.
func plain(value any) any {
	switch v := value.(type) {
	case []byte:
		return string(v)
	case time.Time:
		return dialect.Storable(v)
	}
	return value
}
