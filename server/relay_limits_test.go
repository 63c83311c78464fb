package server_test

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lab/proxy"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

// The fixed windows between a holder and the caller of another node take in over a megabyte.
var largeFile = jpeg + strings.Repeat("x", 6<<20)

// whileHeldUp makes a call that waits for the ledger, and runs meanwhile once it does.
func (n node) whileHeldUp(call func() reply, meanwhile func()) {
	db, err := sql.Open("mysql", n.Config.MySQL)
	n.Check(err)
	defer func() { n.Check(db.Close()) }()
	holder, err := db.Conn(n.Context())
	n.Check(err)
	defer func() { n.Check(holder.Close()) }()
	_, err = holder.ExecContext(n.Context(), "LOCK TABLES ledger_lines WRITE")
	n.Check(err)

	answer := make(chan reply, 1)
	go func() { answer <- call() }()
	n.eventually(func() (any, bool) {
		const query = "SELECT COUNT(*) FROM information_schema.processlist " +
			"WHERE db = DATABASE() AND state = 'Waiting for table metadata lock'"
		var waiting int
		n.Check(db.QueryRowContext(n.Context(), query).Scan(&waiting))
		return "nothing waits for the ledger", waiting > 0
	})
	meanwhile()
	_, err = holder.ExecContext(n.Context(), "UNLOCK TABLES")
	n.Check(err)
	n.expect(<-answer, http.StatusOK)
}

// Two nodes could otherwise fill their rooms with calls that wait for each other's.
func TestARelayedCallKeepsNoPlaceOnTheNodeThatTookIt(t *testing.T) {
	owner, _ := startCluster(t, server.Config{})
	owner.join("standby").awaitHolding(1)
	outsider := owner.join("outsider", func(c *server.Config) { c.Limits.OrdersAtOnce = 1 })

	outsider.whileHeldUp(
		func() reply { return outsider.rest("POST "+orders, `{`+trip+`}`, "Idempotency-Key", "k") },
		func() { outsider.expect(outsider.rest("POST "+orders, `{}`), http.StatusBadRequest) },
	)
	// A report is a stream. It is passed on at once if the token names the city, or else once its request is read.
	for _, cityOfToken := range []string{city, ""} {
		caller := bearer(owner.Token(access.Admin, "books", cityOfToken))
		report := func(name string) reply { return outsider.rest("GET "+beijing+"/reports/"+name, "", caller...) }
		outsider.whileHeldUp(
			func() reply { return report("ledger") },
			func() { outsider.expect(report("repeats"), http.StatusOK) },
		)
	}
}

func TestALostPhoneSpendsNoneOfItsCouriersRateOnANodeThatRelays(t *testing.T) {
	owner, _ := startCluster(t, server.Config{Limits: server.Limits{PhoneRate: 1}})
	_, outsider := owner.joinTwo()
	ask := func(signed string) error {
		request := &pb.GetWorkRequest{City: city}
		_, err := outsider.Admin.Work.GetWork(client.WithToken(t.Context(), signed), request)
		return err
	}
	lost := owner.Register("c")
	owner.expect(owner.rest(revokeTokens, `{"reason":"lost"}`), http.StatusOK)
	found := owner.expect(owner.rest("POST "+beijing+"/couriers/c:createLink", ""), http.StatusOK).at("token")

	outsider.eventually(func() (any, bool) { return "allowed", client.Reason(ask(lost)) == "RATE_LIMITED" })
	for range 4 {
		outsider.Check(ask(found))
	}
}

// Only the holder can check a courier, and it ends nothing that the other node has already taken in.
func TestARelayedDownloadEndsWithItsCouriersToken(t *testing.T) {
	address := freeAddress(t)
	cable := newProxy(t, address)
	owner, _ := startCluster(t, server.Config{Cluster: server.Cluster{PeerAddr: address, AdvertiseAddr: cable.Addr()}})
	_, outsider := owner.joinTwo()
	courier := owner.Register("c")
	uploaded := owner.rest("POST "+beijing+"/couriers/c/documents", largeFile)
	document := &pb.DownloadFileRequest{City: city, CourierId: "c", Id: owner.expect(uploaded, http.StatusOK).at("id")}
	// A window that may grow does so in use, on a link with some delay.
	cable.SetGate(func(_ context.Context, traffic proxy.Traffic) bool {
		if traffic.ToServer {
			<-time.After(20 * time.Millisecond)
		}
		return true
	})
	for range 3 {
		download, err := outsider.startDownload(outsider.dial(), courier, document)
		outsider.Check(err)
		if end := readToEnd(download); !errors.Is(end, io.EOF) {
			t.Fatalf("a whole download ended with %v", end)
		}
	}
	download, err := outsider.startDownload(outsider.dialSlowly(), courier, document)
	outsider.Check(err)
	owner.expect(owner.rest(revokeTokens, `{"reason":"lost"}`), http.StatusOK)
	// At this pace the file would take several times as long as the holder needs to look at the token again.
	slowly := func() (*pb.DownloadFileResponse, error) {
		<-time.After(300 * time.Millisecond)
		return download()
	}
	expectReason(t, "the download", readToEnd(slowly), "TOKEN_REVOKED")
}

func TestARelayedDownloadThatNobodyReadsEndsWithItsAPIKey(t *testing.T) {
	owner, _ := startCluster(t, server.Config{})
	_, outsider := owner.joinTwo()
	keyID, key := owner.newKey("shop")
	id := owner.carry(owner.Courier("c", 0), "k", `,"merchantId":"shop"`)
	uploaded := owner.rest("POST "+orders+"/"+id+"/photos", largeFile, owner.as(access.Courier, "c")...)
	photo := &pb.DownloadFileRequest{City: city, OrderId: id, Id: owner.expect(uploaded, http.StatusOK).at("id")}
	download, err := outsider.startDownload(outsider.dialSlowly(), key, photo)
	outsider.Check(err)
	owner.expect(owner.rest("POST "+apiKeys+"/"+keyID+":revoke", ""), http.StatusOK)
	outsider.awaitEndedCalls("DownloadFile", "Unauthenticated", 1)
	if end := readToEnd(download); status.Code(end) != codes.Unauthenticated {
		t.Errorf("the download ended with %v", end)
	}
}
