package client

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	minBackoff = 100 * time.Millisecond
	maxBackoff = 3 * time.Second
	// A fix that is this much older than another was stored, and is not just slow to arrive.
	storedAfter = 5 * time.Second
)

// ErrClosed is the error of a link after it, or its client, is closed.
var ErrClosed = errors.New("the courier's link is closed")

var errConnecting = errors.New("the server has not answered yet")

// LinkConfig says whose link to open.
type LinkConfig struct {
	// Token returns a new token for the courier: at the start, and again before
	// each one expires. If it is nil, the link uses the client's token, and ends
	// when that expires. It always ends when the courier's tokens are revoked.
	Token func(context.Context) (string, error)
	// OnIgnored, if set, hears why the server ignored a fix. It must not block.
	OnIgnored func(*pb.Refusal)
	// Paced sends only the fixes that the state's FixPace asks for, which saves most of them and the
	// phone's battery. Go on calling Report with each, about once a second.
	Paced bool
}

// Link is one courier's stream. It reconnects by itself, resends the last position
// and any unanswered command, and renews its token. Its queue lives in memory.
// It is safe for concurrent use.
type Link struct {
	client *Client
	config LinkConfig
	// Only the link's goroutine uses these. token is "" when a new one is needed, and
	// serverAhead is how far the server's clock is ahead of this one.
	token          string
	serverAhead    time.Duration
	shunsHomeUntil time.Time

	cancel  context.CancelCauseFunc
	done    chan struct{}
	err     error
	changed chan struct{}
	// outgoing receives when there is a new fix or command.
	outgoing chan struct{}

	mu    sync.Mutex
	state *pb.CourierState
	// trouble is nil while the link is connected.
	trouble error
	fix     *reportedFix
	queue   []*queuedCommand
}

type reportedFix struct {
	fix  *pb.Fix
	at   time.Time
	sent atomic.Bool
}

// taken counts a time that is still to come as that of the report, as the server would.
func (r *reportedFix) taken() time.Time {
	if given := r.fix.GetTime(); given.GetSeconds() > 0 && given.AsTime().Before(r.at) {
		return given.AsTime()
	}
	return r.at
}

// OpenLink starts a link, which runs until ctx ends, Close is called, or the
// server turns the courier away for good.
func (c *Client) OpenLink(ctx context.Context, config LinkConfig) *Link {
	ctx, cancel := context.WithCancelCause(ctx)
	l := &Link{
		client:   c,
		config:   config,
		cancel:   cancel,
		trouble:  errConnecting,
		done:     make(chan struct{}),
		changed:  make(chan struct{}, 1),
		outgoing: make(chan struct{}, 1),
	}
	go func() {
		defer close(l.done)
		l.err = l.run(ctx)
		cancel(l.err)
	}()
	return l
}

// State returns the courier's offers and jobs as last received, or nil before the
// first. The caller must not change it.
func (l *Link) State() *pb.CourierState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

// Connected reports whether the stream is open now, and so whether State is current.
func (l *Link) Connected() bool { return l.Trouble() == nil }

// Trouble says why the link is not connected, and is nil while it is.
func (l *Link) Trouble() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.trouble
}

// Changed receives after State or Trouble may have changed. It serves one reader.
func (l *Link) Changed() <-chan struct{} { return l.changed }

// Report sends the courier's position, in place of any older one that is still unsent. It
// never blocks. A fix with no time is taken to be from now.
func (l *Link) Report(fix *pb.Fix) {
	l.mu.Lock()
	defer l.mu.Unlock()
	reported := &reportedFix{fix: proto.CloneOf(fix), at: time.Now()}
	if last := l.fix; last != nil && !last.sent.Load() && last.taken().Sub(reported.taken()) > storedAfter {
		return
	}
	l.fix = reported
	signal(l.outgoing)
}

// Done is closed when the link has ended.
func (l *Link) Done() <-chan struct{} { return l.done }

// Err says why the link ended, and is nil until it has.
func (l *Link) Err() error {
	select {
	case <-l.done:
		return l.err
	default:
		return nil
	}
}

// Close ends the link, and drops any command that is still unanswered. The
// courier stays online unless they went offline first.
func (l *Link) Close() {
	l.cancel(ErrClosed)
	<-l.done
}

func (l *Link) run(ctx context.Context) error {
	for pause := minBackoff; ; pause = min(2*pause, maxBackoff) {
		tokenWasNew := l.token == ""
		err := l.connect(ctx)
		wasConnected := l.Connected()
		l.publish(l.State(), err)
		if wasConnected {
			pause = minBackoff
		}
		switch code := status.Code(err); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case l.client.conn.GetState() == connectivity.Shutdown:
			return ErrClosed
		case Reason(err) == "TOKEN_REVOKED":
			// A lost phone must not sign itself back in.
			return err
		case Reason(err) == "COURIER_SUSPENDED":
			l.handIn(ctx)
			return err
		case code == codes.Unauthenticated && l.config.Token != nil && (wasConnected || !tokenWasNew):
			l.token = ""
		case isFinal(code):
			return err
		}
		// The spread keeps a whole fleet from returning in the same instant.
		select {
		case <-time.After(RetryAfter(err) + pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// isFinal reports whether connecting again could only get the same answer, or, for
// a stream that was replaced, would throw out the courier's other phone.
func isFinal(code codes.Code) bool {
	switch code {
	case codes.Unauthenticated, codes.PermissionDenied, codes.NotFound,
		codes.InvalidArgument, codes.Unimplemented, codes.Aborted:
		return true
	default:
		return false
	}
}

func (l *Link) publish(state *pb.CourierState, trouble error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state, l.trouble = state, trouble
	signal(l.changed)
}

func signal(flag chan<- struct{}) {
	select {
	case flag <- struct{}{}:
	default:
	}
}
