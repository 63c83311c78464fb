package token

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
)

const (
	jwksTimeout      = 3 * time.Second
	jwksRefreshEvery = 5 * time.Minute
	// A token with an unknown key fetches the set again, this often at most.
	jwksUnknownEvery = 5 * time.Second
	// The provider's clock is not this server's.
	providerSkew = 30 * time.Second
)

var providerAlgorithms = []string{
	"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA",
}

// ProviderConfig describes an identity provider.
type ProviderConfig struct {
	JWKSURL, Issuer, Audience string
	// ClaimPrefix begins the names of the role and city claims.
	ClaimPrefix string
}

// Provider verifies an identity provider's tokens. While its keys cannot be fetched,
// those fetched before stay good.
type Provider struct {
	config ProviderConfig
	keys   keyfunc.Keyfunc
	parser *jwt.Parser
}

// NewProvider keeps the keys fresh until ctx ends.
func NewProvider(ctx context.Context, config ProviderConfig, log *slog.Logger) (*Provider, error) {
	if config.Issuer == "" || config.Issuer == issuer || config.Audience == "" {
		return nil, fmt.Errorf("--jwks-url needs a --jwt-audience, and a --jwt-issuer other than %q", issuer)
	}
	warn := func(_ context.Context, err error) {
		log.Warn("fetching the identity provider's keys failed", "error", err)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{config.JWKSURL}, keyfunc.Override{
		Client:                  &http.Client{Transport: transport},
		HTTPTimeout:             jwksTimeout,
		RefreshInterval:         jwksRefreshEvery,
		RefreshUnknownKID:       rate.NewLimiter(rate.Every(jwksUnknownEvery), 1),
		RateLimitWaitMax:        jwksTimeout,
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) { return warn },
	})
	if err != nil {
		return nil, fmt.Errorf("--jwks-url: %w", err)
	}
	parser := jwt.NewParser(
		jwt.WithValidMethods(providerAlgorithms),
		jwt.WithIssuer(config.Issuer),
		jwt.WithAudience(config.Audience),
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(providerSkew),
	)
	return &Provider{config: config, keys: keys, parser: parser}, nil
}

// Issued reports whether a token claims to be anyone's but this server's.
func (p *Provider) Issued(signed string) bool {
	var said jwt.RegisteredClaims
	_, _, err := p.parser.ParseUnverified(signed, &said)
	return err == nil && said.Issuer != issuer
}

// Verify returns who a token is for, or refuses it.
func (p *Provider) Verify(ctx context.Context, signed string) (access.Principal, error) {
	said := jwt.MapClaims{}
	_, err := p.parser.ParseWithClaims(signed, said, p.keys.KeyfuncCtx(ctx))
	expiry, _ := said.GetExpirationTime()
	switch {
	case errors.Is(err, jwt.ErrTokenUnverifiable):
		return access.Principal{}, refusal.New(refusal.TokenInvalid,
			"the token's key is not among those that could be fetched from the identity provider")
	case errors.Is(err, jwt.ErrTokenExpired), err == nil && !time.Now().Before(expiry.Time):
		return access.Principal{}, Expired(expiry.Time)
	case err != nil:
		return access.Principal{}, invalidFromProvider(err)
	}
	return p.principalOf(said, expiry.Time)
}

func (p *Provider) principalOf(said jwt.MapClaims, expiry time.Time) (access.Principal, error) {
	prefix := p.config.ClaimPrefix
	role, _ := said[prefix+"role"].(string)
	subject, _ := said["sub"].(string)
	issued, _ := said["iat"].(float64)
	cityID, _ := said[prefix+"city"].(string)
	// A city that is given as a list or a number must not be read as none, which is all.
	if _, given := said[prefix+"city"]; given && cityID == "" {
		return access.Principal{}, refusal.New(refusal.TokenInvalid,
			"the token's %scity claim must be one city's ID, or be left out", prefix)
	}
	who := access.Principal{
		Role:       access.Role(role),
		Subject:    subject,
		City:       cityID,
		ExpireTime: expiry,
		IssueTime:  issueTime(issued),
	}
	if err := validate(who); err != nil {
		return access.Principal{}, invalidFromProvider(err)
	}
	return who, nil
}

func invalidFromProvider(why error) error {
	return refusal.New(refusal.TokenInvalid, "the identity provider's token is not valid: %v", why)
}
