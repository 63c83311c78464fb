// Package migrations holds the SQL that brings each kind of database up to date. A migration
// that has been released is never edited.
package migrations

import "embed"

// Files has a folder for each kind of database: mysql and sqlite.
//
//go:embed mysql sqlite
var Files embed.FS
