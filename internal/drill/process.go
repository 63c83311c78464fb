//go:build unix

package drill

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// process is a program that the drill can start again and again, with one log.
type process struct {
	name, log string
	command   []string

	running *os.Process
	exited  chan struct{}
}

func (p *process) start() error {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	cmd := exec.Command(p.command[0], p.command[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, ownEnvironment()
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return fmt.Errorf("starting %s: %w", p.name, err)
	}
	exited := make(chan struct{})
	p.running, p.exited = cmd.Process, exited
	go func() {
		defer close(exited)
		_ = cmd.Wait() // It is killed, or its log says why it ended.
	}()
	return nil
}

// ownEnvironment leaves out what could point a process at the user's real servers.
func ownEnvironment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "COURIERD_") || strings.HasPrefix(variable, "ETCD") || strings.HasPrefix(variable, "OTEL_")
	})
}

func (p *process) signal(signal syscall.Signal) {
	_ = p.running.Signal(signal) // It fails only if the process has ended.
}

func (p *process) kill() {
	if p.running != nil {
		p.signal(syscall.SIGKILL)
		<-p.exited
	}
}

func (p *process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}
