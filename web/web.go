// Package web holds the built pages, if they were built before the binary. It serves the
// courierd command, and is not an API for other programs.
package web

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var dist embed.FS

// Pages returns the files, of which there may be none.
func Pages() fs.FS {
	pages, _ := fs.Sub(dist, "dist/pages") // It refuses only an invalid name.
	return pages
}
