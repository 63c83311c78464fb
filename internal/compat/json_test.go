//go:build unix && !race

package compat

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// at returns the part of decoded JSON at a path such as "offers.0.id", or nil.
func at(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index >= len(parent) {
				return nil
			}
			value = parent[index]
		default:
			return nil
		}
	}
	return value
}

func textAt(value any, path string) string {
	text, _ := at(value, path).(string)
	return text
}

func listAt(value any, path string) []any {
	list, _ := at(value, path).([]any)
	return list
}

// dropKeys removes the keys that match, at any depth.
func dropKeys(value any, unwanted *regexp.Regexp) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(key string, _ any) bool { return unwanted.MatchString(key) })
		for _, child := range value {
			dropKeys(child, unwanted)
		}
	case []any:
		for _, child := range value {
			dropKeys(child, unwanted)
		}
	}
}

// differences says what has changed or gone between two decoded answers. A new key is no difference.
func differences(path string, released, got any) (found []string) {
	switch released := released.(type) {
	case map[string]any:
		object, isObject := got.(map[string]any)
		if !isObject {
			break
		}
		for _, key := range slices.Sorted(maps.Keys(released)) {
			found = append(found, differences(path+"."+key, released[key], object[key])...)
		}
		return found
	case []any:
		list, isList := got.([]any)
		if !isList {
			break
		}
		if len(list) != len(released) {
			return []string{fmt.Sprintf("%s had %d items, and has %d", path, len(released), len(list))}
		}
		for i := range released {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), released[i], list[i])...)
		}
		return found
	default:
		if released == got {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v, and is %v", path, released, got)}
}

func TestAnAnswerMayOnlyGainKeys(t *testing.T) {
	const released = `{"price":{"amount":"10"},"lines":[1,2]}`
	for got, want := range map[string]string{
		`{"price":{"amount":"10","tax":"1"},"lines":[1,2],"new":1}`: "",
		`{"price":{"amount":"11"},"lines":[1,2]}`:                   ".price.amount was 10, and is 11",
		`{"price":{},"lines":[1,2]}`:                                ".price.amount was 10, and is <nil>",
		`{"price":"10","lines":[1,2]}`:                              ".price was map[amount:10], and is 10",
		`{"price":{"amount":"10"},"lines":[1,2,3]}`:                 ".lines had 2 items, and has 3",
		`{"price":{"amount":"10"},"lines":[1,3]}`:                   ".lines[1] was 2, and is 3",
	} {
		found := strings.Join(differences("", decode(t, released), decode(t, got)), "; ")
		if found != want {
			t.Errorf("%s: found %q, want %q", got, found, want)
		}
	}
}
