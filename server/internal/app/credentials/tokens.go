// Package credentials holds the use cases that give out and take back tokens and API keys.
// Package authn checks them.
package credentials

import (
	"context"
	"time"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/app"
)

const (
	maxTokenDays    = 366
	courierLinkDays = 30
)

// Service carries them out.
type Service struct{ *app.Env }

// Token is one that has been signed.
type Token struct {
	Text       string
	ExpireTime time.Time
}

// NewToken signs a token for a role, a subject and a city. lifetime is nil for the usual.
func (s Service) NewToken(who, holder access.Principal, lifetime *time.Duration) (Token, error) {
	// An empty city is wider than any one, and only a caller for all cities may give it.
	if err := access.Require(who, access.IssueTokens, access.Resource{City: holder.City}); err != nil {
		return Token{}, err
	}
	if holder.Role.MayEver(access.IssueTokens) {
		return Token{}, refusal.Invalid("role", `an admin's token comes only from "courierd token"`)
	}
	return s.sign(holder, lifetime, token.DefaultTTL)
}

// NewCourierToken signs one for a courier who is registered. It works even just after a revocation.
func (s Service) NewCourierToken(
	ctx context.Context, who access.Principal, cityID, courierID string, lifetime *time.Duration,
) (Token, error) {
	shard, err := s.Shard(who, access.ManageCouriers, cityID)
	if err != nil {
		return Token{}, err
	}
	c, err := shard.Courier(ctx, courierID)
	if err != nil {
		return Token{}, err
	}
	holder := access.Principal{
		Role:      access.Courier,
		Subject:   c.ID,
		City:      c.City,
		IssueTime: c.Revocations.NextTime(time.Now()),
	}
	return s.sign(holder, lifetime, courierLinkDays*24*time.Hour)
}

func (s Service) sign(holder access.Principal, lifetime *time.Duration, usual time.Duration) (Token, error) {
	ttl, err := app.Lifetime(lifetime, usual, maxTokenDays)
	if err != nil {
		return Token{}, err
	}
	holder.ExpireTime = token.ExpiryAfter(ttl)
	signed, err := s.Key.Sign(holder)
	return Token{Text: signed, ExpireTime: holder.ExpireTime}, err
}
