package client

import (
	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/pacing"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

// isWanted reports whether the server's pace asks for a fix. A server that gives no pace gets every one.
func (c *connection) isWanted(reported *reportedFix) bool {
	if !c.config.Paced || c.sentFix == nil || c.fixIgnored {
		return true
	}
	state := c.State()
	given := state.GetFixPace()
	pace := pacing.Pace{
		MoveMeters:      given.GetMoveMeters(),
		Heartbeat:       given.GetHeartbeat().AsDuration(),
		CloseMoveMeters: given.GetCloseMoveMeters(),
		NearStopMeters:  given.GetNearStopMeters(),
		WatchedUntil:    given.GetWatchEndTime().AsTime(),
	}
	sent := c.positionOf(c.sentFix)
	// A stored fix was old when it was sent, and must not put off the live one's heartbeat.
	if taken := c.sentFix.fix.GetTime(); taken.GetSeconds() > 0 && taken.AsTime().Before(sent.Time) {
		sent.Time = taken.AsTime()
	}
	return pace.Wants(c.positionOf(reported), sent, nextStop(state))
}

func (c *connection) positionOf(reported *reportedFix) pacing.Position {
	return pacing.Position{Point: onEarth(reported.fix.GetPoint()), Time: reported.at.Add(c.serverAhead)}
}

// nextStop returns nil if there is none.
func nextStop(state *pb.CourierState) *geo.Point {
	if len(state.GetRoute()) == 0 {
		return nil
	}
	next := state.GetRoute()[0]
	for _, job := range state.GetJobs() {
		if job.GetOrderId() != next.GetOrderId() {
			continue
		}
		if next.GetKind() == pb.StopKind_STOP_KIND_DROPOFF {
			return new(onEarth(job.GetDropoff().GetPoint()))
		}
		if job.GetHandover() != nil {
			return new(onEarth(job.GetHandover().GetPoint()))
		}
		return new(onEarth(job.GetPickup().GetPoint()))
	}
	return nil
}

// onEarth undoes the shift of China's maps, which is wider than a stop's surroundings.
func onEarth(p *pb.Point) geo.Point {
	point := geo.Point{Lat: p.GetLat(), Lng: p.GetLng()}
	switch p.GetSystem() {
	case pb.CoordinateSystem_COORDINATE_SYSTEM_GCJ02:
		return point.From(geo.GCJ02)
	case pb.CoordinateSystem_COORDINATE_SYSTEM_BD09:
		return point.From(geo.BD09)
	default:
		return point
	}
}
