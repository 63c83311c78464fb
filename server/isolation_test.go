package server_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"net/http"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/testserver"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server"
)

// otherCity sorts before the usual one, so that it is the first to be loaded.
const otherCity = "anshan"

func (n node) createOtherCity() {
	body := `{"id":"` + otherCity + `","timeZone":"UTC","currency":"CNY"}`
	n.expect(n.rest("POST /v1/cities", body), 200)
}

// editRow changes the other city in MySQL, behind the back of every node.
func (n node) editRow(assignment string) {
	db, err := sql.Open("mysql", n.Config.MySQL)
	n.Check(err)
	_, err = db.Exec("UPDATE cities SET version = version + 1, "+assignment+" WHERE id = ?", otherCity)
	n.Check(cmp.Or(err, db.Close()))
}

func (n node) placeInOtherCity(key string) (orderPath string) {
	const otherOrders = "/v1/cities/" + otherCity + "/orders"
	placed := n.expect(n.rest("POST "+otherOrders, `{`+trip+`}`, "Idempotency-Key", key), 200)
	return otherOrders + "/" + placed.at("id")
}

func (n node) awaitFailing(cityID string, value int) {
	n.t.Helper()
	n.awaitReply("GET /metrics", "", fmt.Sprintf("courierd_city_failing{city=%q} %d", cityID, value))
}

// Stored settings are not validated again, and the planner takes a ladder's first rung for granted.
func TestAPanicInOneCitysPlannerEndsNeitherItsOwnerNorTheNext(t *testing.T) {
	chat := node{t: t}.receiver(func(post, http.ResponseWriter) int { return 200 })
	first, _ := startCluster(t, server.Config{Watching: server.Watching{AlertURL: chat.url, AlertKind: "slack"}})
	first.createOtherCity()
	first.placeInOtherCity("1")
	first.editRow(`settings = '{"ladder":[]}'`)
	first.awaitFailing(otherCity, 1)
	first.awaitChat(chat, otherCity+": CITY FAILED on node first-")

	second := first.join("second")
	first.Stop()
	second.awaitFailing(otherCity, 1)
	link := second.Courier("c", 300)
	second.Place()
	second.AwaitOffers(link, 1)
	second.awaitFailing(city, 0)

	second.editRow(`settings = '{"ladder":[{"radiusMeters":2000}]}'`)
	second.awaitReply("GET "+second.placeInOtherCity("2"), "", "NO_COURIER")
}

func TestAnUnreadableCityDisturbsNoOtherAndWorksOnceMended(t *testing.T) {
	t.Parallel()
	damages := map[string]string{"settings": `settings = '{"loadLimit":"x"}'`, "zone": `time_zone = 'Mars/Base'`}
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			first, _ := startCluster(t, server.Config{})
			brief := &pb.Rung{RadiusMeters: 2000, Duration: durationpb.New(3 * time.Second)}
			first.Configure(&pb.Settings{Planner: byScore, Ladder: []*pb.Rung{brief, {RadiusMeters: 2000}}})
			climbLadder := func() { first.awaitReply("GET "+orders+"/"+first.Place(), "", "NO_COURIER") }
			first.createOtherCity()
			first.editRow(damage)

			// A new link makes both nodes read every city again.
			first.join("second")
			climbLadder()
			busy := first.connectWithJob()
			climbLadder()
			if count := busy.countStates(); count > 0 {
				t.Errorf("a courier of the sound city got their state %d times", count)
			}
			first.awaitFailing(otherCity, 1)
			first.awaitFailing(city, 0)

			first.editRow(`time_zone = 'UTC', settings = '{"ladder":[{"radiusMeters":2000}]}'`)
			first.awaitReply("GET "+first.placeInOtherCity("1"), "", "NO_COURIER")
		})
	}
}

func TestEditingOneCityLeavesTheOthersMemoryOnThePeers(t *testing.T) {
	editor, _ := startCluster(t, server.Config{})
	editor.createOtherCity()
	peer := editor.join("peer")
	peer.expect(peer.rest("POST /v1/cities/"+otherCity+"/couriers", `{"id":"c"}`), 200)
	witness := peer.connect(peer.Token(access.Courier, "c", otherCity))
	editOtherCity := func(limit int32) {
		patch := fmt.Sprintf(`{"loadLimit":%d}`, limit)
		editor.expect(editor.rest("PATCH /v1/cities/"+otherCity+"/settings", patch), 200)
		witness.awaitState(func(s *pb.CourierState) bool { return s.GetLoadLimit() == limit })
	}
	editOtherCity(5)
	busy := peer.connectWithJob()
	editOtherCity(6)
	editOtherCity(7)
	if count := busy.countStates(); count > 0 {
		t.Errorf("a courier of the city that was not edited got their state %d times", count)
	}
}

// connectWithJob returns the stream of a courier who has a job, and is offline so as to get no offers.
// A node that flushes a city's memory sends every such courier their state again.
func (n node) connectWithJob() rawStream {
	signed := n.Register("c")
	n.expect(n.rest("POST "+orders+"/"+n.Place()+":assign", `{"courierId":"c"}`), 200)
	stream := n.connect(signed)
	stream.countStates()
	return stream
}

func (s rawStream) awaitState(passes func(*pb.CourierState) bool) {
	for {
		message, err := s.Recv()
		s.node.Check(err)
		if message.GetState() != nil && passes(message.GetState()) {
			return
		}
	}
}

// countStates reads all the states that have been sent so far, up to the answer to a fix that is ignored.
func (s rawStream) countStates() (count int) {
	s.fix(&pb.Fix{Point: testserver.North(0), AccuracyMeters: 9000})
	for {
		message, err := s.Recv()
		s.node.Check(err)
		if message.GetState() == nil {
			return count
		}
		count++
	}
}
