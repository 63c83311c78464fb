// Command dist builds release archives in ../dist. Usage: dist VERSION [OS/ARCH ...]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	root   = ".."
	module = "github.com/courierd/courierd"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: dist VERSION [OS/ARCH ...]")
	}
	targets := os.Args[2:]
	if len(targets) == 0 {
		targets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}
	}
	if err := release(os.Args[1], targets); err != nil {
		log.Fatal(err)
	}
}

func release(version string, targets []string) error {
	out := filepath.Join(root, "dist")
	if err := errors.Join(os.RemoveAll(out), os.Mkdir(out, 0o755)); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		name, archive, err := build(version, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Println("dist/" + name)
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

func build(version, target string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "courierd-dist-")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(stage)) }()
	system, architecture, _ := strings.Cut(target, "/")
	name = fmt.Sprintf("courierd-%s-%s-%s", version, system, architecture)
	folder := filepath.Join(stage, name)
	goTool := func(args ...string) ([]byte, error) {
		cmd := exec.Command("go", append(args, "./cmd/courierd")...)
		cmd.Dir = root
		cmd.Stderr = os.Stderr
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture)
		return cmd.Output()
	}
	ldflags := "-s -w -X " + module + "/internal/version.stamped=" + version
	if _, err := goTool("build", "-trimpath", "-ldflags", ldflags, "-o", folder+"/"); err != nil {
		return "", nil, err
	}
	modules, err := goTool("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}")
	if err != nil {
		return "", nil, err
	}
	if err := errors.Join(addDocs(folder), addLicences(folder, string(modules))); err != nil {
		return "", nil, err
	}
	var packed bytes.Buffer
	if system == "windows" {
		w := zip.NewWriter(&packed)
		err = errors.Join(w.AddFS(os.DirFS(stage)), w.Close())
		return name + ".zip", packed.Bytes(), err
	}
	compressed := gzip.NewWriter(&packed)
	w := tar.NewWriter(compressed)
	err = errors.Join(w.AddFS(os.DirFS(stage)), w.Close(), compressed.Close())
	return name + ".tar.gz", packed.Bytes(), err
}

func addDocs(folder string) (err error) {
	for _, name := range []string{"docs", "deploy"} {
		err = errors.Join(err, os.CopyFS(filepath.Join(folder, name), os.DirFS(filepath.Join(root, name))))
	}
	for _, name := range []string{"README.md", "LICENSE"} {
		text, readErr := os.ReadFile(filepath.Join(root, name))
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(folder, name), text, 0o644))
	}
	return err
}

// addLicences passes on those of the libraries in the binary, as most of them require.
func addLicences(folder, modules string) error {
	all, err := os.ReadFile(filepath.Join(root, "web/dist/pages/assets/licences.txt"))
	if err != nil {
		return fmt.Errorf("the pages are not built; use task dist: %w", err)
	}
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(modules, "\n"))) {
		path, dir, listed := strings.Cut(line, " ")
		if !listed {
			continue
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := strings.ToUpper(entry.Name())
			isLicence := strings.HasPrefix(name, "LICEN") || strings.HasPrefix(name, "NOTICE") || name == "COPYING"
			if isLicence && !entry.IsDir() {
				text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
				if err != nil {
					return err
				}
				all = fmt.Appendf(all, "==== %s, %s\n\n%s\n", path, entry.Name(), text)
			}
		}
	}
	return os.WriteFile(filepath.Join(folder, "THIRD_PARTY_LICENSES"), all, 0o644)
}
