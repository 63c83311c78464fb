// Package global keeps the few rows that belong to no one city: the list of cities, people's
// accounts, and the nodes of a cluster. Every read that spans cities is here.
package global

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/dialect"
	"github.com/courierd/courierd/store/internal/ent"
	nodes "github.com/courierd/courierd/store/internal/ent/node"
)

// A node that has been dead this long is taken off the list.
const deadNodesKept = 24 * time.Hour

// Rows reads and writes them. It is safe for concurrent use.
type Rows struct {
	db             *dialect.Database
	route          *dialect.Route
	reader, writer *ent.Client
	now            func() time.Time
}

// New is for the store, which opens the database.
func New(db *dialect.Database, route *dialect.Route, now func() time.Time) *Rows {
	return &Rows{
		db:     db,
		route:  route,
		reader: ent.NewClient(ent.Driver(route.Readers)),
		writer: ent.NewClient(ent.Driver(route.Writers)),
		now:    now,
	}
}

// Node is a member of a cluster, as it last reported to the database.
type Node struct {
	ID, EtcdPrefix, PeerAddress string
	BeatTime                    time.Time
}

// Beat notes that a node is alive now.
func (r *Rows) Beat(ctx context.Context, n Node) error {
	return r.writer.Node.Create().
		SetNodeID(n.ID).
		SetEtcdPrefix(n.EtcdPrefix).
		SetPeerAddress(n.PeerAddress).
		SetBeatAt(r.now()).
		OnConflictColumns(nodes.FieldNodeID).UpdateNewValues().
		Exec(ctx)
}

// Nodes returns those that have not left, dead ones too.
func (r *Rows) Nodes(ctx context.Context) ([]Node, error) {
	rows, err := r.reader.Node.Query().All(ctx)
	return lists.Map(rows, nodeOf), err
}

// Leave removes a node, and any that has long been dead.
func (r *Rows) Leave(ctx context.Context, id string) error {
	longDead := nodes.BeatAtLT(r.now().Add(-deadNodesKept))
	_, err := r.writer.Node.Delete().Where(nodes.Or(nodes.NodeID(id), longDead)).Exec(ctx)
	return err
}

func nodeOf(row *ent.Node) Node {
	return Node{ID: row.NodeID, EtcdPrefix: row.EtcdPrefix, PeerAddress: row.PeerAddress, BeatTime: row.BeatAt.UTC()}
}
