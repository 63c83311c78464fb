package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

// selfSigned returns a file with a certificate for loopback and its key, and a client's trust in it.
func selfSigned(t *testing.T) (file string, trust *tls.Config) {
	private, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: rand.Text()},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	certificate, _ := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	both := slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	)
	file = filepath.Join(t.TempDir(), "server.pem")
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	trust = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	trust.RootCAs.AppendCertsFromPEM(both)
	return file, trust
}

func TestBothPortsServeTLS(t *testing.T) {
	t.Parallel()
	file, trust := selfSigned(t)
	n := node{testserver.New(t, server.Config{TLSCertFile: file, TLSKeyFile: file}, client.Config{TLS: trust}), t}
	n.Courier("c", 0)

	for _, http2 := range []bool{false, true} {
		request := n.request("POST /v1/cities/beijing/quotes", `{`+trip+`}`)
		request.URL.Scheme = "https"
		secure := &http.Transport{TLSClientConfig: trust.Clone(), ForceAttemptHTTP2: http2}
		response, err := secure.RoundTrip(request)
		n.Check(err)
		n.Check(response.Body.Close())
		secure.CloseIdleConnections()
		if response.StatusCode != http.StatusOK {
			t.Errorf("over %s: %s", response.Proto, response.Status)
		}
	}
	_, err := pb.NewCityServiceClient(n.dial()).ListCities(t.Context(), &pb.ListCitiesRequest{})
	if status.Code(err) != codes.Unavailable {
		t.Errorf("in plain text: %v", err)
	}
}

func TestGrpcurlAloneDeliversAnOrder(t *testing.T) {
	testdb.Require(t, "grpcurl", "install it from conda-forge, or from github.com/fullstorydev/grpcurl")
	n := onSQLite(t)
	grpcurl := func(signed, method, body string) reply {
		arguments := []string{"-plaintext", "-H", "Authorization: Bearer " + signed, "-d", body, n.Config.GRPCAddr,
			method}
		out, err := exec.CommandContext(n.Context(), "grpcurl", arguments...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", method, err, out)
		}
		return reply{200, string(out)}
	}
	admin, courier := n.Token(access.Admin, "", ""), n.Token(access.Courier, "c", city)
	n.expect(grpcurl("", "grpc.health.v1.Health/Check", `{}`), 200, "status", "SERVING")
	grpcurl(admin, "courierd.v1.CourierService/CreateCourier", `{"city":"beijing","courier":{"id":"c"}}`)
	newOrder := `{"city":"beijing","idempotencyKey":"1",` + trip + `}`
	id := grpcurl(admin, "courierd.v1.OrderService/CreateOrder", newOrder).at("order.id")
	grpcurl(admin, "courierd.v1.DispatchService/AssignOrder", `{"city":"beijing","id":"`+id+`","courierId":"c"}`)
	grpcurl(courier, "courierd.v1.CourierStreamService/Connect", strings.ReplaceAll(`
		{"command":{"id":"1","pickUp":{"orderId":"ID"}}}
		{"command":{"id":"2","depart":{"orderId":"ID"}}}
		{"command":{"id":"3","deliver":{"orderId":"ID"}}}`, "ID", id))
	n.expect(grpcurl(admin, "courierd.v1.OrderService/GetOrder", `{"city":"beijing","id":"`+id+`"}`), 200,
		"order.state", "ORDER_STATE_DELIVERED",
	)
}
