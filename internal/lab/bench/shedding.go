//go:build unix

package bench

import (
	"context"

	"google.golang.org/grpc"

	"github.com/courierd/courierd/client"
	"github.com/courierd/courierd/internal/refusal"
)

// A few callers stand for thousands, and a closed loop goes as fast as the machine. Their calls
// are still counted, but against a rate that none can reach.
const unreachableRate = "10000000"

type noRetryKey struct{}

// withoutRetry returns a context whose calls are not repeated when the server sheds them.
func withoutRetry(ctx context.Context) context.Context {
	return context.WithValue(ctx, noRetryKey{}, true)
}

func wasShed(err error) bool {
	return client.Reason(err) == string(refusal.Overloaded) && client.RetryAfter(err) > 0
}

// retryIfShed follows the server's hints, so that a stall of the machine shows in the latencies and fails no run.
func retryIfShed(ctx context.Context, call func() error) error {
	err := call()
	for ; wasShed(err) && ctx.Value(noRetryKey{}) == nil; err = call() {
		sleep(ctx, client.RetryAfter(err))
	}
	return err
}

func retryShedCalls(
	ctx context.Context,
	method string,
	request,
	answer any,
	conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker,
	options ...grpc.CallOption,
) error {
	return retryIfShed(ctx, func() error { return invoke(ctx, method, request, answer, conn, options...) })
}
