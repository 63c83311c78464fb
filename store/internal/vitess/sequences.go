package vitess

import (
	"context"
	"fmt"

	"github.com/courierd/courierd/store/internal/layout"
)

// A tablet writes to a sequence's table once for this many numbers.
const sequenceCache = 1000

func (m *migration) createSequences(ctx context.Context) error {
	for _, table := range m.tables {
		if !hasSequence(table) {
			continue
		}
		name := sequenceOf(table)
		const create = "CREATE TABLE IF NOT EXISTS %s (id INT NOT NULL PRIMARY KEY, next_id BIGINT NOT NULL, " +
			"cache BIGINT NOT NULL) COMMENT 'vitess_sequence'"
		if err := m.exec(ctx, m.Global, fmt.Sprintf(create, name)); err != nil {
			return err
		}
		start := fmt.Sprintf("INSERT IGNORE INTO %s (id, next_id, cache) VALUES (0, 1, %d)", name, sequenceCache)
		if err := m.exec(ctx, m.Global, start); err != nil {
			return err
		}
		if err := m.declareSequence(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (m *migration) declareSequence(ctx context.Context, name string) error {
	if m.planOf(ctx, m.Global, "SELECT NEXT 1 VALUES FROM "+name) != "" {
		return nil
	}
	return m.alterVSchema(ctx, m.Global, "ADD SEQUENCE "+name)
}

// raiseSequences moves each past the rows that came with their own IDs, as after a copy or a restore.
func (m *migration) raiseSequences(ctx context.Context) error {
	for _, table := range m.tables {
		if !hasSequence(table) {
			continue
		}
		highest, err := m.highestID(ctx, table)
		if err != nil {
			return err
		}
		if highest == 0 {
			continue
		}
		// Numbers are drawn, because the tablet would not see a change to the table until its cache ran out.
		drawn, err := m.draw(ctx, table, 1)
		if err == nil && drawn < highest {
			_, err = m.draw(ctx, table, highest-drawn)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *migration) highestID(ctx context.Context, table layout.Table) (highest int64, _ error) {
	for _, shard := range m.shards {
		found, err := column[int64](ctx, m.session, shard, "SELECT COALESCE(MAX(id), 0) FROM `"+table.Name+"`")
		if err != nil {
			return 0, err
		}
		highest = max(highest, found[0])
	}
	return highest, nil
}

// draw uses up some numbers, and returns the first.
func (m *migration) draw(ctx context.Context, table layout.Table, count int64) (int64, error) {
	query := fmt.Sprintf("SELECT NEXT %d VALUES FROM %s", count, sequenceOf(table))
	first, err := column[int64](ctx, m.session, m.Global, query)
	if err != nil {
		return 0, err
	}
	return first[0], nil
}
