package store

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/store/internal/ent"
	nodes "github.com/courierd/courierd/store/internal/ent/node"
)

// Node is a member of a cluster, as it last reported to the database.
type Node struct {
	ID, EtcdPrefix, PeerAddress string
	BeatTime                    time.Time
}

// Beat notes that a node is alive now.
func (s *Store) Beat(ctx context.Context, n Node) error {
	return s.writer.Node.Create().SetNodeID(n.ID).SetEtcdPrefix(n.EtcdPrefix).SetPeerAddress(n.PeerAddress).SetBeatAt(s.Now()).
		OnConflictColumns(nodes.FieldNodeID).UpdateNewValues().Exec(ctx)
}

// Nodes returns those that have not left, dead ones too.
func (s *Store) Nodes(ctx context.Context) ([]Node, error) {
	rows, err := s.reader.Node.Query().All(ctx)
	return lists.Map(rows, func(row *ent.Node) Node {
		return Node{ID: row.NodeID, EtcdPrefix: row.EtcdPrefix, PeerAddress: row.PeerAddress, BeatTime: row.BeatAt.UTC()}
	}), err
}

// Leave removes a node, and any that has been dead for a day.
func (s *Store) Leave(ctx context.Context, id string) error {
	_, err := s.writer.Node.Delete().Where(nodes.Or(nodes.NodeID(id), nodes.BeatAtLT(s.Now().Add(-24*time.Hour)))).Exec(ctx)
	return err
}
