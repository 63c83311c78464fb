package commit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/dialect"
)

// notebook is a Writer that keeps names, and holds each batch that has one starting with "slow".
type notebook struct {
	release chan struct{}

	mu      sync.Mutex
	batches [][]string
}

var errBroken = errors.New("broken")

func (*notebook) Outdated(name string) bool { return name == "outdated" }

func (*notebook) Conflicts(names []string) ([]bool, error) {
	return lists.Map(names, func(name string) bool { return name == "mistaken" }), nil
}

func (n *notebook) Write(names []string) error {
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "slow") }) {
		<-n.release
	}
	if slices.Contains(names, "loser") {
		return dialect.ErrConflict
	}
	if slices.Contains(names, "broken") {
		return errBroken
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.batches = append(n.batches, names)
	return nil
}

func (*notebook) Go(work func()) { go work() }

func (n *notebook) written() string {
	synctest.Wait()
	n.mu.Lock()
	defer n.mu.Unlock()
	return fmt.Sprint(n.batches)
}

// propose returns once the committer has done all that it can with the proposal.
func propose(c *Committer[string], name string, lane Lane, row string) <-chan error {
	answer := make(chan error, 1)
	go func() { answer <- c.Commit(context.Background(), name, lane, []Row{{Key: row}}) }()
	synctest.Wait()
	return answer
}

func TestThoseWhoComeMeanwhileShareTheNextBatchUnlessTheyShareARow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &notebook{release: make(chan struct{})}
		c := New[string](n)
		propose(c, "slow", OtherLane, "1")
		propose(c, "a", OtherLane, "2")
		propose(c, "a again", OtherLane, "2")
		propose(c, "b", OtherLane, "3")
		propose(c, "command", CommandLane, "4")
		close(n.release)
		if got := n.written(); got != "[[command] [slow] [a b] [a again]]" {
			t.Errorf("the batches were %s", got)
		}
	})
}

func TestASlowBatchHoldsUpOnlyItsOwnRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &notebook{release: make(chan struct{})}
		defer close(n.release)
		c := New[string](n)
		propose(c, "slow", OtherLane, "1")
		propose(c, "same row", OtherLane, "1")
		<-propose(c, "other row", OtherLane, "2")
		if got := n.written(); got != "[[other row]]" {
			t.Errorf("the batches were %s", got)
		}
	})
}

func TestOneProposalsFaultFailsNoOtherInItsBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &notebook{release: make(chan struct{})}
		c := New[string](n)
		want := map[string]error{
			"a": nil, "b": nil, "c": nil, "broken": errBroken,
			"loser": dialect.ErrConflict, "outdated": dialect.ErrConflict, "mistaken": dialect.ErrConflict,
		}
		propose(c, "slow", OtherLane, "slow")
		answers := make(map[string]<-chan error)
		for name := range want {
			answers[name] = propose(c, name, OtherLane, name)
		}
		close(n.release)
		for name, answer := range answers {
			if got := <-answer; !errors.Is(got, want[name]) {
				t.Errorf("%s: got %v, want %v", name, got, want[name])
			}
		}
	})
}
