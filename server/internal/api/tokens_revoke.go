package api

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/city"
	"github.com/courierd/courierd/internal/courier"
	"github.com/courierd/courierd/internal/refusal"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

func (s courierService) RevokeCourierTokens(ctx context.Context, request *pb.RevokeCourierTokensRequest) (*pb.RevokeCourierTokensResponse, error) {
	key, err := idempotencyKey(ctx, "")
	if err != nil {
		return nil, err
	}
	who := callerOf(ctx)
	revocation := courier.Revocation{ActorID: who.Subject, Reason: request.GetReason()}
	if key != "" {
		// A key need not be text.
		revocation.Request = fmt.Sprintf("%.16x", sha256.Sum256([]byte(who.name()+"/"+key)))
	}
	shown, err := s.showCourier(ctx, request.GetCity(), func(city city.City) (courier.Courier, error) {
		return s.Store.Shard(city.ID).UpdateCourier(ctx, request.GetId(), func(record *courier.Courier) error {
			// Tokens are dated by the system's clock, and not the store's.
			revocation.Time = time.Now()
			record.Revocations = record.Revocations.With(revocation)
			return nil
		})
	})
	return &pb.RevokeCourierTokensResponse{Courier: shown}, err
}

func revocationProto(r courier.Revocation) *pb.TokenRevocation {
	return &pb.TokenRevocation{Time: timeProto(r.Time), ActorId: r.ActorID, Reason: r.Reason}
}

// checkRevocation asks memory alone, since positions must flow without the database. Who or
// what does not exist is left for the handler to say.
func (a *API) checkRevocation(ctx context.Context, id access.Principal) error {
	city, err := a.Fleet.City(ctx, id.City)
	if refusal.ReasonOf(err) == refusal.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	if known, found := city.Courier(id.Subject); found {
		return known.Revocations.Check(id.IssueTime)
	}
	return nil
}
