package day

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// column is one that a table has, or may have.
type column struct {
	name string
	// others matches its other names, as columnKey gives them. It may be nil.
	others   *regexp.Regexp
	optional bool
}

func named(name, others string) column {
	return column{name: name, others: regexp.MustCompile("^(?:" + others + ")$")}
}

func (c column) asOptional() column {
	c.optional = true
	return c
}

// coordinates returns the two columns of a place, such as pick_up_lat and pick_up_lng.
func coordinates(name, places string) []column {
	return []column{
		named(name+"_lat", "(?:"+places+")(?:lat|latitude|纬度)|(?:lat|latitude)(?:"+places+")"),
		named(name+"_lng", "(?:"+places+")(?:lng|lon|long|longitude|经度)|(?:lng|lon|long|longitude)(?:"+places+")"),
	}
}

func plain(names ...string) []column {
	columns := make([]column, len(names))
	for i, name := range names {
		columns[i].name = name
	}
	return columns
}

func (c column) hasOwnName(heading string) bool { return columnKey(heading) == columnKey(c.name) }

func (c column) hasAnyName(heading string) bool {
	return c.hasOwnName(heading) || c.others != nil && c.others.MatchString(columnKey(heading))
}

func required(columns []column) string {
	var names []string
	for _, c := range columns {
		if !c.optional {
			names = append(names, c.name)
		}
	}
	return strings.Join(names, ", ")
}

// columnKey makes "Pick Up Lat" and "pickup_lat" the same column.
func columnKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}
