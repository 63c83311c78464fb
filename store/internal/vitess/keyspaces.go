package vitess

import (
	"fmt"
	"strings"
)

// ListShards is a statement that only vtgate understands. Each of its rows reads "keyspace/shard".
const ListShards = "SHOW VITESS_SHARDS"

// Keyspaces is where courierd's tables are.
type Keyspaces struct {
	Cities, Global string
	// These are the shards of each that serve, as "keyspace:shard".
	shards, globalShards []string
}

// FindKeyspaces looks for a keyspace and its global one among the rows of ListShards.
func FindKeyspaces(keyspace string, listed []string) (Keyspaces, error) {
	found := Keyspaces{Cities: keyspace, Global: GlobalKeyspace(keyspace)}
	for _, row := range listed {
		switch name, shard, _ := strings.Cut(row, "/"); name {
		case found.Cities:
			found.shards = append(found.shards, name+":"+shard)
		case found.Global:
			found.globalShards = append(found.globalShards, name+":"+shard)
		}
	}
	switch {
	case len(found.shards) == 0:
		return found, fmt.Errorf("this is Vitess, and it serves no keyspace %s; create it", found.Cities)
	case len(found.globalShards) != 1:
		const needed = "this is Vitess, which needs a keyspace %s with one shard, for what has no city; it has %d"
		return found, fmt.Errorf(needed, found.Global, len(found.globalShards))
	}
	return found, nil
}
