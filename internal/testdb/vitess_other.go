//go:build !unix

package testdb

import (
	"database/sql"
	"testing"
)

// BeneathVitess is never reached here.
func BeneathVitess(t testing.TB, _ string) *sql.DB {
	vitessDSN(t)
	return nil
}

func vitessDSN(t testing.TB) string {
	t.Skip("Vitess runs only on Unix")
	return ""
}
