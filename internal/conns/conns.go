// Package conns remembers TCP connections that others own, so that they can be cut.
// It does not wrap them: gRPC and the MySQL driver tune only a plain *net.TCPConn.
package conns

import (
	"net"
	"runtime"
	"sync"
	"weak"
)

// Set forgets a connection once its owner has. The zero value is ready.
type Set struct{ known sync.Map }

// Add remembers a connection, if it is TCP.
func (s *Set) Add(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		key := weak.Make(tcp)
		s.known.Store(key, nil)
		runtime.AddCleanup(tcp, func(key weak.Pointer[net.TCPConn]) { s.known.Delete(key) }, key)
	}
}

// All returns the connections. Some may be closed already.
func (s *Set) All() (all []net.Conn) {
	for key := range s.known.Range {
		pointer, _ := key.(weak.Pointer[net.TCPConn])
		if conn := pointer.Value(); conn != nil {
			all = append(all, conn)
		}
	}
	return all
}

// Listener returns one that adds each connection that it accepts.
func (s *Set) Listener(inner net.Listener) net.Listener { return listener{inner, s} }

type listener struct {
	net.Listener
	set *Set
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.set.Add(conn)
	}
	return conn, err
}
