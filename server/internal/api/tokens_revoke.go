package api

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

func (s courierService) RevokeCourierTokens(ctx context.Context, request *pb.RevokeCourierTokensRequest) (*pb.RevokeCourierTokensResponse, error) {
	shown, err := s.showCourier(ctx, request.GetCity(), func(city store.City) (courier.Courier, error) {
		return s.Store.UpdateCourier(ctx, city.ID, request.GetId(), func(record *courier.Courier) error {
			record.TokensRevokeTime = nowAfter(record.TokensRevokeTime)
			return nil
		})
	})
	if err == nil {
		s.Log.InfoContext(ctx, "revoked a courier's tokens", "city", request.GetCity(), "courier", request.GetId(), "by", callerOf(ctx).Subject)
	}
	return &pb.RevokeCourierTokensResponse{Courier: shown}, err
}

// nowAfter returns the time by the clock that dates tokens. If a node with a faster clock has
// dated the last revocation, it returns the next microsecond.
func nowAfter(revoked time.Time) time.Time {
	if now := time.Now().UTC().Truncate(time.Microsecond); now.After(revoked) {
		return now
	}
	return revoked.Add(time.Microsecond)
}

// checkRevocation asks memory alone, since positions must flow without the database. Who or
// what does not exist is left for the handler to say.
func (a *API) checkRevocation(ctx context.Context, id token.Identity) error {
	city, err := a.Fleet.City(ctx, id.City)
	if refusal.ReasonOf(err) == refusal.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	if known, found := city.Courier(id.Subject); found {
		return known.CheckToken(id.IssueTime)
	}
	return nil
}
