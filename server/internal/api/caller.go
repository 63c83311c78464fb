package api

import (
	"context"
	"errors"
	"slices"
	"strings"

	"google.golang.org/grpc/metadata"
	grpcpeer "google.golang.org/grpc/peer"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
	"github.com/courierd/courierd/internal/token"
	"github.com/courierd/courierd/server/internal/app/work"
)

type callerKey struct{}

const providerUnavailable refusal.Reason = "IDENTITY_PROVIDER_UNAVAILABLE"

// providerDown is UNAVAILABLE, since an app that is told its token is bad signs its user out.
var providerDown = Status(&refusal.Error{Reason: providerUnavailable, Message: token.ErrProviderDown.Error()})

// callerOf returns the zero Principal in a call that needs no token.
func callerOf(ctx context.Context) access.Principal {
	who, _ := ctx.Value(callerKey{}).(access.Principal)
	return who
}

// identify returns the caller, if they may call the method. It notes whether their token's city is elsewhere.
func (a *API) identify(ctx context.Context, c *call) (access.Principal, error) {
	if c.needsNoToken() {
		return access.Principal{}, nil
	}
	scheme, presented, _ := strings.Cut(firstHeader(ctx, "authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || presented == "" {
		return access.Principal{}, refusal.New(refusal.TokenInvalid,
			`send a token in the header "Authorization: Bearer TOKEN"; "courierd token" makes one`)
	}
	who, err := a.Authenticator.Authenticate(ctx, strings.TrimSpace(presented))
	if errors.Is(err, token.ErrProviderDown) {
		return who, providerDown.Err()
	}
	if err != nil {
		return who, err
	}
	c.home = a.homeOf(ctx, *c, who.City)
	if c.home == nil {
		if err := a.Authenticator.CheckRevocation(ctx, who); err != nil {
			return who, err
		}
	}
	if from, known := grpcpeer.FromContext(ctx); known {
		a.Probation.Pass(from.Addr)
	}
	needed := methods[c.method].actions
	if !who.Role.MayEver(needed...) {
		return who, refusal.New(refusal.PermissionDenied,
			"%s is for the roles %v, and this token's is %s", c.method[1:], access.RolesThatMay(needed...), who.Role)
	}
	if !who.MayEver(needed...) {
		return who, access.ErrNeedsPerson
	}
	return who, nil
}

// confirm makes the checks that may ask the database, and so must come after the caller's limits.
func (a *API) confirm(ctx context.Context, c call, who access.Principal) (access.Principal, error) {
	if c.needsNoToken() || c.home != nil {
		return who, nil
	}
	who, err := a.Authenticator.Confirm(ctx, who)
	if err != nil {
		return who, err
	}
	return who, a.checkSuspension(ctx, c, who)
}

// checkSuspension refuses a suspended courier all but a few methods.
func (a *API) checkSuspension(ctx context.Context, c call, who access.Principal) error {
	if who.Own().CourierID == "" || slices.Contains(openToSuspended, c.method) {
		return nil
	}
	_, err := work.BeginReporting(ctx, a.Env, who)
	// Who or what does not exist is left for the use case to say.
	if refusal.ReasonOf(err) == refusal.NotFound {
		return nil
	}
	return err
}

// firstHeader returns "" if the call has no such header.
func firstHeader(ctx context.Context, name string) string {
	if values := metadata.ValueFromIncomingContext(ctx, name); len(values) > 0 {
		return values[0]
	}
	return ""
}
