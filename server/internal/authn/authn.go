// Package authn finds out who a caller is, from this server's tokens, API keys, tracking links and
// an identity provider's tokens. Only an API key needs the database. What they may do is for package access.
package authn

import (
	"context"
	"crypto/subtle"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/store"
)

// A watch that was opened with an API key ends after this, in case the key has been revoked.
const keyCheckLasts = time.Hour

// Authenticator checks credentials. It is safe for concurrent use.
type Authenticator struct {
	store    *store.Store
	cities   *city.Runtimes
	key      token.Key
	verifier *token.Verifier
	// provider may be nil.
	provider *token.Provider
}

// New returns an authenticator. provider may be nil.
func New(db *store.Store, cities *city.Runtimes, key token.Key, provider *token.Provider) *Authenticator {
	return &Authenticator{store: db, cities: cities, key: key, verifier: token.NewVerifier(key), provider: provider}
}

// Authenticate returns whose credentials these are, or refuses them.
func (a *Authenticator) Authenticate(ctx context.Context, credentials string) (access.Principal, error) {
	if key, isKey := token.ParseAPIKey(credentials); isKey {
		return a.checkAPIKey(ctx, key)
	}
	if token.IsTracking(credentials) {
		return a.key.VerifyTracking(credentials)
	}
	who, err := a.checkToken(ctx, credentials)
	if err != nil {
		return who, err
	}
	return who, a.checkRevocation(ctx, who)
}

func (a *Authenticator) checkToken(ctx context.Context, signed string) (access.Principal, error) {
	if a.provider != nil && a.provider.Issued(signed) {
		return a.provider.Verify(ctx, signed)
	}
	return a.verifier.Verify(signed)
}

// checkAPIKey asks the database every time, so that a revoked key fails on every node at once.
func (a *Authenticator) checkAPIKey(ctx context.Context, key token.APIKey) (access.Principal, error) {
	stored, err := a.store.Shard(key.City).APIKey(ctx, key.ID)
	if err != nil && refusal.ReasonOf(err) == "" {
		return access.Principal{}, err
	}
	if subtle.ConstantTimeCompare([]byte(stored.Hash), []byte(key.Hash())) != 1 {
		return access.Principal{}, refusal.New(refusal.TokenInvalid,
			"the API key is not one of this server's, whole and unchanged")
	}
	ending := !stored.ExpireTime.IsZero()
	if ending && !stored.ExpireTime.After(a.store.Now()) {
		return access.Principal{}, refusal.New(refusal.TokenExpired,
			"the API key was revoked or replaced, and ended at %s", stored.ExpireTime.Format(time.RFC3339))
	}
	return access.Principal{
		Role:       access.Merchant,
		Subject:    stored.MerchantID,
		City:       key.City,
		ExpireTime: time.Now().Add(keyCheckLasts),
		KeyID:      stored.ID,
		KeyEnding:  ending,
	}, nil
}

// checkRevocation refuses a courier's token that has been revoked. It asks memory alone, since positions
// must flow without the database. Who or what does not exist is left for the use case to say.
func (a *Authenticator) checkRevocation(ctx context.Context, who access.Principal) error {
	courierID := who.Own().CourierID
	if courierID == "" {
		return nil
	}
	live, err := a.cities.Couriers(ctx, who.City)
	if refusal.ReasonOf(err) == refusal.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	if known, found := live.Courier(courierID); found {
		return known.Revocations.Check(who.IssueTime)
	}
	return nil
}
