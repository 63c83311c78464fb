package api

import (
	"context"
	"slices"

	"google.golang.org/grpc"
)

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

// growingServer has each unary call grow its stack before gRPC reads the request, which would grow it too.
type growingServer struct{ *grpc.Server }

func (s growingServer) RegisterService(described *grpc.ServiceDesc, service any) {
	growing := *described
	growing.Methods = slices.Clone(described.Methods)
	for i, method := range described.Methods {
		growing.Methods[i].Handler = func(
			service any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor,
		) (any, error) {
			growStack()
			return method.Handler(service, ctx, decode, intercept)
		}
	}
	s.Server.RegisterService(&growing, service)
}

// growStack takes the stack to the 16 KiB that most calls need, in one step and while there is
// little on it to move. BenchmarkGrowStack shows what that saves.
func growStack() { needStack[[8 << 10]byte](false) }

// growStackForWork takes it to the 32 KiB that a courier's command or state needs.
func growStackForWork() { needStack[[20 << 10]byte](false) }

// needStack has Room in its frame. It is never told to use it, which would cost the time to clear it.
//
//go:noinline
func needStack[Room any](use bool) {
	if use {
		var room Room
		keep(&room)
	}
}

//go:noinline
func keep[Room any](*Room) {}
