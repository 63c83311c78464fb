// Package pacing says which of a phone's positions are worth sending. The server sets the pace,
// and the Go client and the simulator follow it. The courier's page has the same rule in TypeScript.
package pacing

import (
	"time"

	"github.com/courierd/courierd/geo"
)

const (
	// A phone finds its position once a second. That leaves 15 m for the next second's ride, within 50 m of the truth.
	moveMeters = 35
	// GPS wanders nearly this far, so any less would send noise.
	closeMoveMeters = 10
	nearStopMeters  = 100
	// Two heartbeats in a row can be lost before a position is too old for work.
	heartbeatsWhileFresh = 3
	longestHeartbeat     = 30 * time.Second
)

// Pace is what the server asks of one courier. The zero Pace asks for every position.
type Pace struct {
	MoveMeters float64
	Heartbeat  time.Duration
	// CloseMoveMeters holds within NearStopMeters of the next stop, and until WatchedUntil.
	CloseMoveMeters float64
	NearStopMeters  float64
	WatchedUntil    time.Time
}

// For returns the pace of a city in which a position stays fresh for so long.
func For(freshFor time.Duration) Pace {
	return Pace{
		MoveMeters:      moveMeters,
		Heartbeat:       min(freshFor/heartbeatsWhileFresh, longestHeartbeat),
		CloseMoveMeters: closeMoveMeters,
		NearStopMeters:  nearStopMeters,
	}
}

// Position is where a phone was, by the server's clock.
type Position struct {
	Point geo.Point
	Time  time.Time
}

// Wants reports whether to send a position, given the last that was sent. nextStop may be nil.
func (p Pace) Wants(next, sent Position, nextStop *geo.Point) bool {
	// A clock that is set back must not silence the phone.
	if next.Time.Sub(sent.Time).Abs() >= p.Heartbeat {
		return true
	}
	farEnough := p.MoveMeters
	isNearStop := nextStop != nil && geo.Distance(next.Point, *nextStop) <= p.NearStopMeters
	if isNearStop || next.Time.Before(p.WatchedUntil) {
		farEnough = p.CloseMoveMeters
	}
	return geo.Distance(next.Point, sent.Point) >= farEnough
}
