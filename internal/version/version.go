// Package version says which courierd this is.
package version

import "runtime/debug"

// String returns the version that Go recorded at the build: a tag, or else the commit.
func String() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
