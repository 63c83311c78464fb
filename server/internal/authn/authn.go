// Package authn finds out who a caller is, from this server's tokens, API keys, sessions, tracking
// links, device tokens and an identity provider's tokens. Only API keys and sessions need the database.
// What a caller may do is for package access.
package authn

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/city"
	"github.com/courierd/courierd/store"
)

const (
	// An API key has no expiry of its own, so a watch that was opened with one ends after this.
	keyWatchLasts = time.Hour
	// The open streams of one key or account share a query for this long.
	recheckShared = time.Second
)

// Authenticator checks credentials. It is safe for concurrent use.
type Authenticator struct {
	store    *store.Store
	cities   *city.Runtimes
	key      token.Key
	verifier *token.Verifier
	apiKeys  keyring
	sessions sessions
	// provider may be nil.
	provider *token.Provider
}

// New returns an authenticator. provider may be nil.
func New(db *store.Store, cities *city.Runtimes, key token.Key, provider *token.Provider) *Authenticator {
	return &Authenticator{
		store:    db,
		cities:   cities,
		key:      key,
		verifier: token.NewVerifier(key),
		apiKeys:  keyring{store: db},
		sessions: sessions{store: db},
		provider: provider,
	}
}

// Authenticate returns whose credentials these are, or refuses them. It answers from memory, so that
// it can come before any rate limit. The node that answers the call must then CheckRevocation,
// and once it has let the call in, Confirm.
func (a *Authenticator) Authenticate(ctx context.Context, credentials string) (access.Principal, error) {
	if key, isKey := token.ParseAPIKey(credentials); isKey {
		return a.checkAPIKey(ctx, key)
	}
	if token.IsSession(credentials) {
		named, err := a.key.VerifySession(credentials)
		if err != nil {
			return access.Principal{}, err
		}
		return a.sessions.holderOf(ctx, named, recheckShared)
	}
	if token.IsTracking(credentials) {
		return a.key.VerifyTracking(credentials)
	}
	return a.checkToken(ctx, credentials)
}

func (a *Authenticator) checkToken(ctx context.Context, signed string) (access.Principal, error) {
	if token.IsDevice(signed) {
		return a.key.VerifyDevice(signed)
	}
	if a.provider != nil && a.provider.Issued(signed) {
		return a.provider.Verify(ctx, signed)
	}
	return a.verifier.Verify(signed)
}

func (a *Authenticator) checkAPIKey(ctx context.Context, key token.APIKey) (access.Principal, error) {
	known, err := a.apiKeys.find(ctx, key)
	if err != nil {
		return access.Principal{}, err
	}
	stored := known.last()
	// A key that has ended is refused here, or whoever holds it could spend its merchant's rate.
	if err := a.checkKeyEnd(stored); err != nil {
		return access.Principal{}, err
	}
	return access.Principal{
		Role:       access.Merchant,
		Subject:    stored.MerchantID,
		City:       key.City,
		ExpireTime: time.Now().Add(keyWatchLasts),
		KeyID:      stored.ID,
	}, nil
}

// Confirm asks the database about an API key or a session, so that a revoked one fails on every node at once.
// It returns the caller with what it has learnt.
func (a *Authenticator) Confirm(ctx context.Context, who access.Principal) (access.Principal, error) {
	if who.SessionID != "" {
		return a.sessions.current(ctx, who, 0)
	}
	if who.KeyID == "" {
		return who, nil
	}
	stored, err := a.readKey(ctx, who, 0)
	if err != nil {
		return who, err
	}
	who.KeyEnding = !stored.ExpireTime.IsZero()
	return who, a.checkKeyEnd(stored)
}

// Recheck refuses credentials that have been revoked since a stream was opened with them.
func (a *Authenticator) Recheck(ctx context.Context, who access.Principal) error {
	if who.SessionID != "" {
		return a.sessions.recheck(ctx, who)
	}
	if who.KeyID == "" {
		return a.CheckRevocation(ctx, who)
	}
	stored, err := a.readKey(ctx, who, recheckShared)
	if err != nil {
		return err
	}
	return a.checkKeyEnd(stored)
}

func (a *Authenticator) readKey(ctx context.Context, who access.Principal, maxAge time.Duration) (store.APIKey, error) {
	// The database may have been restored from before the key was made.
	known := a.apiKeys.known(who.City, who.KeyID)
	if known == nil {
		return store.APIKey{}, errUnknownKey
	}
	read := func(ctx context.Context) (store.APIKey, error) { return a.store.Shard(who.City).APIKey(ctx, who.KeyID) }
	stored, err := known.noOlderThan(ctx, maxAge, read)
	if refusal.ReasonOf(err) == refusal.NotFound {
		return stored, errUnknownKey
	}
	return stored, err
}

func (a *Authenticator) checkKeyEnd(key store.APIKey) error {
	if key.ExpireTime.IsZero() || key.ExpireTime.After(a.store.Now()) {
		return nil
	}
	return refusal.New(refusal.TokenExpired,
		"the API key was revoked or replaced, and ended at %s", key.ExpireTime.Format(time.RFC3339))
}

// CheckRevocation refuses a courier's token that has been revoked. It asks memory alone, since positions
// must flow without the database. Who or what does not exist is left for the use case to say.
func (a *Authenticator) CheckRevocation(ctx context.Context, who access.Principal) error {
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
	known, found := live.Courier(courierID)
	if !found {
		return nil
	}
	if err := known.Revocations.Check(who.IssueTime); err != nil || who.Role != access.Device {
		return err
	}
	return known.Devices.CheckToken(who.IssueTime)
}
