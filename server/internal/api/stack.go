package api

// A call's stack reaches about this size.
const usualStackBytes = 16 << 10

// growStack makes a new goroutine's stack large at once. Left to double as needed, it is
// copied three times when it is deep, a fifth of the cost of reading an order.
//
//go:noinline
func growStack() {
	// The frame is reserved either way, and this spares clearing it.
	if never() {
		var room [usualStackBytes]byte
		keep(room[:])
	}
}

//go:noinline
func never() bool { return false }

//go:noinline
func keep([]byte) {}
