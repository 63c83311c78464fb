package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	grpcpeer "google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app"
	"github.com/courierd/courierd/server/internal/cluster"
	"github.com/courierd/courierd/server/internal/telemetry"
	"github.com/courierd/courierd/server/internal/wake"
)

// A node relays the calls of a city that it does not hold to one that does. That node checks the caller
// again, and never relays them further.

const (
	// homeHeader tells a caller where to reach the city with no relay.
	homeHeader = "courierd-home"
	// relayedEntryPoint says how a relayed call reached the first node.
	relayedEntryPoint = "courierd-entry-point"
	// Within this time, the other nodes hear that one has given up its cities.
	relaysStopWithin = 200 * time.Millisecond
)

// opaque carries any message unread, since protobuf keeps the fields that it does not know.
type opaque = emptypb.Empty

var (
	errHomeLost = refusal.New(refusal.ServerStopping,
		"the node that holds the city did not answer; send the same request again")

	anySize = grpc.MaxCallRecvMsgSize(math.MaxInt32)
)

// isFromNode knows another node by its certificate, for which no other port asks.
func isFromNode(ctx context.Context) bool {
	from, known := grpcpeer.FromContext(ctx)
	if !known {
		return false
	}
	secured, _ := from.AuthInfo.(credentials.TLSInfo)
	return len(secured.State.PeerCertificates) > 0
}

// homeOfRequest is homeOf for a call whose request has been read. A token's own city has settled it already.
func (a *API) homeOfRequest(ctx context.Context, c call, request any) *cluster.Home {
	if callerOf(ctx).City != "" {
		return c.home
	}
	return a.homeOf(ctx, c, cityOf(request))
}

// homeOf returns where to relay a call for a city to, or nil.
func (a *API) homeOf(ctx context.Context, c call, city string) *cluster.Home {
	if city == "" || c.isRelayed || c.needsNoToken() {
		return nil
	}
	home := a.Cluster.HomeOf(city)
	if home != nil && home.ClientAddress != "" {
		_ = grpc.SetHeader(ctx, metadata.Pairs(homeHeader, home.ClientAddress)) // It fails only if the caller has gone.
	}
	return home
}

func cityOf(request any) string {
	if scoped, ok := request.(interface{ GetCity() string }); ok {
		return scoped.GetCity()
	}
	return ""
}

// relayedHeaders returns a context whose calls say all that the present call's headers do.
func relayedHeaders(ctx context.Context) context.Context {
	incoming, _ := metadata.FromIncomingContext(ctx)
	origin := originOf(ctx)
	headers := metadata.MD{
		"authorization":        {strings.Join(strings.Fields(firstHeader(ctx, "authorization")), " ")},
		RawIdempotencyKey:      slices.Concat(incoming["idempotency-key"], incoming[RawIdempotencyKey]),
		CoordinateSystemHeader: incoming[CoordinateSystemHeader],
		RequestIDHeader:        {telemetry.RequestID(ctx)},
		relayedEntryPoint:      {origin.EntryPoint},
		RawUserAgent:           {origin.UserAgent},
	}
	trace := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, trace)
	return metadata.NewOutgoingContext(ctx, metadata.Join(headers, metadata.New(trace)))
}

// relayedError tells the other node's answer, which has a reason, from a failure of the link.
func relayedError(ctx context.Context, err error) error {
	code := status.Code(err)
	linkFailed := code == codes.Unavailable || code == codes.Canceled || code == codes.Internal
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case linkFailed && ReasonOf(err) == "":
		return errHomeLost
	}
	return err
}

func relayUnary(ctx context.Context, home *cluster.Home, method string, request any) (any, error) {
	response := new(opaque)
	err := home.Conn.Invoke(relayedHeaders(ctx), method, request, response, anySize)
	return response, relayedError(ctx, err)
}

// relayStream passes on a stream, after its first message if that has been read.
func (a *API) relayStream(ctx context.Context, c call, home *cluster.Home, caller grpc.ServerStream, first any) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	both := &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}
	holder, err := home.Conn.NewStream(relayedHeaders(ctx), both, c.method, anySize)
	if err != nil {
		return relayedError(ctx, err)
	}
	if first != nil {
		_ = holder.SendMsg(first) // A failure ends the stream, and receiving tells why.
	}
	// A courier's stream talks both ways at once. In any other, the caller finishes first.
	if c.method == pb.CourierStreamService_Connect_FullMethodName {
		go relayRequests(caller, holder, end)
	} else {
		relayRequests(caller, holder, end)
	}
	if slices.Contains(lastingStreams, c.method) {
		go a.endOnStop(ctx, end)
	}
	if !slices.Contains(courierStreams, c.method) {
		return relayAnswers(ctx, holder, caller.SendMsg)
	}
	// Nothing guards these, and a send to an app that has stopped reading blocks until the handler returns.
	go func() { end(cmp.Or(relayAnswers(ctx, holder, a.unlessStalled(caller, end)), errFinished)) }()
	<-ctx.Done()
	if cause := context.Cause(ctx); !errors.Is(cause, errFinished) {
		return cause
	}
	return nil
}

func relayRequests(caller grpc.ServerStream, holder grpc.ClientStream, end context.CancelCauseFunc) {
	for {
		request := new(opaque)
		err := caller.RecvMsg(request)
		switch {
		case errors.Is(err, io.EOF):
			_ = holder.CloseSend() // It never fails.
			return
		case err != nil:
			end(err)
			return
		case holder.SendMsg(request) != nil:
			return
		}
	}
}

func relayAnswers(ctx context.Context, holder grpc.ClientStream, send func(any) error) error {
	for {
		answer := new(opaque)
		err := holder.RecvMsg(answer)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return relayedError(ctx, err)
		}
		if err := send(answer); err != nil {
			return err
		}
	}
}

// unlessStalled returns a function that sends to a courier, and ends the stream if they do not read.
func (a *API) unlessStalled(caller grpc.ServerStream, end context.CancelCauseFunc) func(any) error {
	return func(answer any) error {
		stall := time.AfterFunc(a.StallTimeout, func() { end(a.errStalled()) })
		defer stall.Stop()
		return caller.SendMsg(answer)
	}
}

// endOnStop ends a relayed stream in its turn, once this node is stopping.
func (a *API) endOnStop(ctx context.Context, end context.CancelCauseFunc) {
	select {
	case <-a.Env.Stopping:
		wake.After(ctx, a.Cluster.Stagger())
		end(app.ErrStopping)
	case <-ctx.Done():
	}
}

// AwaitRelayed returns once a node that is stopping has finished the calls that others relayed to it, or ctx ends.
func (a *API) AwaitRelayed(ctx context.Context) {
	for wake.After(ctx, relaysStopWithin) {
		if a.relayed.Load() == 0 {
			return
		}
	}
}
