package api

import (
	"cmp"
	"context"
	"crypto/subtle"
	"fmt"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/lists"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	pb "github.com/courierd/courierd/proto/courierd/v1"
	"github.com/courierd/courierd/store"
)

// A watch that was opened with a key ends after this, in case the key has been revoked.
const keyCheckLasts = time.Hour

type apiKeyService struct {
	pb.UnsafeApiKeyServiceServer
	*API
}

// verifyAPIKey asks the database every time, so that a revoked key fails on every node at once.
func (a *API) verifyAPIKey(ctx context.Context, key token.APIKey) (access.Principal, error) {
	stored, err := a.Store.Shard(key.City).APIKey(ctx, key.ID)
	switch left := stored.ExpireTime.Sub(a.Store.Now()); {
	case err != nil && refusal.ReasonOf(err) == "":
		return access.Principal{}, err
	case subtle.ConstantTimeCompare([]byte(stored.Hash), []byte(key.Hash())) != 1:
		return access.Principal{}, refusal.New(refusal.TokenInvalid, "the API key is not one of this server's, whole and unchanged")
	case !stored.ExpireTime.IsZero() && left <= 0:
		return access.Principal{}, refusal.New(refusal.TokenExpired, "the API key was revoked or replaced, and ended at %s", stored.ExpireTime.Format(time.RFC3339))
	}
	return access.Principal{
		Role: access.Merchant, Subject: stored.MerchantID, City: key.City, ExpireTime: time.Now().Add(keyCheckLasts),
		KeyID: stored.ID, KeyEnding: !stored.ExpireTime.IsZero(),
	}, nil
}

func (s apiKeyService) CreateApiKey(ctx context.Context, request *pb.CreateApiKeyRequest) (*pb.CreateApiKeyResponse, error) { //nolint:revive // The name is generated.
	if err := s.requireCity(ctx, request.GetCity()); err != nil {
		return nil, err
	}
	key := token.NewAPIKey(request.GetCity())
	stored, err := s.Store.Shard(key.City).CreateAPIKey(ctx, store.APIKey{
		ID: key.ID, MerchantID: request.GetMerchantId(), Name: request.GetDisplayName(), Hash: key.Hash(),
	})
	return &pb.CreateApiKeyResponse{ApiKey: apiKeyProto(stored, key.Text())}, err
}

func (s apiKeyService) ListApiKeys(ctx context.Context, request *pb.ListApiKeysRequest) (*pb.ListApiKeysResponse, error) { //nolint:revive // The name is generated.
	merchantID, err := callerOf(ctx).own(access.Merchant, request.GetMerchantId())
	if err := cmp.Or(err, s.requireCity(ctx, request.GetCity())); err != nil {
		return nil, err
	}
	keys, next, err := listPage(request, func(page store.Page) ([]store.APIKey, error) {
		return s.Store.Shard(request.GetCity()).APIKeys(ctx, merchantID, page)
	}, func(k store.APIKey) string { return k.ID })
	return &pb.ListApiKeysResponse{ApiKeys: lists.Map(keys, func(k store.APIKey) *pb.ApiKey { return apiKeyProto(k, "") }), NextPageToken: next}, err
}

func (s apiKeyService) RotateApiKey(ctx context.Context, request *pb.RotateApiKeyRequest) (*pb.RotateApiKeyResponse, error) { //nolint:revive // The name is generated.
	overlap, overlapErr := parseOverlap(request.GetOverlap())
	repeatable, keyErr := idempotencyKey(ctx, "")
	old, err := s.visibleKey(ctx, request)
	if err := cmp.Or(overlapErr, keyErr, err); err != nil {
		return nil, err
	}
	// Otherwise a short token, or a key on its way out, could be turned into a key for good.
	who := callerOf(ctx)
	if !who.isStaff() && who.KeyID != old.ID {
		return nil, refusal.New(refusal.PermissionDenied, "a merchant rotates a key by calling with that key; otherwise ask the operator")
	}
	key := token.NewAPIKey(request.GetCity())
	if repeatable != "" {
		key = s.Key.DeriveAPIKey(request.GetCity(), fmt.Sprintf("%s %s %s", who.Role, old.Hash, repeatable))
	}
	successor := store.APIKey{ID: key.ID, MerchantID: old.MerchantID, Name: old.Name, Hash: key.Hash()}
	successor, err = s.Store.Shard(key.City).RotateAPIKey(ctx, store.Rotation{OldID: old.ID, Overlap: overlap, Successor: successor, OnlyOnce: !who.isStaff()})
	return &pb.RotateApiKeyResponse{ApiKey: apiKeyProto(successor, key.Text())}, err
}

func (s apiKeyService) RevokeApiKey(ctx context.Context, request *pb.RevokeApiKeyRequest) (*pb.RevokeApiKeyResponse, error) { //nolint:revive // The name is generated.
	key, err := s.visibleKey(ctx, request)
	if err != nil {
		return nil, err
	}
	// A key is often rotated because it has leaked.
	if who := callerOf(ctx); who.KeyEnding && who.KeyID != key.ID {
		return nil, refusal.New(refusal.PermissionDenied, "a key that has been rotated may revoke only itself")
	}
	if err := s.Store.Shard(request.GetCity()).RevokeAPIKey(ctx, key.ID); err != nil {
		return nil, err
	}
	key, err = s.Store.Shard(request.GetCity()).APIKey(ctx, key.ID)
	return &pb.RevokeApiKeyResponse{ApiKey: apiKeyProto(key, "")}, err
}

func (s apiKeyService) visibleKey(ctx context.Context, request actRequest) (store.APIKey, error) {
	key, err := s.Store.Shard(request.GetCity()).APIKey(ctx, request.GetId())
	if err == nil && callerOf(ctx).checkSelf(key.MerchantID) != nil {
		return store.APIKey{}, store.APIKeyNotFound(key.ID)
	}
	return key, err
}

func apiKeyProto(k store.APIKey, text string) *pb.ApiKey {
	return &pb.ApiKey{
		Id: k.ID, MerchantId: k.MerchantID, DisplayName: k.Name, Key: text, CreateTime: timeProto(k.CreateTime), ExpireTime: timeProto(k.ExpireTime),
	}
}
