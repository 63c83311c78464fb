package server_test

import (
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testdb"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

func (n node) grabCity(couriers int) []*client.Link {
	ladder := []*pb.Rung{{Mode: pb.DispatchMode_DISPATCH_MODE_GRAB, RadiusMeters: 3000, TipPercent: 15}}
	n.Configure(&pb.Settings{FixFreshFor: longEnough, Ladder: ladder})
	links := make([]*client.Link, couriers)
	for i := range links {
		links[i] = n.Courier(fmt.Sprint("c", i), float64(10*i))
	}
	return links
}

func (n node) awaitListing(link *client.Link, orderID string) *pb.Listing {
	return n.Await(link, func(state *pb.CourierState) bool {
		return len(state.GetPool()) == 1 && state.GetPool()[0].GetJob().GetOrderId() == orderID
	}).GetPool()[0]
}

// storedGrabs counts the grabs that reached the database, each of which leaves its answer.
func (n node) storedGrabs() (count int) {
	driver, source := "sqlite", filepath.Join(n.Config.DataDir, "courierd.db")
	if n.Config.MySQL != "" {
		driver, source = "mysql", n.Config.MySQL
	}
	db, err := sql.Open(driver, source)
	n.Check(err)
	const query = "SELECT COUNT(*) FROM commands WHERE city = '" + city + "' AND kind = 'GRAB'"
	n.Check(db.QueryRowContext(n.t.Context(), query).Scan(&count))
	n.Check(db.Close())
	return count
}

func grab(commandID string, listing *pb.Listing) *pb.Command {
	return &pb.Command{Id: commandID, Action: &pb.Command_Grab{Grab: &pb.Grab{ListingId: listing.GetId()}}}
}

func TestACrowdOfGrabsHasOneWinnerAndTheSameAnswersEverAfter(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, n node) {
		links := n.grabCity(51)
		id := n.Place()
		listing := n.awaitListing(links[49], id)
		job := listing.GetJob()
		showsContact := job.GetDropoff().GetContact() != nil
		if job.GetPay().GetAmount() != "8.05" || job.GetTip().GetAmount() != "1.05" || showsContact {
			t.Errorf("the listing: %v", listing)
		}
		asFarthest := client.WithToken(t.Context(), n.Token(access.Courier, "c50", city))
		farthest, err := n.Admin.Work.ListPool(asFarthest, &pb.ListPoolRequest{City: city})
		if err != nil || len(farthest.GetListings()) != 1 || len(links[50].State().GetPool()) != 0 {
			t.Errorf("the 51st lists %v, %v, and was pushed %v", farthest, err, links[50].State().GetPool())
		}
		// A grab that fails must not make anybody hear "taken".
		n.Check(links[0].TakeBreak(n.Context()))
		expectReason(t, "on a break", links[0].Do(n.Context(), grab("1", listing)), "NOT_ELIGIBLE")

		answers := make([]string, len(links))
		got := race(len(links), func(i int) string {
			answers[i] = outcome(links[i].Do(n.Context(), grab("1", listing)))
			return answers[i]
		})
		if !maps.Equal(got, map[string]int{"OK": 1, "ORDER_TAKEN": 49, "NOT_ELIGIBLE": 1}) || n.storedGrabs() != 2 {
			t.Errorf("got %v, with %d grabs stored", got, n.storedGrabs())
		}
		n.Await(links[1], func(state *pb.CourierState) bool { return len(state.GetPool()) == 0 })

		// Neither the order's return to the pool nor the loss of memory changes an answer.
		n.expect(n.rest("POST "+orders+"/"+id+":unassign", `{"reason":"a test"}`), 200, "attempt", "2")
		n.Stop()
		n.Start()
		for i, link := range links {
			if again := outcome(link.Do(n.Context(), grab("1", listing))); again != answers[i] {
				t.Errorf("c%d heard %s, and then %s", i, answers[i], again)
			}
		}
		loser := links[slices.Index(answers, "ORDER_TAKEN")]
		n.Check(loser.Do(n.Context(), grab("2", n.awaitListing(loser, id))))
		n.RequireCleanAudit()
	})
}

// It reports how many of 50 simultaneous grabs reach the database.
func BenchmarkFiftyGrabs(b *testing.B) {
	for _, database := range []string{"sqlite", "mysql"} {
		b.Run(database, func(b *testing.B) {
			var config server.Config
			if database == "mysql" {
				config.MySQL = testdb.MySQL(b)
			}
			n := node{testserver.New(b, config, client.Config{}), b}
			links := n.grabCity(50)
			for b.Loop() {
				id := n.Place()
				var listing *pb.Listing
				for _, link := range links {
					listing = n.awaitListing(link, id)
				}
				got := race(50, func(i int) string { return outcome(links[i].Do(b.Context(), grab("", listing))) })
				if got["OK"] != 1 || got["ORDER_TAKEN"] != 49 {
					b.Fatal(got)
				}
				n.rest("POST "+orders+"/"+id+":cancel", "")
			}
			b.ReportMetric(float64(n.storedGrabs())/float64(b.N), "grabs-in-db/op")
		})
	}
}
