//nolint:revive // The methods' names are generated.
package api

import (
	"context"

	"github.com/courierd/courierd/internal/lists"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/server/internal/app/credentials"
	"github.com/courierd/courierd/store"
)

type apiKeyService struct {
	pb.UnsafeApiKeyServiceServer
	*API
}

func (s apiKeyService) CreateApiKey(
	ctx context.Context, request *pb.CreateApiKeyRequest,
) (*pb.CreateApiKeyResponse, error) {
	merchantID, name := request.GetMerchantId(), request.GetDisplayName()
	key, err := s.credentials().CreateKey(ctx, callerOf(ctx), request.GetCity(), merchantID, name)
	return &pb.CreateApiKeyResponse{ApiKey: newKeyProto(key)}, err
}

func (s apiKeyService) ListApiKeys(
	ctx context.Context, request *pb.ListApiKeysRequest,
) (*pb.ListApiKeysResponse, error) {
	fetch := func(page store.Page) ([]store.APIKey, error) {
		return s.credentials().Keys(ctx, callerOf(ctx), request.GetCity(), request.GetMerchantId(), page)
	}
	keys, next, err := listPage(request, fetch, func(k store.APIKey) string { return k.ID })
	return &pb.ListApiKeysResponse{ApiKeys: lists.Map(keys, apiKeyProto), NextPageToken: next}, err
}

func (s apiKeyService) RotateApiKey(
	ctx context.Context, request *pb.RotateApiKeyRequest,
) (*pb.RotateApiKeyResponse, error) {
	repeatable, err := idempotencyKey(ctx, "")
	if err != nil {
		return nil, err
	}
	overlap := optionalDuration(request.GetOverlap())
	key, err := s.credentials().RotateKey(ctx, callerOf(ctx), request.GetCity(), request.GetId(), overlap, repeatable)
	return &pb.RotateApiKeyResponse{ApiKey: newKeyProto(key)}, err
}

func (s apiKeyService) RevokeApiKey(
	ctx context.Context, request *pb.RevokeApiKeyRequest,
) (*pb.RevokeApiKeyResponse, error) {
	key, err := s.credentials().RevokeKey(ctx, callerOf(ctx), request.GetCity(), request.GetId())
	return &pb.RevokeApiKeyResponse{ApiKey: apiKeyProto(key)}, err
}

func apiKeyProto(k store.APIKey) *pb.ApiKey {
	return &pb.ApiKey{
		Id:          k.ID,
		MerchantId:  k.MerchantID,
		DisplayName: k.Name,
		CreateTime:  timeProto(k.CreateTime),
		ExpireTime:  timeProto(k.ExpireTime),
	}
}

func newKeyProto(k credentials.NewKey) *pb.ApiKey {
	shown := apiKeyProto(k.APIKey)
	shown.Key = k.Text
	return shown
}
