package dialect

import (
	"fmt"
	"strings"

	entdialect "entgo.io/ent/dialect"
)

// OrUpdateIfNewer ends an INSERT, so that a row which has the key already takes the new values only if
// their time is later than its own.
func OrUpdateIfNewer(dialectName, key, timeColumn string, columns ...string) string {
	var sets []string
	// MySQL sets the columns in turn, so the time must come last.
	for _, column := range append(columns, timeColumn) {
		if dialectName == entdialect.MySQL {
			const ifNewer = "%[1]s = IF(VALUES(%[2]s) > %[2]s, VALUES(%[1]s), %[1]s)"
			sets = append(sets, fmt.Sprintf(ifNewer, column, timeColumn))
		} else {
			sets = append(sets, fmt.Sprintf("%[1]s = excluded.%[1]s", column))
		}
	}
	if dialectName == entdialect.MySQL {
		return " ON DUPLICATE KEY UPDATE " + strings.Join(sets, ", ")
	}
	const sqlite = " ON CONFLICT (%s) DO UPDATE SET %s WHERE excluded.%[3]s > %[3]s"
	return fmt.Sprintf(sqlite, key, strings.Join(sets, ", "), timeColumn)
}
