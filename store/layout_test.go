package store

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"entgo.io/ent/dialect/sql/schema"

	generated "github.com/courierd/courierd/store/internal/ent/migrate"
	"github.com/courierd/courierd/store/internal/layout"
	"github.com/courierd/courierd/store/internal/vitess"
)

var update = flag.Bool("update", false, "rewrite the VSchemas in deploy/vitess")

func TestEveryTableIsShardedByItsCityOrIsGlobal(t *testing.T) {
	tables := must(layout.Tables())
	for _, known := range generated.Tables {
		want := layout.Table{Name: known.Name, Numbered: known.PrimaryKey[0].Increment}
		switch {
		case slices.ContainsFunc(known.Columns, func(c *schema.Column) bool { return c.Name == cityColumn }):
			want.CityColumn = cityColumn
		case !slices.Contains(globalTables, known.Name):
			want.CityColumn = "id"
		}
		if !slices.Contains(tables, want) || known.PrimaryKey[0].Name != "id" {
			t.Errorf("the MySQL migrations do not create %+v with the primary key id", want)
		}
	}
}

// A shard that runs a migration has no sequence to number a row by. Vitess began with the rows of migration 11.
func TestNoNewMigrationAddsRows(t *testing.T) {
	for _, step := range must(layout.Steps()) {
		if step.Version > 11 && strings.HasPrefix(step.SQL, "INSERT") {
			t.Errorf("migration %d adds rows to %s; have the server add them", step.Version, step.Table)
		}
	}
}

func TestTheShippedVSchemasAreUpToDate(t *testing.T) {
	for keyspace, want := range must(vitess.VSchemas("courierd")) {
		path := "../deploy/vitess/" + keyspace + ".vschema.json"
		if *update {
			must(0, os.WriteFile(path, want, 0o644))
		}
		if !bytes.Equal(must(os.ReadFile(path)), want) {
			t.Errorf("%s is out of date; run: go test ./store -run VSchemas -update", path)
		}
	}
}
