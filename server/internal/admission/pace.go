package admission

import (
	"context"
	"log/slog"
	"net"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A client gives up after 10 s or more, and a turn spent on it then would be wasted.
	longestConnectWait = 5 * time.Second
	mostWaiting        = 1 << 15
)

// Paced returns a listener that takes on so many connections a second, or inner itself for 0.
// A fleet that comes back all at once then waits here, and not in the scheduler's queue, where
// every step of every order would wait behind it. The kernel's queue will not do: it keeps
// those who have given up, and they can take every turn.
func Paced(inner net.Listener, perSecond int, log *slog.Logger) net.Listener {
	if perSecond == 0 {
		return inner
	}
	l := &pacedListener{
		Listener: inner,
		log:      log,
		pace:     rate.NewLimiter(rate.Limit(perSecond), max(1, perSecond/10)),
		waiting:  make(chan arrival, mostWaiting),
		failures: make(chan error),
		warning:  rate.Sometimes{Interval: time.Minute},
	}
	l.open, l.cancel = context.WithCancel(context.Background())
	go l.queue()
	return l
}

type pacedListener struct {
	net.Listener
	log      *slog.Logger
	warning  rate.Sometimes
	pace     *rate.Limiter
	waiting  chan arrival
	failures chan error
	open     context.Context
	cancel   context.CancelFunc
}

type arrival struct {
	conn net.Conn
	time time.Time
}

func (l *pacedListener) queue() {
	for l.open.Err() == nil {
		conn, err := l.Listener.Accept()
		if err != nil {
			select {
			case l.failures <- err:
			case <-l.open.Done():
			}
			continue
		}
		select {
		case l.waiting <- arrival{conn, time.Now()}:
		case <-l.open.Done():
			_ = conn.Close()
		}
	}
	close(l.waiting)
	for left := range l.waiting {
		_ = left.conn.Close()
	}
}

func (l *pacedListener) Accept() (net.Conn, error) {
	if l.pace.Wait(l.open) != nil {
		return nil, net.ErrClosed
	}
	for {
		// Those who wait go first: if files have run out, only closing them helps.
		failures := l.failures
		if len(l.waiting) > 0 {
			failures = nil
		}
		select {
		case err := <-failures:
			return nil, err
		case next, open := <-l.waiting:
			if !open {
				return nil, net.ErrClosed
			}
			if time.Since(next.time) <= longestConnectWait {
				return next.conn, nil
			}
			_ = next.conn.Close()
			l.warning.Do(func() {
				const tooFast = "connections arrive faster than --connect-rate, so some must dial again"
				l.log.Warn(tooFast, "connect_rate", float64(l.pace.Limit()))
			})
		}
	}
}

func (l *pacedListener) Close() error {
	l.cancel()
	return l.Listener.Close()
}
