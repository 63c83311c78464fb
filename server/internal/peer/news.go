package peer

import (
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/server/internal/fleet"
)

// News is one message from a node to the others. A new field of it, or of a type
// inside it, needs a field in peerpb/peer.proto and a line in encode.go and decode.go.
type News struct {
	Report  Report
	Changes []Change
	Digests []city.Digest
	// Presences are by city.
	Presences map[string][]fleet.Presence
	// Begun holds the cities whose news begins with this message, since the follower has begun to hold them.
	Begun []string
}

// Report is what a node says of itself in every message.
type Report struct {
	Member  Member
	Streams int
	// Epochs holds those of the cities whose loops it runs.
	Epochs map[string]int64
	// Holds has the cities that are in its memory. One that it is about to let go is false.
	Holds map[string]bool
}

// Member is a node's own record, which it also keeps in etcd. Its JSON is read by other versions.
type Member struct {
	ID          string    `json:"-"`
	Version     string    `json:"version"`
	PeerAddress string    `json:"peerAddress"`
	StartTime   time.Time `json:"startTime"`
	// ClientAddress is where apps can reach it, or "".
	ClientAddress string `json:"clientAddress,omitempty"`
	// HoldsFew is true if it knows of standbys, and wants news only of the cities that it holds.
	HoldsFew bool `json:"holdsFew,omitempty"`
	// KeyPrint differs between nodes whose signing keys do.
	KeyPrint string `json:"keyPrint"`
	// NoDatabase and Isolated keep it from owning cities.
	NoDatabase bool `json:"noDatabase,omitempty"`
	Isolated   bool `json:"isolated,omitempty"`
}

// Change is as much of a store.Change as the other nodes need.
type Change struct {
	City                 string
	Couriers             []courier.Courier
	OrderIDs, CourierIDs []string
	Outgoing             bool
	// CityEdited is true if the city's own record has changed, and Uncertain if the commit got no answer.
	CityEdited, Uncertain bool
}

func mapValues[A, B any](given map[string]A, convert func(A) B) map[string]B {
	converted := make(map[string]B, len(given))
	for key, value := range given {
		converted[key] = convert(value)
	}
	return converted
}
