//go:build unix && !race

package compat

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/courierd/courierd/internal/lab/process"
)

// patience ends a test that waits for what never comes. No test measures against it.
const patience = 30 * time.Second

// node is a running courierd.
type node struct {
	t                  *testing.T
	process            *process.Process
	grpcAddr, httpAddr string
}

// serve starts courierd on a database, and returns when it is ready.
func serve(t *testing.T, bin programs, db database) *node {
	t.Helper()
	n := &node{t: t, grpcAddr: process.FreeAddress(), httpAddr: process.FreeAddress()}
	command := db.command(bin, "serve", "--grpc-addr", n.grpcAddr, "--http-addr", n.httpAddr)
	n.process = &process.Process{
		Name:    "courierd",
		Log:     filepath.Join(t.TempDir(), "log"),
		Command: append(command, "--allow-private-webhooks"),
	}
	check(t, n.process.Start())
	t.Cleanup(func() {
		n.process.Kill()
		if t.Failed() {
			t.Logf("courierd logged:\n%s", readFile(t, n.process.Log))
		}
	})
	await(t, "courierd to be ready", func() bool {
		if n.process.Ended() {
			t.Fatalf("courierd did not start: %v", n.process.Ending())
		}
		ready, err := n.try(request{Method: http.MethodGet, Path: "/readyz"})
		return err == nil && ready.Status == http.StatusOK
	})
	return n
}

// stop ends the node as an operator would.
func (n *node) stop() {
	n.t.Helper()
	n.process.Signal(syscall.SIGTERM)
	check(n.t, n.process.Ending())
}

type request struct {
	Method, Path   string
	Token          string `json:",omitempty"`
	IdempotencyKey string `json:",omitempty"`
	Body           []byte `json:",omitempty"`
}

func (r request) String() string { return r.Method + " " + r.Path }

type answer struct {
	Status int
	// Body is decoded JSON, or else text. Bytes that are not text are in base64.
	Body any
}

func (n *node) send(r request) answer {
	n.t.Helper()
	got, err := n.try(r)
	check(n.t, err)
	return got
}

// succeed sends a request that must not be refused, and returns the answer's body.
func (n *node) succeed(r request) any {
	n.t.Helper()
	got := n.send(r)
	if got.Status != http.StatusOK {
		n.t.Fatalf("%s: %d %v", r, got.Status, got.Body)
	}
	return got.Body
}

var httpClient = &http.Client{
	Timeout:       patience,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (n *node) try(r request) (answer, error) {
	url := "http://" + n.httpAddr + r.Path
	sent, err := http.NewRequestWithContext(n.t.Context(), r.Method, url, bytes.NewReader(r.Body))
	if err != nil {
		return answer{}, err
	}
	if r.Token != "" {
		sent.Header.Set("Authorization", "Bearer "+r.Token)
	}
	if r.IdempotencyKey != "" {
		sent.Header.Set("Idempotency-Key", r.IdempotencyKey)
	}
	response, err := httpClient.Do(sent)
	if err != nil {
		return answer{}, err
	}
	defer func() { _ = response.Body.Close() }() // What matters has been read.
	body, err := readBody(response)
	return answer{Status: response.StatusCode, Body: body}, err
}

// readBody takes only the first message of a watch.
func readBody(response *http.Response) (body any, err error) {
	if strings.Contains(response.Header.Get("Content-Type"), "json") {
		err = json.NewDecoder(response.Body).Decode(&body)
		return body, err
	}
	content, err := io.ReadAll(response.Body)
	if utf8.Valid(content) {
		return string(content), err
	}
	return base64.StdEncoding.EncodeToString(content), err
}

// poll reports whether a condition came to hold within patience.
func poll(holds func() bool) bool {
	giveUp := time.After(patience)
	tick := time.Tick(50 * time.Millisecond)
	for !holds() {
		select {
		case <-tick:
		case <-giveUp:
			return false
		}
	}
	return true
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if !poll(holds) {
		t.Fatalf("gave up waiting for %s", what)
	}
}
