package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/courierd/courierd/internal/trust"
	"github.com/courierd/courierd/server/internal/lease"
	"github.com/courierd/courierd/store"
)

// Cluster says how a node joins others. With no Etcd, it runs alone.
type Cluster struct {
	// Etcd holds URLs, or host:port for plain text.
	Etcd []string
	// EtcdPrefix defaults to /courierd/ and the database's name.
	EtcdPrefix string
	// EtcdUser is name:password, or "".
	EtcdUser                  string
	EtcdCA, EtcdCert, EtcdKey string
	// NodeName defaults to the host's.
	NodeName string
	// PeerAddr is where to listen for other nodes: by default a free port on GRPCAddr's host.
	PeerAddr string
	// AdvertiseAddr is where they should call, if that is not PeerAddr.
	AdvertiseAddr string
	// ClientAddr is where apps can reach this node's gRPC port with no balancer, or "".
	ClientAddr string
	// HoldAllCities has every node of the cluster hold every city, and not just its owner and a standby.
	HoldAllCities bool
}

func (c Cluster) shared() bool { return len(c.Etcd) > 0 }

func (c Cluster) leaseConfig(dsn string) (config lease.Config, err error) {
	if !c.shared() {
		given := cmp.Or(c.EtcdPrefix, c.EtcdUser, c.EtcdCA, c.EtcdCert, c.PeerAddr, c.AdvertiseAddr, c.ClientAddr)
		if given != "" || c.HoldAllCities {
			err = errors.New("the flags for several nodes need --etcd, which is empty")
		}
		return config, err
	}
	if dsn == "" {
		return config, errors.New("--etcd needs --mysql, since nodes cannot share a SQLite file; give both, or neither")
	}
	if err := checkAddress("--client-addr", c.ClientAddr); err != nil {
		return config, err
	}
	config.Prefix = strings.TrimSuffix(cmp.Or(c.EtcdPrefix, "/courierd/"+store.DatabaseName(dsn)), "/") + "/"
	config.User, config.Password, _ = strings.Cut(c.EtcdUser, ":")
	if config.TLS, err = c.etcdTLS(); err != nil {
		return config, err
	}
	for _, given := range c.Etcd {
		address, err := etcdURL(given)
		if err != nil {
			return config, err
		}
		if config.TLS != nil && address.Scheme != "https" {
			const plainText = "--etcd %s would not use TLS; begin it with https://, or leave out the TLS flags"
			return config, fmt.Errorf(plainText, address)
		}
		config.Endpoints = append(config.Endpoints, address.String())
	}
	return config, nil
}

func etcdURL(given string) (*url.URL, error) {
	text := strings.TrimSuffix(strings.TrimSpace(given), "/")
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	address, err := url.Parse(text)
	isHTTP := err == nil && (address.Scheme == "http" || address.Scheme == "https")
	if !isHTTP || address.Port() == "" || address.Path != "" || address.User != nil {
		// The text is left out, since it may hold a password.
		return nil, errors.New("--etcd should read http://host:2379 or https://host:2379, " +
			"with commas between several; a name and password go in --etcd-user")
	}
	return address, nil
}

func (c Cluster) etcdTLS() (*tls.Config, error) {
	if c.EtcdCA == "" && c.EtcdCert == "" {
		return nil, nil
	}
	config, err := trust.Config("--etcd-ca", c.EtcdCA)
	if err != nil {
		return nil, err
	}
	if c.EtcdCert != "" {
		certificate, err := tls.LoadX509KeyPair(c.EtcdCert, c.EtcdKey)
		if err != nil {
			return nil, fmt.Errorf("loading --etcd-cert and --etcd-key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// checkAddress allows a flag to be empty.
func checkAddress(flag, address string) error {
	host, port, _ := net.SplitHostPort(address)
	number, err := strconv.ParseUint(port, 10, 16)
	isPlain := !strings.ContainsFunc(host, func(r rune) bool { return r <= ' ' || r > '~' || r == '/' })
	if address != "" && (err != nil || number == 0 || host == "" || !isPlain) {
		return fmt.Errorf("%s %q should read host:port", flag, address)
	}
	return nil
}

// advertised returns where other nodes reach a listener, which may be nil. For one on all
// interfaces, that is the address by which this host reaches etcd.
func (c Cluster) advertised(ctx context.Context, listener net.Listener) (string, error) {
	if listener == nil {
		return "", nil
	}
	if c.AdvertiseAddr != "" {
		return c.AdvertiseAddr, checkAddress("--advertise-addr", c.AdvertiseAddr)
	}
	bound, _ := listener.Addr().(*net.TCPAddr)
	if !bound.IP.IsUnspecified() {
		return bound.String(), nil
	}
	etcd, err := etcdURL(c.Etcd[0])
	if err != nil {
		return "", err
	}
	// Dialling UDP picks a route and sends nothing.
	var dialer net.Dialer
	route, err := dialer.DialContext(ctx, "udp", etcd.Host)
	if err != nil {
		return "", fmt.Errorf("finding this node's address: %w; give --advertise-addr", err)
	}
	local, _ := route.LocalAddr().(*net.UDPAddr)
	return net.JoinHostPort(local.IP.String(), strconv.Itoa(bound.Port)), route.Close()
}
