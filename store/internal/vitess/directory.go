package vitess

import (
	"context"
	"slices"
)

// A city is entered before it is created on its shard, and confirmed after.
const createDirectory = "CREATE TABLE IF NOT EXISTS " + Directory +
	" (id VARBINARY(63) NOT NULL PRIMARY KEY, confirmed BOOLEAN NOT NULL)"

// The statements that enter a city in the directory, and confirm it. Each takes its ID.
const (
	EnterCity   = "INSERT IGNORE INTO " + Directory + " (id, confirmed) VALUES (?, FALSE)"
	ConfirmCity = "INSERT INTO " + Directory + " (id, confirmed) VALUES (?, TRUE) " +
		"ON DUPLICATE KEY UPDATE confirmed = TRUE"
)

const citiesPerPage = 1000

// mendDirectory makes it list the cities that the shards have, which differ after an import or a restore.
func (m *migration) mendDirectory(ctx context.Context) error {
	if err := m.exec(ctx, m.Global, createDirectory); err != nil {
		return err
	}
	// This is read first, so that a city which is created meanwhile cannot seem to be gone.
	confirmed, err := m.allIDs(ctx, m.Global, "SELECT id FROM "+Directory+" WHERE confirmed AND id > ?")
	if err != nil {
		return err
	}
	var stored []string
	for _, shard := range m.shards {
		some, err := m.allIDs(ctx, shard, "SELECT id FROM cities WHERE id > ?")
		if err != nil {
			return err
		}
		stored = append(stored, some...)
	}
	if err := m.execForEach(ctx, ConfirmCity, without(stored, confirmed)); err != nil {
		return err
	}
	return m.execForEach(ctx, "DELETE FROM "+Directory+" WHERE id = ?", without(confirmed, stored))
}

func (m *migration) allIDs(ctx context.Context, target, query string) (ids []string, _ error) {
	for after := ""; ; after = ids[len(ids)-1] {
		page, err := column[string](ctx, m.session, target, query+" ORDER BY id LIMIT ?", after, citiesPerPage)
		ids = append(ids, page...)
		if err != nil || len(page) < citiesPerPage {
			return ids, err
		}
	}
}

func (m *migration) execForEach(ctx context.Context, statement string, cityIDs []string) error {
	for _, id := range cityIDs {
		if err := m.exec(ctx, m.Global, statement, id); err != nil {
			return err
		}
	}
	return nil
}

func without(ids, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(unwanted, id) })
}
