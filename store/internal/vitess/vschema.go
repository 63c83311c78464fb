// Package vitess sets up the two keyspaces that courierd uses on Vitess. The one that the DSN names is sharded by
// city. The global one is unsharded, and holds what has no city, the sequences and the directory of cities.
// Every step here is safe to repeat, so a migration that fails is simply run again.
package vitess

import (
	"encoding/json"

	"github.com/courierd/courierd/store/internal/layout"
)

const (
	// Vindex maps a city to its shard. Vitess's "binary" would put all lower-case names in one.
	Vindex = "xxhash"
	// Directory is the global table that lists the cities, so that no shard is needed to list them.
	Directory = "city_directory"
)

// GlobalKeyspace returns the name of the unsharded keyspace that goes with a sharded one.
func GlobalKeyspace(keyspace string) string { return keyspace + "_global" }

func hasSequence(table layout.Table) bool { return table.OfCities() && table.Numbered }

func sequenceOf(table layout.Table) string { return table.Name + "_seq" }

// VSchemas returns that of each keyspace, by its name, as vtctldclient's ApplyVSchema reads it.
func VSchemas(keyspace string) (map[string][]byte, error) {
	type object = map[string]any
	tables, err := layout.Tables()
	if err != nil {
		return nil, err
	}
	global := GlobalKeyspace(keyspace)
	sharded, sequences := object{}, object{}
	for _, table := range tables {
		if !table.OfCities() {
			continue
		}
		entry := object{"column_vindexes": []object{{"column": table.CityColumn, "name": Vindex}}}
		if hasSequence(table) {
			entry["auto_increment"] = object{"column": "id", "sequence": global + "." + sequenceOf(table)}
			sequences[sequenceOf(table)] = object{"type": "sequence"}
		}
		sharded[table.Name] = entry
	}
	encoded := make(map[string][]byte)
	for name, vschema := range map[string]object{
		keyspace: {"sharded": true, "vindexes": object{Vindex: object{"type": Vindex}}, "tables": sharded},
		global:   {"tables": sequences},
	} {
		text, err := json.MarshalIndent(vschema, "", "  ")
		if err != nil {
			return nil, err
		}
		encoded[name] = append(text, '\n')
	}
	return encoded, nil
}
