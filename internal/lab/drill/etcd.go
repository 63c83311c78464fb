//go:build unix

package drill

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/courierd/courierd/internal/lab/process"
)

// etcdCluster is an etcd's three members.
type etcdCluster []etcdMember

type etcdMember struct {
	*process.Process
	addr, folder string
}

func (r *rig) startEtcd() error {
	names := []string{"etcd-1", "etcd-2", "etcd-3"}
	var peerURLs, founders []string
	for i, name := range names {
		peerURLs = append(peerURLs, "http://"+process.FreeAddress())
		founders = append(founders, name+"="+peerURLs[i])
	}
	for i, name := range names {
		m := etcdMember{addr: process.FreeAddress(), folder: r.path(name)}
		m.Process = r.process(name, "etcd", "--name", name, "--data-dir", m.folder,
			"--listen-client-urls", "http://"+m.addr, "--advertise-client-urls", "http://"+m.addr,
			"--listen-peer-urls", peerURLs[i], "--initial-advertise-peer-urls", peerURLs[i],
			"--initial-cluster", strings.Join(founders, ","))
		r.etcd = append(r.etcd, m)
	}
	return r.etcd.start()
}

func (c etcdCluster) start() (err error) {
	for _, m := range c {
		err = errors.Join(err, m.Start())
	}
	return err
}

func (c etcdCluster) kill() {
	for _, m := range c {
		m.Kill()
	}
}

func (c etcdCluster) erase() (err error) {
	for _, m := range c {
		err = errors.Join(err, os.RemoveAll(m.folder))
	}
	return err
}

// control runs etcdctl against a member, and reads its JSON into answer.
func (m etcdMember) control(ctx context.Context, answer any, arguments ...string) error {
	command := append([]string{"etcdctl", "--endpoints", m.addr, "--write-out", "json"}, arguments...)
	out, err := process.Run(ctx, command...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(out, answer); err != nil {
		return fmt.Errorf("reading what etcdctl printed: %w", err)
	}
	return nil
}

func (m etcdMember) leads(ctx context.Context) bool {
	var answers []struct {
		Status struct {
			Header struct {
				MemberID uint64 `json:"member_id"`
			}
			Leader uint64
		}
	}
	err := m.control(ctx, &answers, "endpoint", "status")
	return err == nil && len(answers) == 1 && answers[0].Status.Leader == answers[0].Status.Header.MemberID
}

func (c etcdCluster) leader(ctx context.Context) (leader etcdMember, err error) {
	found := await(ctx, func() bool {
		for _, leader = range c {
			if leader.leads(ctx) {
				return true
			}
		}
		return false
	})
	if !found {
		return leader, errors.New("etcd has no leader")
	}
	return leader, nil
}

func (d *drill) killEtcdLeader(ctx context.Context, s target) error {
	leader, err := d.etcd.leader(ctx)
	if err != nil {
		return err
	}
	d.say("kill -9 %s, etcd's leader", leader.Name)
	leader.Kill()
	return errors.Join(d.electOnTwoMembers(ctx, s), leader.Start())
}

func (d *drill) freezeEtcdLeader(ctx context.Context, s target) error {
	leader, err := d.etcd.leader(ctx)
	if err != nil {
		return err
	}
	d.say("freeze %s, etcd's leader", leader.Name)
	leader.Signal(syscall.SIGSTOP)
	defer leader.Signal(syscall.SIGCONT)
	return d.electOnTwoMembers(ctx, s)
}

// electOnTwoMembers shows that a city can still change hands. The time is not a failover's, since two things failed.
func (d *drill) electOnTwoMembers(ctx context.Context, s target) error {
	d.holdFault(ctx, s, nil, time.Now())
	d.say("  and kill -9 %s, the owner of %s", s.owner.Name, s.city)
	s.owner.Kill()
	d.timeToOffer(ctx, s.city, s.owner, time.Now())
	return s.owner.Start()
}
