package admission

import (
	"context"
	"net"

	"golang.org/x/time/rate"
)

// Paced returns a listener that takes on so many connections a second, or inner itself for 0.
// A fleet that comes back all at once then waits in the kernel's queue, at no cost, and not
// in the scheduler's, where every step of every order would wait behind it.
func Paced(inner net.Listener, perSecond int) net.Listener {
	if perSecond == 0 {
		return inner
	}
	open, cancel := context.WithCancel(context.Background())
	return pacedListener{inner, rate.NewLimiter(rate.Limit(perSecond), max(1, perSecond/10)), open, cancel}
}

type pacedListener struct {
	net.Listener
	pace   *rate.Limiter
	open   context.Context
	cancel context.CancelFunc
}

func (l pacedListener) Accept() (net.Conn, error) {
	if l.pace.Wait(l.open) != nil {
		return nil, net.ErrClosed
	}
	return l.Listener.Accept()
}

func (l pacedListener) Close() error {
	l.cancel()
	return l.Listener.Close()
}
