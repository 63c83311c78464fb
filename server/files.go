package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/courierd/courierd/internal/audit"
	"github.com/courierd/courierd/server/internal/blob"
	"github.com/courierd/courierd/server/internal/janitor"
	"github.com/courierd/courierd/server/internal/wake"
	"github.com/courierd/courierd/store"
)

const (
	filesFolder = "files"
	// bucketNote is a file in the data folder. Without it, an audit given no bucket would miss every file.
	bucketNote = "files-are-in-s3"
	// An upload that was under way at an audit's first look has ended by its second.
	secondLookAfter = time.Second
)

func (p *parts) openFiles(context.Context) error {
	if p.Outside.S3 == "" {
		p.blobs = blob.Folder(filepath.Join(p.DataDir, filesFolder))
		return nil
	}
	bucket, err := blob.NewBucket(p.Outside.S3, p.Log)
	if err != nil {
		return err
	}
	p.blobs = bucket
	p.closers = append(p.closers, bucket.Close)
	return nil
}

// noteWhereFilesAre does its best, since a node on MySQL need have no data folder to write in.
func (p *parts) noteWhereFilesAre() {
	note := filepath.Join(p.DataDir, bucketNote)
	if p.Outside.S3 == "" {
		_ = os.Remove(note)
	} else {
		_ = os.WriteFile(note, []byte("Give courierd audit the server's --s3.\n"), 0o600)
	}
}

// soleWriterSince returns now if no other process can be writing this database's files, and otherwise zero.
// A bucket's times are left out, since they are by its own clock.
func (p *parts) soleWriterSince() time.Time {
	if p.MySQL != "" || p.Outside.S3 != "" {
		return time.Time{}
	}
	return time.Now()
}

// FileLocation says where a server keeps its files, as its flags do.
type FileLocation struct {
	DataDir, S3 string
	// OnMySQL is true if the data folder may not be the server's.
	OnMySQL bool
}

// Known reports whether the files are sure to be there.
func (l FileLocation) Known() bool {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(l.DataDir, name))
		return !errors.Is(err, fs.ErrNotExist)
	}
	return l.S3 != "" || !exists(bucketNote) && (!l.OnMySQL || exists(filesFolder))
}

// AuditFiles finds the files that no row names, and the rows that have no file. A server may keep running.
// cityID may be "" for all.
func AuditFiles(
	ctx context.Context, db *store.Store, location FileLocation, cityID string,
) (found []audit.Violation, err error) {
	p := &parts{Config: Config{
		DataDir: location.DataDir,
		Outside: Outside{S3: location.S3},
		Log:     slog.New(slog.DiscardHandler),
	}}
	defer func() { err = errors.Join(err, p.close()) }()
	if err := p.openFiles(ctx); err != nil {
		return nil, err
	}
	cityIDs := []string{cityID}
	if cityID == "" {
		if cityIDs, err = db.Global().CityIDs(ctx, "", 0); err != nil {
			return nil, err
		}
	}
	for _, id := range cityIDs {
		lasting, err := lastingFileViolations(ctx, db, p.blobs, id)
		if err != nil {
			return nil, fmt.Errorf("checking the files of city %s: %w", id, err)
		}
		found = append(found, lasting...)
	}
	return found, nil
}

// lastingFileViolations returns what two looks both find, and so leaves out uploads and erasures that are under way.
func lastingFileViolations(
	ctx context.Context, db *store.Store, blobs blob.Store, cityID string,
) ([]audit.Violation, error) {
	first, err := fileViolations(ctx, db, blobs, cityID)
	if err != nil || len(first) == 0 {
		return nil, err
	}
	wake.After(ctx, secondLookAfter)
	second, err := fileViolations(ctx, db, blobs, cityID)
	foundBefore := make(map[audit.Violation]bool, len(first))
	for _, v := range first {
		foundBefore[v] = true
	}
	return slices.DeleteFunc(second, func(v audit.Violation) bool { return !foundBefore[v] }), err
}

func fileViolations(
	ctx context.Context, db *store.Store, blobs blob.Store, cityID string,
) (found []audit.Violation, err error) {
	survey, err := janitor.SurveyFiles(ctx, db.Shard(cityID), blobs)
	flag := func(kind audit.Kind, subject, detail string) {
		found = append(found, audit.Violation{Kind: kind, City: cityID, Subject: subject, Detail: detail})
	}
	for _, f := range survey.Strays {
		flag(audit.StrayFile, "file "+f.Path, "no row names it; a running server will remove it")
	}
	for _, f := range survey.Unclaimed {
		flag(audit.StrayFile, "file "+f.Path, "no row names it, but it may be another database's; remove it by hand")
	}
	for _, f := range survey.Missing {
		flag(audit.MissingFile, f.Owner, "its file "+f.Path+" is not stored")
	}
	return found, err
}
