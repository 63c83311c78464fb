package api

import (
	"context"
	"strings"
	"time"

	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
)

const maxTTL = 366 * 24 * time.Hour

type tokenService struct {
	pb.UnsafeTokenServiceServer
	*API
}

func (s tokenService) CreateToken(ctx context.Context, request *pb.CreateTokenRequest) (*pb.CreateTokenResponse, error) {
	// An empty city is wider than any one, so it must be checked too.
	if err := callerOf(ctx).checkCity(request.GetCity()); err != nil {
		return nil, err
	}
	role := token.Role(strings.ToLower(enumName[string](request.GetRole())))
	if role == token.Admin {
		return nil, refusal.Invalid("role", `an admin's token comes only from "courierd token"`)
	}
	ttl := token.DefaultTTL
	if request.GetTtl() != nil {
		if ttl = request.GetTtl().AsDuration(); ttl <= 0 || ttl > maxTTL {
			return nil, refusal.Invalid("ttl", "must be more than zero and at most 366 days")
		}
	}
	id := token.Identity{Role: role, Subject: request.GetSubject(), City: request.GetCity(), ExpireTime: token.ExpiryAfter(ttl)}
	signed, err := s.Key.Sign(id)
	return &pb.CreateTokenResponse{Token: signed, ExpireTime: timeProto(id.ExpireTime)}, err
}
