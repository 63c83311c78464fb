//go:build unix && !race

package compat

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/courierd/courierd/internal/lab/process"
	"github.com/courierd/courierd/internal/testdb"
)

// programs is a folder that holds courierd, drill and bench.
type programs string

func (p programs) path(name string) string { return filepath.Join(string(p), name) }

var (
	buildFolder string
	buildOnce   sync.Once
	buildWorked bool
)

func TestMain(m *testing.M) {
	defer testdb.Stop()
	var err error
	if buildFolder, err = os.MkdirTemp("", "courierd-compat-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(buildFolder) }() // A leftover temporary folder fails no test.
	m.Run()
}

// A release's offers, quotes and tokens expired long ago. So that they can be used all the same,
// today's programs are built with this time.Now, which CLOCK_SHIFT moves. Timers run as ever.
const shiftedClock = `package time

import "syscall"

var clockShift = func() int64 {
	text, _ := syscall.Getenv("CLOCK_SHIFT")
	shift, _ := ParseDuration(text)
	return int64(shift / Second)
}()

func Now() Time {
	now := systemNow()
	now.addSec(clockShift)
	return now
}
`

// today builds the programs of the working tree, once for all tests.
func today(t *testing.T) programs {
	t.Helper()
	buildOnce.Do(func() {
		watchSources(t)
		const commands = "github.com/courierd/courierd/cmd/..."
		run(t, "go", "build", "-overlay", writeClockOverlay(t), "-o", buildFolder, commands)
		buildWorked = true
	})
	if !buildWorked {
		t.Fatal("today's programs did not build")
	}
	return programs(buildFolder)
}

// watchSources lists the module's folders. That tells go test, which cannot see what the programs
// are built from, to drop its cached result when a file changes.
func watchSources(t *testing.T) {
	for _, folder := range []string{"client", "cmd", "geo", "internal", "proto", "server", "store"} {
		check(t, filepath.WalkDir("../../"+folder, func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
}

// writeClockOverlay returns a file for go build's -overlay, which puts shiftedClock in package time.
func writeClockOverlay(t *testing.T) string {
	timeFolder := strings.TrimSpace(run(t, "go", "list", "-f", "{{.Dir}}", "time"))
	original := string(readFile(t, filepath.Join(timeFolder, "time.go")))
	renamed := strings.Replace(original, "\nfunc Now() Time {", "\nfunc systemNow() Time {", 1)

	folder := t.TempDir()
	replace := make(map[string]string)
	for name, source := range map[string]string{"time.go": renamed, "shift.go": shiftedClock} {
		writeFile(t, filepath.Join(folder, name), []byte(source))
		replace[filepath.Join(timeFolder, name)] = filepath.Join(folder, name)
	}
	overlay := filepath.Join(folder, "overlay.json")
	writeFile(t, overlay, encode(t, map[string]any{"Replace": replace}))
	return overlay
}

// eachRelease runs a test on the folder of every release.
func eachRelease(t *testing.T, test func(t *testing.T, folder string)) {
	releases, err := os.ReadDir("testdata")
	check(t, err)
	if len(releases) == 0 {
		t.Fatal("testdata holds no release")
	}
	for _, release := range releases {
		folder := filepath.Join("testdata", release.Name())
		t.Run(fmt.Sprint("release", release.Name()), func(t *testing.T) { test(t, folder) })
	}
}

// run returns what a command prints, and fails the test if the command fails.
func run(t *testing.T, command ...string) string {
	t.Helper()
	out, err := process.Run(t.Context(), command...)
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	check(t, os.WriteFile(path, content, 0o644))
}

func encode(t *testing.T, value any) []byte {
	t.Helper()
	encoded, err := json.MarshalIndent(value, "", " ")
	check(t, err)
	return encoded
}

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}
