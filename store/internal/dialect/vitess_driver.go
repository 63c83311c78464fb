package dialect

import (
	"context"
	"database/sql"
	"strings"

	entdialect "entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
)

// vitessDriver is ent's way to one pool of whichever shard some rows are on.
type vitessDriver struct {
	entsql.Conn
	pool shardPool
}

func newVitessDriver(shard shardFinder, kind poolKind) *vitessDriver {
	pool := shardPool{shard: shard, kind: kind}
	return &vitessDriver{Conn: entsql.Conn{ExecQuerier: pool}, pool: pool}
}

func (*vitessDriver) Dialect() string { return entdialect.MySQL }

// Close does nothing, since the pools are the database's.
func (*vitessDriver) Close() error { return nil }

func (d *vitessDriver) Tx(ctx context.Context) (entdialect.Tx, error) { return d.BeginTx(ctx, nil) }

func (d *vitessDriver) BeginTx(ctx context.Context, options *sql.TxOptions) (entdialect.Tx, error) {
	shard, err := d.pool.shard(ctx)
	if err != nil {
		return nil, err
	}
	tx, err := shard.pools[d.pool.kind].BeginTx(ctx, options)
	if err != nil {
		return nil, err
	}
	return &entsql.Tx{Conn: entsql.Conn{ExecQuerier: shardTx{tx}}, Tx: tx}, nil
}

// shardPool runs the statements that are in no transaction.
type shardPool struct {
	shard shardFinder
	kind  poolKind
}

// ExecContext makes one attempt, since one that fails may have been committed.
func (p shardPool) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	shard, err := p.shard(ctx)
	if err != nil {
		return nil, err
	}
	result, err := shard.pools[p.kind].ExecContext(ctx, withoutRowLimit(statement), args...)
	if isRefusal(err) {
		return nil, asShardDown(err)
	}
	return result, err
}

func (p shardPool) QueryContext(ctx context.Context, query string, args ...any) (rows *sql.Rows, err error) {
	query = unconsolidated(query)
	err = rideOut(ctx, p.shard, func(shard *vitessShard) error {
		rows, err = shard.pools[p.kind].QueryContext(ctx, query, args...)
		if isTooLarge(err) {
			rows, err = shard.pools[largePool].QueryContext(ctx, query, args...)
		}
		return err
	})
	return rows, err
}

// shardTx runs the statements of a transaction.
type shardTx struct{ *sql.Tx }

func (tx shardTx) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	return tx.Tx.ExecContext(ctx, withoutRowLimit(statement), args...)
}

// unconsolidated keeps a tablet from answering a query with the rows of an equal one that is under way.
// That one may have begun before a commit which this one must see.
func unconsolidated(query string) string {
	if rest, isSelect := strings.CutPrefix(query, "SELECT "); isSelect {
		return "SELECT /*vt+ CONSOLIDATOR=disabled */ " + rest
	}
	return query
}

// withoutRowLimit lets a statement change any number of rows. A tablet refuses one that
// changes over 10,000, unless it has a limit of its own.
func withoutRowLimit(statement string) string {
	changesRows := strings.HasPrefix(statement, "UPDATE ") || strings.HasPrefix(statement, "DELETE ")
	if changesRows && !strings.Contains(statement, " LIMIT ") {
		return statement + " LIMIT 9223372036854775807"
	}
	return statement
}
