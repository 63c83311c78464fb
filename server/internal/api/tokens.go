package api

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const (
	maxTTL         = 366 * 24 * time.Hour
	courierLinkTTL = 30 * 24 * time.Hour
)

type tokenService struct {
	pb.UnsafeTokenServiceServer
	*API
}

func (s tokenService) CreateToken(ctx context.Context, request *pb.CreateTokenRequest) (*pb.CreateTokenResponse, error) {
	// An empty city is wider than any one, so it must be checked too.
	if err := callerOf(ctx).checkCity(request.GetCity()); err != nil {
		return nil, err
	}
	role := access.Role(strings.ToLower(enumName[string](request.GetRole())))
	if role == access.Admin {
		return nil, refusal.Invalid("role", `an admin's token comes only from "courierd token"`)
	}
	return s.issue(access.Principal{Role: role, Subject: request.GetSubject(), City: request.GetCity()}, request.GetTtl(), token.DefaultTTL)
}

func (s courierService) CreateCourierLink(ctx context.Context, request *pb.CreateCourierLinkRequest) (*pb.CreateCourierLinkResponse, error) {
	c, err := s.Store.Shard(request.GetCity()).Courier(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	issued, err := s.issue(access.Principal{Role: access.Courier, Subject: c.ID, City: c.City, IssueTime: c.Revocations.NextTime(time.Now())}, request.GetTtl(), courierLinkTTL)
	return &pb.CreateCourierLinkResponse{Path: "/courier/#token=" + issued.GetToken(), Token: issued.GetToken(), ExpireTime: issued.GetExpireTime()}, err
}

func (a *API) issue(id access.Principal, asked *durationpb.Duration, ttl time.Duration) (*pb.CreateTokenResponse, error) {
	if asked != nil {
		if ttl = asked.AsDuration(); ttl <= 0 || ttl > maxTTL {
			return nil, refusal.Invalid("ttl", "must be more than zero and at most 366 days")
		}
	}
	id.ExpireTime = token.ExpiryAfter(ttl)
	signed, err := a.Key.Sign(id)
	return &pb.CreateTokenResponse{Token: signed, ExpireTime: timeProto(id.ExpireTime)}, err
}
