package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedCode   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	linkTarget   = regexp.MustCompile(`\]\(([^)\s]+)`)
	headingText  = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkInTheManualResolves(t *testing.T) {
	repository := os.DirFS("../..")
	for _, page := range manualPages(t, repository) {
		for _, link := range linkTarget.FindAllStringSubmatch(prose(t, repository, page), -1) {
			target := link[1]
			if strings.Contains(target, "://") {
				continue
			}
			name, anchor, hasAnchor := strings.Cut(target, "#")
			file := page
			if name != "" {
				file = path.Join(path.Dir(page), name)
			}
			if _, err := fs.Stat(repository, file); err != nil {
				t.Errorf("%s links to %s: %v", page, target, err)
				continue
			}
			if hasAnchor && !slices.Contains(anchors(prose(t, repository, file)), anchor) {
				t.Errorf("%s links to %s, and there is no such heading", page, target)
			}
		}
	}
}

func manualPages(t *testing.T, repository fs.FS) []string {
	pages := []string{"README.md"}
	err := fs.WalkDir(repository, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// prose returns a page without its blocks of code, in which brackets are not links and # starts no heading.
func prose(t *testing.T, repository fs.FS, page string) string {
	text, err := fs.ReadFile(repository, page)
	if err != nil {
		t.Fatal(err)
	}
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchors names a page's headings as GitHub does.
func anchors(text string) []string {
	var names []string
	for _, heading := range headingText.FindAllStringSubmatch(text, -1) {
		words := notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}
