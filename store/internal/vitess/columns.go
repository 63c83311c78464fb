package vitess

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/courierd/courierd/store/internal/layout"
)

const (
	// vtgate hears of a new column with a tablet's next report, and until then refuses statements that name it.
	trackerPatience = 2 * time.Minute
	askTrackerEvery = 200 * time.Millisecond
)

// awaitColumns returns once vtgate knows every column that the shards have.
func (m *migration) awaitColumns(ctx context.Context) error {
	giveUp := time.Now().Add(trackerPatience)
	for _, table := range m.tables {
		if !table.OfCities() {
			continue
		}
		query, err := m.selectEveryColumn(ctx, table)
		if err != nil {
			return err
		}
		for {
			_, err := column[string](ctx, m.session, m.Cities, "VEXPLAIN PLAN "+query)
			if err == nil {
				break
			}
			if ctx.Err() != nil || time.Now().After(giveUp) {
				return err
			}
			time.Sleep(askTrackerEvery)
		}
	}
	return nil
}

func (m *migration) selectEveryColumn(ctx context.Context, table layout.Table) (string, error) {
	const list = "SELECT CONCAT('t.`', column_name, '`') FROM information_schema.columns " +
		"WHERE table_schema = DATABASE() AND table_name = '%s'"
	names, err := column[string](ctx, m.session, m.shards[0], fmt.Sprintf(list, table.Name))
	const query = "SELECT %s FROM `%s` AS t WHERE `%s` = 'any'"
	return fmt.Sprintf(query, strings.Join(names, ", "), table.Name, table.CityColumn), err
}
