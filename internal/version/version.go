// Package version says which courierd this is.
package version

import "runtime/debug"

// stamped is set by a release's build, with -ldflags -X.
var stamped string

// String returns the release's version, or else what Go recorded: a tag or the commit.
func String() string {
	if stamped != "" {
		return stamped
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
