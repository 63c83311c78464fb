package vitess

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// session is one connection to vtgate, which each statement aims at a keyspace or a shard.
type session struct {
	conn *sql.Conn
	// target is a keyspace, or "keyspace:shard".
	target string
}

// Use returns the statement that aims a connection at a keyspace, or at "keyspace:shard".
func Use(target string) string { return "USE `" + strings.ReplaceAll(target, "`", "``") + "`" }

func (s *session) aim(ctx context.Context, target string) error {
	if s.target == target {
		return nil
	}
	if _, err := s.conn.ExecContext(ctx, Use(target)); err != nil {
		return err
	}
	s.target = target
	return nil
}

func (s *session) exec(ctx context.Context, target, statement string, args ...any) error {
	err := s.aim(ctx, target)
	if err == nil {
		_, err = s.conn.ExecContext(ctx, statement, args...)
	}
	if err != nil {
		return fmt.Errorf("in %s: %w", target, err)
	}
	return nil
}

// column returns the values of a query that selects one column.
func column[T any](ctx context.Context, s *session, target, query string, args ...any) ([]T, error) {
	if err := s.aim(ctx, target); err != nil {
		return nil, fmt.Errorf("in %s: %w", target, err)
	}
	values, err := Column[T](s.conn.QueryContext(ctx, query, args...))
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", target, err)
	}
	return values, nil
}

// Column takes the result of a query that selects one column, and returns its values.
func Column[T any](rows *sql.Rows, queryErr error) (values []T, err error) {
	if queryErr != nil {
		return nil, queryErr
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		var value T
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
