package server_test

import (
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

func TestABadOptionalPartNeverCostsThePosition(t *testing.T) {
	n := onSQLite(t)
	stream := n.connect(n.Register("c"))
	for i, fix := range []*pb.Fix{
		{HeadingDegrees: new(-1.0)},
		{HeadingDegrees: new(math.NaN())},
		{HeadingDegrees: new(511.0)},
		{AccuracyMeters: -1},
		{AccuracyMeters: math.NaN()},
		{AccuracyMeters: math.Inf(1)},
		{Time: &timestamppb.Timestamp{}},
		{Time: timestamppb.New(time.Time{})},
		{Time: &timestamppb.Timestamp{Seconds: time.Now().UnixMilli()}},
	} {
		fix.Point = testserver.North(float64(i))
		stream.fix(fix)
		// The command's answer comes after any to the fix.
		stream.command(&pb.Command{Id: "online", Action: &pb.Command_GoOnline{GoOnline: &pb.GoOnline{}}})
		if answer := stream.answer(); !answer.GetResult().GetOk() {
			t.Fatalf("%v: %v", fix, answer)
		}
		kept := n.courier("c").GetPosition()
		hasBadPart := kept.HeadingDegrees != nil || kept.GetAccuracyMeters() != 0
		if kept.GetPoint().GetLat() != fix.GetPoint().GetLat() || hasBadPart {
			t.Errorf("%v was kept as %v", fix, kept)
		}
	}
}

// At this rate, the stored fixes would hold the live one up for an hour if they counted.
func TestALiveFixNeverWaitsBehindStoredOnes(t *testing.T) {
	t.Parallel()
	n := start(t, server.Config{Limits: server.Limits{PhoneRate: 1}})
	stream := n.connect(n.Register("c"))
	taken := time.Now().Add(-24 * time.Hour)
	stored := func(at *pb.Point) *pb.Fix {
		taken = taken.Add(time.Second)
		return &pb.Fix{Point: at, Time: timestamppb.New(taken)}
	}
	for range 1500 {
		stream.fix(stored(testserver.North(100)))
		stream.fix(stored(nil))
	}
	for range 20 {
		batch := &pb.FixBatch{}
		for range 1000 {
			batch.Fixes = append(batch.Fixes, stored(testserver.North(100)))
		}
		n.Check(stream.Send(&pb.ConnectRequest{Message: &pb.ConnectRequest_Fixes{Fixes: batch}}))
	}
	live := testserver.North(150)
	stream.fix(&pb.Fix{Point: live})
	n.eventually(func() (any, bool) {
		position := n.courier("c").GetPosition()
		return position, position.GetPoint().GetLat() == live.GetLat()
	})
}

func TestAPhoneHearsThatItIsWatchedThroughAnotherNode(t *testing.T) {
	first, _ := startCluster(t, server.Config{})
	second := first.join("second")
	link, id := first.Courier("c", 500), first.Place()
	first.Check(link.Accept(first.Context(), first.AwaitOffers(link, 1)[0].GetId()))
	if pace := link.State().GetFixPace(); pace.GetWatchEndTime() != nil || pace.GetHeartbeat().GetSeconds() != 20 {
		t.Fatalf("before anybody looked, the pace was %v", pace)
	}
	made := first.rest("POST /v1/cities/"+city+"/orders/"+id+":createTrackingLink", "{}")
	second.eventually(func() (any, bool) {
		seen := second.rest("GET /v1/tracking", "", "Authorization", "Bearer "+made.at("token"))
		return seen, link.State().GetFixPace().GetWatchEndTime().AsTime().After(time.Now())
	})
}
