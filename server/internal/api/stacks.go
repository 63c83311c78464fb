package api

// A goroutine's stack starts small, doubles when it must, and seldom shrinks. That costs a short
// call time, and a long one memory.

// onSpareStack runs deep work on a goroutine of its own, and waits for it. A stream that lasts a whole
// shift then keeps a stack of half the size. BenchmarkSpareStack shows it.
func onSpareStack(work func() error) error {
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer recoverInto(&err)
		err = work()
	}()
	return <-done
}

// growStack takes the stack to the 16 KiB that most calls need, in one step and while there is
// little on it to move. BenchmarkGrowStack shows what that saves.
//
//go:noinline
func growStack() {
	var room [8 << 10]byte
	keep(room[:])
}

//go:noinline
func keep([]byte) {}
