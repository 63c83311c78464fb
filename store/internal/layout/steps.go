// Package layout reads the MySQL migrations, to learn which tables there are and whose rows each holds. So a new
// table is sharded and copied with no list to add it to.
package layout

import (
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/courierd/courierd/store/migrations"
)

// Step is one statement of a migration.
type Step struct {
	// Version is its migration's number.
	Version int64
	Table   string
	SQL     string
	// DoneIf, if set, is a query that finds a row once the step has been taken.
	DoneIf string
}

var (
	comments = regexp.MustCompile(`(?m)^\s*--.*$`)
	// A guarded statement is put in a variable, and those that follow it only run that.
	guarded     = regexp.MustCompile(`(?s)^SET @statement = IF\(\s*EXISTS \((.*?)\),\s*'DO 0',\s*'(.*)'\s*\)$`)
	scaffolding = regexp.MustCompile(
		`^(PREPARE \w+ FROM @statement|EXECUTE \w+|DEALLOCATE PREPARE \w+|SET SESSION .*)$`)
	onTable = regexp.MustCompile(`^(?:CREATE TABLE IF NOT EXISTS|ALTER TABLE|UPDATE|INSERT IGNORE INTO) (\w+)`)
)

// Steps returns those of every migration, in order.
func Steps() (steps []Step, _ error) {
	files, err := fs.ReadDir(migrations.Files, "mysql")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := migrations.Files.ReadFile("mysql/" + file.Name())
		if err != nil {
			return nil, err
		}
		some, err := readSteps(file.Name(), string(text))
		if err != nil {
			return nil, fmt.Errorf("migration %s: %w", file.Name(), err)
		}
		steps = append(steps, some...)
	}
	return steps, nil
}

func readSteps(fileName, text string) (steps []Step, _ error) {
	number, _, _ := strings.Cut(fileName, "_")
	version, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return nil, err
	}
	for statement := range strings.SplitSeq(comments.ReplaceAllString(text, ""), ";") {
		step := Step{Version: version, SQL: strings.TrimSpace(statement)}
		if step.SQL == "" || scaffolding.MatchString(step.SQL) {
			continue
		}
		if parts := guarded.FindStringSubmatch(step.SQL); parts != nil {
			step.DoneIf = strings.TrimSpace(parts[1])
			step.SQL = strings.ReplaceAll(parts[2], "''", "'")
		}
		named := onTable.FindStringSubmatch(step.SQL)
		if named == nil {
			return nil, fmt.Errorf("this statement is of no form that can be sent to a shard: %.80s", step.SQL)
		}
		step.Table = named[1]
		steps = append(steps, step)
	}
	return steps, nil
}
