package vitess

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/courierd/courierd/store/internal/layout"
)

// migration brings both keyspaces up to date.
type migration struct {
	Keyspaces
	*session
	tables []layout.Table
}

// Migrate takes the steps that follow a version of the schema, and mends the VSchema, the sequences and the
// directory. The caller keeps others out, and records the new version. db reaches the global keyspace.
func Migrate(ctx context.Context, db *sql.DB, keyspaces Keyspaces, fromVersion int64) (err error) {
	tables, err := layout.Tables()
	if err != nil {
		return err
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	m := &migration{Keyspaces: keyspaces, session: &session{conn: conn}, tables: tables}
	// Each step must be done when it returns, and may take far longer than a tablet allows a query.
	if err := m.exec(ctx, m.Global, "SET ddl_strategy = 'direct', query_timeout = 86400000"); err != nil {
		return err
	}
	if err := m.createSequences(ctx); err != nil {
		return fmt.Errorf("creating the sequences: %w", err)
	}
	if err := m.takeSteps(ctx, fromVersion); err != nil {
		return err
	}
	if err := m.shardTables(ctx); err != nil {
		return fmt.Errorf("applying the VSchema: %w", err)
	}
	if err := m.awaitColumns(ctx); err != nil {
		return fmt.Errorf("waiting for vtgate to see the new columns: %w", err)
	}
	if err := m.raiseSequences(ctx); err != nil {
		return fmt.Errorf("raising the sequences: %w", err)
	}
	if err := m.mendDirectory(ctx); err != nil {
		return fmt.Errorf("listing the cities: %w", err)
	}
	return m.aim(ctx, m.Global)
}

// takeSteps sends each statement to the shards one by one, since vtgate cannot run one that is guarded.
func (m *migration) takeSteps(ctx context.Context, fromVersion int64) error {
	steps, err := layout.Steps()
	if err != nil {
		return err
	}
	for _, step := range steps {
		if step.Version <= fromVersion {
			continue
		}
		targets := m.globalShards
		if slices.ContainsFunc(m.tables, func(t layout.Table) bool { return t.Name == step.Table && t.OfCities() }) {
			targets = m.shards
			// A row that came without its number from the sequence must be refused, and not numbered by one shard.
			step.SQL = strings.ReplaceAll(step.SQL, " AUTO_INCREMENT", "")
		}
		for _, target := range targets {
			if err := m.takeStep(ctx, target, step); err != nil {
				return fmt.Errorf("migration %d, table %s: %w", step.Version, step.Table, err)
			}
		}
	}
	return nil
}

func (m *migration) takeStep(ctx context.Context, target string, step layout.Step) error {
	if step.DoneIf != "" {
		found, err := column[int](ctx, m.session, target, step.DoneIf)
		if err != nil || len(found) > 0 {
			return err
		}
	}
	return m.exec(ctx, target, step.SQL)
}

// shardTables adds what the VSchema lacks. It needs no right to alter a VSchema that was applied by other means.
func (m *migration) shardTables(ctx context.Context) error {
	for _, table := range m.tables {
		if !table.OfCities() {
			continue
		}
		insert := fmt.Sprintf("INSERT INTO `%s` (%s) VALUES ('any')", table.Name, table.CityColumn)
		plan := m.planOf(ctx, m.Cities, insert)
		var changes []string
		if !strings.Contains(plan, `"`+Vindex+`"`) {
			changes = append(changes, fmt.Sprintf("ADD VINDEX %s (%s) USING %[1]s", Vindex, table.CityColumn))
		}
		if hasSequence(table) && !strings.Contains(plan, `"AutoIncrement"`) {
			changes = append(changes, fmt.Sprintf("ADD AUTO_INCREMENT id USING `%s`.%s", m.Global, sequenceOf(table)))
		}
		for _, change := range changes {
			if err := m.alterVSchema(ctx, m.Cities, "ON `"+table.Name+"` "+change); err != nil {
				return err
			}
		}
	}
	return nil
}

// planOf returns how vtgate would run a statement, or "" if the VSchema does not allow it. No SHOW
// statement says which tables are sequences, or have one.
func (m *migration) planOf(ctx context.Context, keyspace, statement string) string {
	// After any other failure, the change to the VSchema fails too and says why.
	plan, _ := column[string](ctx, m.session, keyspace, "VEXPLAIN PLAN "+statement)
	return strings.Join(plan, "")
}

func (m *migration) alterVSchema(ctx context.Context, keyspace, change string) error {
	err := m.exec(ctx, keyspace, "ALTER VSCHEMA "+change)
	if err != nil && strings.Contains(err.Error(), "not authorized") {
		// Vitess's own words name the user, which is a part of the DSN.
		return errors.New("vtgate does not let this user alter the VSchema; name them in its " +
			"--vschema-ddl-authorized-users, or apply the files in deploy/vitess with vtctldclient")
	}
	return err
}
