package admission

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// backlog keeps a connection whose client has gone, as the kernel does.
type backlog struct {
	net.Listener
	conns    chan net.Conn
	failures chan error
	closed   chan struct{}
}

func newBacklog() backlog {
	return backlog{conns: make(chan net.Conn, 4096), failures: make(chan error, 1), closed: make(chan struct{})}
}

func (b backlog) Accept() (net.Conn, error) {
	select {
	case conn := <-b.conns:
		return conn, nil
	case err := <-b.failures:
		return nil, err
	case <-b.closed:
		return nil, net.ErrClosed
	}
}

func (b backlog) Close() error { close(b.closed); return nil }

// dial waits to be greeted for as long as the Go client does.
func (b backlog) dial() error {
	ours, theirs := net.Pipe()
	defer func() { _ = ours.Close() }()
	b.conns <- theirs
	_ = ours.SetReadDeadline(time.Now().Add(10 * time.Second))
	_, err := ours.Read(make([]byte, 1))
	return err
}

func TestAFleetThatGivesUpAndDialsAgainGetsInAtThePace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logged bytes.Buffer
		port, started := newBacklog(), time.Now()
		paced := Paced(port, 10, slog.New(slog.NewTextHandler(&logged, nil)))
		var server, phones sync.WaitGroup
		server.Go(func() {
			for conn, err := paced.Accept(); err == nil; conn, err = paced.Accept() {
				_, _ = conn.Write([]byte{1})
			}
		})
		for range 300 {
			phones.Go(func() {
				for port.dial() != nil && time.Since(started) < time.Minute {
					time.Sleep(100 * time.Millisecond)
				}
			})
		}
		phones.Wait()
		_ = paced.Close()
		server.Wait()
		took := time.Since(started)
		warnings := strings.Count(logged.String(), "--connect-rate")
		if took < 29*time.Second || took > 31*time.Second || warnings != 1 {
			t.Errorf("300 phones at 10 a second took %v, and the log has %q", took, &logged)
		}
	})
}

func TestAPacedListenerPassesOnAFailureAndHangsUpWhenClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		port, ended := newBacklog(), make(chan error)
		paced := Paced(port, 1, slog.Default())
		port.failures <- syscall.EMFILE
		if _, err := paced.Accept(); !errors.Is(err, syscall.EMFILE) {
			t.Errorf("out of files, it gave %v", err)
		}
		go func() { ended <- port.dial() }()
		synctest.Wait()
		_ = paced.Close()
		if _, err := paced.Accept(); !errors.Is(err, net.ErrClosed) {
			t.Errorf("closed, it gave %v", err)
		}
		if err := <-ended; !errors.Is(err, io.EOF) {
			t.Errorf("a waiting client got %v", err)
		}
	})
}
