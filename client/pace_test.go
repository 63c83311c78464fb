package client_test

import (
	"context"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

// phone is a link whose fixes are overheard.
type phone struct {
	*testserver.Server
	t    *testing.T
	link *client.Link
	sent chan *pb.Fix
}

type overheardStream struct {
	grpc.ClientStream
	sent chan *pb.Fix
}

func (s overheardStream) SendMsg(message any) error {
	if request, _ := message.(*pb.ConnectRequest); request.GetFix() != nil {
		s.sent <- request.GetFix()
	}
	return s.ClientStream.SendMsg(message)
}

func newPhone(t *testing.T, config client.LinkConfig, freshFor time.Duration) *phone {
	t.Parallel()
	p := &phone{t: t, sent: make(chan *pb.Fix, 100)}
	overhear := grpc.WithStreamInterceptor(func(
		ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn,
		method string, open grpc.Streamer, options ...grpc.CallOption,
	) (grpc.ClientStream, error) {
		stream, err := open(ctx, desc, conn, method, options...)
		return overheardStream{stream, p.sent}, err
	})
	p.Server = testserver.New(t, server.Config{}, client.Config{DialOptions: []grpc.DialOption{overhear}})
	p.Configure(&pb.Settings{FixFreshFor: durationpb.New(freshFor)})
	signed := p.Register("c")
	config.Token = func(context.Context) (string, error) { return signed, nil }
	p.link = p.Admin.OpenLink(t.Context(), config)
	t.Cleanup(p.link.Close)
	return p
}

// skips reports a position, and leaves the link time to send it wrongly.
func (p *phone) skips(meters float64) {
	p.link.Report(&pb.Fix{Point: testserver.North(meters)})
	time.Sleep(50 * time.Millisecond)
}

func (p *phone) sends(meters float64) {
	p.t.Helper()
	p.link.Report(&pb.Fix{Point: testserver.North(meters)})
	p.hasSent(meters)
}

func (p *phone) hasSent(meters float64) {
	p.t.Helper()
	select {
	case fix := <-p.sent:
		if !proto.Equal(fix.GetPoint(), testserver.North(meters)) {
			p.t.Fatalf("it sent %v, and not the position %v m north", fix, meters)
		}
	case <-p.Context().Done():
		p.t.Fatalf("the position %v m north was not sent", meters)
	}
}

func TestAPacedLinkSendsWhatTheServerNeeds(t *testing.T) {
	p := newPhone(t, client.LinkConfig{Paced: true}, 5*time.Minute)
	p.sends(200)
	p.skips(180)
	p.sends(160)
	p.skips(150)
	p.Check(p.link.GoOnline(p.Context()))
	p.hasSent(150)

	id := p.Place()
	p.Check(p.link.Accept(p.Context(), p.AwaitOffers(p.link, 1)[0].GetId()))
	p.skips(135)
	p.sends(95)
	// Near the stop.
	p.skips(90)
	p.sends(80)
	p.sends(130)
	p.skips(145)

	_, err := p.Admin.Orders.WatchOrder(p.Context(), &pb.WatchOrderRequest{City: testserver.City, Id: id})
	p.Check(err)
	p.hasSent(145)
	p.skips(150)
	p.sends(160)
}

func TestAPacedLinkThatStandsStillSendsAHeartbeat(t *testing.T) {
	const freshFor = 3 * time.Second
	p := newPhone(t, client.LinkConfig{Paced: true}, freshFor)
	p.sends(200)
	time.Sleep(freshFor / 3)
	p.sends(200)
}

func TestAPacedLinkDoesNotTakeAnIgnoredFixForSent(t *testing.T) {
	ignored := make(chan *pb.Refusal, 10)
	p := newPhone(t, client.LinkConfig{Paced: true, OnIgnored: func(r *pb.Refusal) { ignored <- r }}, 5*time.Minute)
	p.link.Report(&pb.Fix{Point: testserver.North(200), AccuracyMeters: 900})
	p.hasSent(200)
	<-ignored
	p.sends(201)
}

func TestAPacedLinkCountsItsHeartbeatFromWhenAFixWasTaken(t *testing.T) {
	p := newPhone(t, client.LinkConfig{Paced: true}, 5*time.Minute)
	// The server takes this one without a word, though it is nearly too old for work.
	p.link.Report(&pb.Fix{Point: testserver.North(200), Time: timestamppb.New(time.Now().Add(-4 * time.Minute))})
	p.hasSent(200)
	p.sends(201)
}

func TestALinkThatIsNotPacedSendsEveryFix(t *testing.T) {
	p := newPhone(t, client.LinkConfig{}, 5*time.Minute)
	p.sends(200)
	p.sends(201)
}

func TestAStoredFixDoesNotTakeThePlaceOfALiveOne(t *testing.T) {
	p := newPhone(t, client.LinkConfig{}, 5*time.Minute)
	p.sends(200)
	p.Stop()
	for p.link.Connected() {
		<-p.link.Changed()
	}
	p.link.Report(&pb.Fix{Point: testserver.North(250)})
	p.link.Report(&pb.Fix{Point: testserver.North(220), Time: timestamppb.New(time.Now().Add(-time.Minute))})
	p.Start()
	p.hasSent(250)
}
