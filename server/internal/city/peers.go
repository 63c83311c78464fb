package city

import (
	"github.com/courierd/courierd/server/internal/fleet"
	"github.com/courierd/courierd/server/internal/guard"
)

// This file has what a runtime exchanges with the other nodes of a cluster.

// Streams counts the couriers' streams that are open on this node.
func (r *Runtime) Streams() int {
	if m := r.current.Load(); m != nil {
		return m.couriers.Streams()
	}
	return 0
}

// TakeUnsent returns the couriers who have moved, connected or left since the last call.
func (r *Runtime) TakeUnsent() []fleet.Presence {
	r.mu.Lock()
	defer r.mu.Unlock()
	presences := r.lastPresences
	r.lastPresences = nil
	m := r.current.Load()
	if m == nil {
		return presences
	}
	if presences == nil {
		return m.couriers.TakeUnsent()
	}
	return append(presences, m.couriers.TakeUnsent()...)
}

// Local returns all that a node which has just linked must hear of this node's couriers.
func (r *Runtime) Local() []fleet.Presence {
	if m := r.current.Load(); m != nil {
		return m.couriers.Local()
	}
	return nil
}

// HearPresences takes in what another node says of its couriers.
func (r *Runtime) HearPresences(node string, presences []fleet.Presence) {
	if m := r.holdIfKept(); m != nil {
		defer guard.Recover(m.loaded)
		m.couriers.Absorb(node, presences)
	}
}

// HearDigest takes in what the city's owner has found.
func (r *Runtime) HearDigest(d Digest) {
	if m := r.holdIfKept(); m != nil {
		m.digest.put(d)
	}
}

// LoseNode counts the couriers of a node that is no longer linked as disconnected.
func (r *Runtime) LoseNode(node string) {
	if m := r.current.Load(); m != nil {
		m.couriers.ForgetNode(node)
	}
}
