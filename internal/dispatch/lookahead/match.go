package lookahead

import "slices"

type edge struct {
	column int
	cost   float64
}

// matching gives each row a column of its own, or none.
type matching struct {
	// columnOf is -1 for a row that is left out.
	columnOf []int
	// price is the most that a row would pay for a new column.
	price   []float64
	scanned int
}

// match minimises the total cost, where leaving a row out has a cost too. It adds one
// row at a time along the shortest augmenting path, as Jonker and Volgenant do. Once it
// has scanned scanLimit edges, each further row just takes its best free column.
func match(edges [][]edge, leftOut []float64, columns, scanLimit int) matching {
	m := matcher{
		edges:   slices.Clone(edges),
		columns: make([]column, columns+len(edges)),
		taken:   make([]edge, len(edges)),
	}
	for i := range m.columns {
		m.columns[i].row = -1
	}
	// Being left out is a column that no other row can have.
	for row := range edges {
		m.edges[row] = append(m.edges[row], edge{columns + row, leftOut[row]})
	}
	for row := range edges {
		m.add(row, m.scanned < scanLimit)
	}
	result := matching{columnOf: make([]int, len(edges)), price: make([]float64, len(edges)), scanned: m.scanned}
	for row, taken := range m.taken {
		result.columnOf[row] = taken.column
		result.price[row] = taken.cost - m.columns[taken.column].potential
		if taken.column >= columns {
			result.columnOf[row] = -1
		}
	}
	return result
}

type matcher struct {
	edges   [][]edge
	columns []column
	// taken is each row's edge.
	taken   []edge
	queue   []int
	settled []int
	scanned int
}

type column struct {
	row       int
	potential float64
	// search is 1 more than the row whose search set the fields below, or 0 if none has.
	search   int
	done     bool
	distance float64
	viaRow   int
	viaCost  float64
}

// add gives a row a column, and moves other rows along the cheapest path that frees one.
func (m *matcher) add(start int, mayDisplace bool) {
	m.queue, m.settled = m.queue[:0], m.settled[:0]
	// No path longer than that to a free column can matter.
	bound := m.relax(start, start, 0, never)
	var end int
	for {
		end = m.takeNearest()
		c := &m.columns[end]
		if c.row < 0 {
			break
		}
		if mayDisplace {
			c.done = true
			m.settled = append(m.settled, end)
			bound = m.relax(start, c.row, c.distance-(m.taken[c.row].cost-c.potential), bound)
		}
	}
	for _, settled := range m.settled {
		m.columns[settled].potential += m.columns[settled].distance - m.columns[end].distance
	}
	for {
		c := &m.columns[end]
		freed := m.taken[c.viaRow].column
		c.row = c.viaRow
		m.taken[c.viaRow] = edge{end, c.viaCost}
		if c.viaRow == start {
			return
		}
		end = freed
	}
}

// relax shortens the paths through a row, and returns the shortest known to a free column.
func (m *matcher) relax(start, row int, offset, bound float64) float64 {
	m.scanned += len(m.edges[row])
	for _, e := range m.edges[row] {
		c := &m.columns[e.column]
		if c.search != start+1 {
			c.search, c.done, c.distance = start+1, false, never
		}
		if distance := offset + e.cost - c.potential; !c.done && distance < min(c.distance, bound) {
			if c.distance == never {
				m.queue = append(m.queue, e.column)
			}
			c.distance, c.viaRow, c.viaCost = distance, row, e.cost
			if c.row < 0 {
				bound = distance
			}
		}
	}
	return bound
}

// takeNearest scans, since the bound keeps the queue too short for a heap to pay.
func (m *matcher) takeNearest() int {
	nearest := 0
	for i, waiting := range m.queue {
		if m.columns[waiting].distance < m.columns[m.queue[nearest]].distance {
			nearest = i
		}
	}
	taken := m.queue[nearest]
	m.queue[nearest], m.queue = m.queue[len(m.queue)-1], m.queue[:len(m.queue)-1]
	return taken
}
