package store

import (
	"context"
	"errors"
	"strings"

	entdialect "entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/ent"
)

// A few small tables have no model in ent, and a few queries are beyond it. Such SQL must name its city itself.

// queryRows returns a query's rows. Row is a struct with a tag for each column, or the type of the only column.
func queryRows[Row any](
	ctx context.Context, db entdialect.ExecQuerier, query string, args []any,
) (found []Row, err error) {
	var rows entsql.Rows
	if err := db.Query(ctx, query, args, &rows); err != nil {
		return nil, err
	}
	err = entsql.ScanSlice(rows, &found)
	return found, errors.Join(err, rows.Close())
}

// plainSQL lets queryRows read in a client's transaction.
func plainSQL(db *ent.Client) entdialect.ExecQuerier { return entsql.Conn{ExecQuerier: db} }

// inList returns "IN (?, ?)" for at least one value, and the arguments that come before it followed by its own.
func inList[T any](values []T, before ...any) (condition string, args []any) {
	args = append(args, before...)
	args = append(args, lists.Map(values, func(value T) any { return value })...)
	return "IN (?" + strings.Repeat(", ?", len(values)-1) + ")", args
}
