package city

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestACityRestsOnlyWhileItsOwnerHearsAllNodes(t *testing.T) {
	var cutOff atomic.Bool
	n := newTestNode(t, func(c *Config) { c.HearsAll = func() bool { return !cutOff.Load() } })
	a := n.Add("a")
	a.BeginTerm()
	rest := &a.hold().rest
	n.await("it rests", rest.Resting)

	cutOff.Store(true)
	n.await("it wakes", func() bool { return !rest.Resting() })
	cutOff.Store(false)
	n.await("it rests again", rest.Resting)

	ended := rest.Begin(time.Now())
	a.Resync()
	select {
	case <-ended:
	default:
		t.Error("it rests on, though it may have missed a change")
	}
}
