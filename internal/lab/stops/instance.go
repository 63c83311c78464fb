// Package stops reads the files that courierd routes plans, and writes its plans.
package stops

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/courierd/courierd/geo"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/runs"
)

// IsInstance reports whether a file is in the form of Sartori and Buriol's instances, and so no spreadsheet.
func IsInstance(content []byte) bool {
	return bytes.Contains(content, []byte("CAPACITY:")) && bytes.Contains(content, []byte("NODES"))
}

// node is a line of an instance's NODES. The first is the depot.
type node struct {
	runs.Stop
	point                  geo.Point
	load, pickup, delivery int
}

// ReadInstance makes a problem of an instance. Each node is the place of its number.
func ReadInstance(content string) (runs.Problem, error) {
	p, _, err := ReadStreets(content)
	return p, err
}

// ReadStreets is ReadInstance, and also returns where each place is.
func ReadStreets(content string) (p runs.Problem, points []geo.Point, err error) {
	head, rest, _ := strings.Cut(content, "NODES")
	nodeLines, edgeLines, hasEdges := strings.Cut(rest, "EDGES")
	edgeLines, _, _ = strings.Cut(edgeLines, "EOF")
	if !hasEdges {
		return p, nil, fmt.Errorf("it has no EDGES after its NODES")
	}
	var capacity int
	_, afterCapacity, _ := strings.Cut(head, "CAPACITY:")
	if _, err := fmt.Sscan(afterCapacity, &capacity); err != nil || capacity < 1 {
		return p, nil, fmt.Errorf("its CAPACITY is not a whole number above 0")
	}
	nodes, err := readNodes(nodeLines)
	if err != nil {
		return p, nil, err
	}
	minutes, err := readEdges(edgeLines, len(nodes))
	if err != nil {
		return p, nil, err
	}
	p.Places = len(nodes)
	p.Ride = func(from, to runs.Place, _ courier.Vehicle) time.Duration {
		return time.Duration(minutes[int(from)*len(nodes)+int(to)]) * time.Minute
	}
	if p.Orders, err = pairUp(nodes); err != nil {
		return p, nil, err
	}
	// An instance has as many vehicles as it needs.
	for i := range p.Orders {
		vehicle := runs.Courier{
			ID:       strconv.Itoa(i + 1),
			From:     nodes[0].Opens,
			Until:    nodes[0].Closes,
			MaxGrams: capacity,
		}
		p.Couriers = append(p.Couriers, vehicle)
	}
	return p, lists.Map(nodes, func(n node) geo.Point { return n.point }), nil
}

func readNodes(lines string) (nodes []node, err error) {
	for line := range strings.Lines(lines) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var n node
		lat, lng := &n.point.Lat, &n.point.Lng
		var opens, closes, service uint16
		_, err := fmt.Sscan(line, &n.Place, lat, lng, &n.load, &opens, &closes, &service, &n.pickup, &n.delivery)
		if err != nil || int(n.Place) != len(nodes) {
			const format = "node %d should read \"%[1]d lat lng load opens closes service pickup delivery\", not %.60q"
			return nil, fmt.Errorf(format, len(nodes), strings.TrimSpace(line))
		}
		n.Opens, n.Closes = time.Duration(opens)*time.Minute, time.Duration(closes)*time.Minute
		n.Service = time.Duration(service) * time.Minute
		nodes = append(nodes, n)
	}
	if len(nodes) == 0 || len(nodes) > runs.MaxPlaces {
		return nil, fmt.Errorf("it has %d NODES, and may have from 1 to %d", len(nodes), runs.MaxPlaces)
	}
	return nodes, nil
}

// readEdges returns the minutes between nodes, a row for each origin.
func readEdges(lines string, nodes int) ([]uint16, error) {
	minutes := make([]uint16, 0, nodes*nodes)
	for field := range strings.FieldsSeq(lines) {
		value, err := strconv.ParseUint(field, 10, 16)
		if err != nil {
			return nil, fmt.Errorf(
				"row %d of its EDGES has %.20q, which is not whole minutes",
				len(minutes)/nodes+1,
				field,
			)
		}
		minutes = append(minutes, uint16(value))
	}
	if len(minutes) != nodes*nodes {
		return nil, fmt.Errorf("its EDGES have %d times, and %d nodes need %d", len(minutes), nodes, nodes*nodes)
	}
	return minutes, nil
}

func pairUp(nodes []node) (orders []runs.Order, err error) {
	for id := 1; id < len(nodes); id++ {
		n := nodes[id]
		partner := max(n.pickup, n.delivery)
		isPaired := min(n.pickup, n.delivery) == 0 && 0 < partner && partner < len(nodes)
		if isPaired && n.delivery > 0 {
			isPaired = nodes[partner].pickup == id && nodes[partner].load == -n.load
			orders = append(orders, runs.Order{
				ID: strconv.Itoa(id), Pickup: n.Stop, Dropoff: nodes[partner].Stop, Grams: n.load,
			})
		} else if isPaired {
			isPaired = nodes[partner].delivery == id
		}
		if !isPaired {
			return nil, fmt.Errorf("node %d is not half of a pickup and a delivery with one load", id)
		}
	}
	return orders, nil
}

// Solution writes an instance's plan as its authors do: a line for each vehicle, without the depot.
func Solution(p runs.Problem, plan runs.Plan) []byte {
	var text []byte
	for i, run := range plan.Runs {
		text = fmt.Appendf(text, "Route %d :", i+1)
		for _, call := range run.Calls {
			text = fmt.Appendf(text, " %d", p.StopOf(call).Place)
		}
		text = append(text, '\n')
	}
	return text
}
