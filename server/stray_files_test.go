package server_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/server"
	"github.com/courierd/courierd/store"
)

func (n node) storedFiles() []string {
	found, err := filepath.Glob(filepath.Join(n.Config.DataDir, "files", "*", "*", "*"))
	n.Check(err)
	return found
}

// plant writes half a file, as a crash between an upload's bytes and its row leaves one.
func (n node) plant(path string, age time.Duration) string {
	name := filepath.Join(n.Config.DataDir, "files", path)
	written := time.Now().Add(-age)
	n.Check(os.MkdirAll(filepath.Dir(name), 0o700))
	n.Check(os.WriteFile(name, []byte(jpeg[:2]), 0o600))
	n.Check(os.Chtimes(name, written, written))
	return name
}

// pathOf returns a file's path in the city, for a name of one repeated letter.
func pathOf(letter, ending string) string { return city + "/aa/" + strings.Repeat(letter, 24) + ending }

// uploadPhoto returns its route, and how its file's name ends.
func (n node) uploadPhoto() (route, ending string) {
	id := n.Place()
	uploaded := n.expect(n.rest("POST "+orders+"/"+id+"/photos", jpeg), 200)
	return "GET " + orders + "/" + id + "/files/" + uploaded.at("id"), filepath.Base(n.storedFiles()[0])[24:]
}

func (n node) auditFiles() (kinds []string) {
	db, err := store.Open(n.Context(), store.Config{DataDir: n.Config.DataDir, MySQL: n.Config.MySQL, ReadOnly: true})
	n.Check(err)
	defer func() { n.Check(db.Close()) }()
	found, err := server.AuditFiles(n.Context(), db, server.FileLocation{DataDir: n.Config.DataDir}, "")
	n.Check(err)
	for _, v := range found {
		kinds = append(kinds, string(v.Kind))
	}
	return kinds
}

func (n node) awaitStoredFiles(want ...string) {
	n.t.Helper()
	slices.Sort(want)
	n.eventually(func() (any, bool) {
		got := n.storedFiles()
		return got, slices.Equal(got, want)
	})
}

func TestFilesThatNoRowNamesAreSweptAndNoOthers(t *testing.T) {
	t.Parallel()
	n := start(t, server.Config{MySQL: testdb.MySQL(t)})
	photo, ownEnding := n.uploadPhoto()
	n.Register("c")
	n.expect(n.rest("POST /v1/cities/beijing/couriers/c/documents", "%PDF-1.7"), 200)
	n.Stop()
	kept := n.storedFiles()
	for _, name := range kept {
		n.Check(os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour)))
	}
	n.plant(pathOf("b", ownEnding), time.Hour)
	n.plant(pathOf("c", ".jpg"), time.Hour)
	onAnotherNode := n.plant(pathOf("a", ownEnding), time.Minute)
	kept = append(kept,
		onAnotherNode,
		n.plant(city+"/aa/logo.jpg", time.Hour),
		n.plant("not-"+pathOf("d", ".jpg"), time.Hour),
	)
	if got := n.auditFiles(); !slices.Equal(got, []string{"STRAY_FILE", "STRAY_FILE", "STRAY_FILE"}) {
		t.Errorf("the audit found %v", got)
	}
	n.Start()
	n.awaitStoredFiles(kept...)
	n.expect(n.rest(photo, ""), 200)

	n.Check(os.RemoveAll(filepath.Join(n.Config.DataDir, "files")))
	if got := n.auditFiles(); !slices.Equal(got, []string{"MISSING_FILE", "MISSING_FILE"}) {
		t.Errorf("with the folder gone, the audit found %v", got)
	}
	n.expect(n.rest(photo, ""), 404)
}

func TestAFolderSharedWithAnotherDatabaseLosesNoneOfItsFiles(t *testing.T) {
	n := onSQLite(t)
	_, ownEnding := n.uploadPhoto()
	_, otherEnding := start(t, server.Config{}).uploadPhoto()
	n.Stop()
	kept := append(n.storedFiles(),
		n.plant(pathOf("a", otherEnding), time.Hour),
		n.plant(pathOf("b", ".jpg"), time.Hour),
	)
	// With one server alone, whatever is older than its start can be no upload.
	n.plant(pathOf("c", ownEnding), time.Second)
	n.Start()
	n.awaitStoredFiles(kept...)
}
