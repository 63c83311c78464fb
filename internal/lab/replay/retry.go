package replay

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/courierd/courierd/client"
)

const (
	// How long to keep calling a server that has never answered, and one that has.
	firstContactPatience = 5 * time.Second
	outagePatience       = 2 * time.Minute
	callTimeout          = 20 * time.Second
	retryEvery           = 250 * time.Millisecond
)

// call repeats a request while the server cannot answer it, for as long as
// patience lasts. Every request that a replay makes is safe to repeat.
func call[Request, Response any](
	ctx context.Context, patience time.Duration,
	method func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (Response, error) {
	giveUp := time.Now().Add(patience)
	for {
		attempt, cancel := context.WithTimeout(ctx, callTimeout)
		response, err := method(attempt, request)
		cancel()
		if !worthRepeating(err) {
			return response, err
		}
		if time.Now().After(giveUp) {
			cause := status.Convert(err).Message()
			return response, fmt.Errorf("the server has not answered for %v: %s", patience, cause)
		}
		if err := sleep(ctx, max(retryEvery, client.RetryAfter(err))); err != nil {
			return response, err
		}
	}
}

func worthRepeating(err error) bool {
	switch status.Code(err) {
	case codes.Unavailable, codes.DeadlineExceeded, codes.Internal, codes.Canceled:
		return true
	default:
		return client.RetryAfter(err) > 0
	}
}

// unlessExists accepts what a repeated request, or an earlier run, has made.
func unlessExists(err error) error {
	if status.Code(err) == codes.AlreadyExists {
		return nil
	}
	return err
}

// failed says what went wrong in the server's own words.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s", doing, status.Convert(err).Message())
}
