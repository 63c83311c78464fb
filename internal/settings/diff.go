package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
)

// Change is one setting that differs, with both values as JSON.
type Change struct{ Field, Before, After string }

// Diff lists the settings that differ, by field. The version is not one of them.
func Diff(before, after Settings) ([]Change, error) {
	before.Version = after.Version
	old, oldErr := json.Marshal(before)
	updated, updatedErr := json.Marshal(after)
	return diff("", old, updated), errors.Join(oldErr, updatedErr)
}

func diff(field string, before, after []byte) (changes []Change) {
	if bytes.Equal(before, after) {
		return nil
	}
	var old, updated map[string]json.RawMessage
	if json.Unmarshal(before, &old) != nil || json.Unmarshal(after, &updated) != nil || len(old) != len(updated) {
		return []Change{{field, string(before), string(after)}}
	}
	if field != "" {
		field += "."
	}
	for _, name := range slices.Sorted(maps.Keys(updated)) {
		changes = append(changes, diff(field+name, old[name], updated[name])...)
	}
	return changes
}
