//go:build unix

// Package process runs the servers of a drill or a benchmark, on loopback.
package process

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// Nobody is the ID of the user, and the group, that has no rights.
const Nobody = 65534

// Process is a program that can be started again and again, with one log.
type Process struct {
	Name, Log string
	Command   []string
	// Env is added to the environment.
	Env []string
	// Unprivileged runs it as Nobody, if this process is root's.
	Unprivileged bool

	running *os.Process
	exited  chan struct{}
	ending  error
}

// Start runs it.
func (p *Process) Start() error {
	log, err := os.OpenFile(p.Log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	cmd := exec.Command(p.Command[0], p.Command[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, append(ownEnvironment(), p.Env...)
	if p.Unprivileged && os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: Nobody, Gid: Nobody}}
	}
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return fmt.Errorf("starting %s: %w", p.Name, err)
	}
	exited := make(chan struct{})
	p.running, p.exited = cmd.Process, exited
	go func() {
		defer close(exited)
		p.ending = cmd.Wait()
	}()
	return nil
}

// ownEnvironment leaves out what could point a process at the user's real servers.
func ownEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		hasPrefix := func(prefix string) bool { return strings.HasPrefix(variable, prefix) }
		return hasPrefix("COURIERD_") || hasPrefix("ETCD") || hasPrefix("OTEL_")
	})
}

// Signal sends it one.
func (p *Process) Signal(signal syscall.Signal) {
	_ = p.running.Signal(signal) // It fails only if the process has ended.
}

// Kill ends it, if it runs, and waits.
func (p *Process) Kill() {
	if p.running != nil {
		p.Signal(syscall.SIGKILL)
		<-p.exited
	}
}

// Ended reports whether its latest run has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Ending waits, and says how it ended. A signal leaves nothing in its log.
func (p *Process) Ending() error {
	<-p.exited
	return p.ending
}

// Run returns a command's standard output, even if it fails.
func Run(ctx context.Context, command ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = ownEnvironment()
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", command[0], err, failed.Stderr)
	}
	return out, err
}

// BuildCourierd builds this module's server.
func BuildCourierd(ctx context.Context, path string) error {
	if _, err := Run(ctx, "go", "build", "-o", path, "github.com/courierd/courierd/cmd/courierd"); err != nil {
		return fmt.Errorf("run this inside courierd's source, or give --courierd: %w", err)
	}
	return nil
}

var portsGiven sync.Map

// FreeAddress stays below the ports that the system hands out, one of which could take
// a server's while it restarts. If it finds none, the server's log will say so.
func FreeAddress() (address string) {
	for range 1000 {
		address = "127.0.0.1:" + strconv.Itoa(20000+rand.IntN(12000))
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			if _, given := portsGiven.LoadOrStore(address, nil); !given {
				break
			}
		}
	}
	return address
}
