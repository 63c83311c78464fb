// Package token signs and verifies the JWTs that carry a caller's role, and
// keeps the key that does so.
package token

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/courierd/courierd/internal/refusal"
)

// Role says what a token's holder may do.
type Role string

// The roles.
const (
	Admin      Role = "admin"
	Dispatcher Role = "dispatcher"
	Merchant   Role = "merchant"
	Customer   Role = "customer"
	Courier    Role = "courier"
	Payments   Role = "payments"
)

// Roles lists every role.
var Roles = []Role{Admin, Dispatcher, Merchant, Customer, Courier, Payments}

// DefaultTTL is how long a token lasts unless its maker says otherwise.
const DefaultTTL = 24 * time.Hour

const issuer = "courierd"

var (
	subjectPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.@+|-]{0,127}$`)
	cityPattern    = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,62}$`)
)

// Identity is what a token says of its holder.
type Identity struct {
	Role    Role
	Subject string
	// City is the only city in which the token is valid, or "" for all.
	City       string
	ExpireTime time.Time
	// IssueTime is zero if the token does not say. Sign takes zero for now.
	IssueTime time.Time
	// KeyID is set if the holder came with an API key, and KeyEnding if that has been rotated.
	KeyID     string
	KeyEnding bool
}

// Covers reports whether the token is valid in a city.
func (id Identity) Covers(city string) bool { return id.City == "" || id.City == city }

func (id Identity) validate() error {
	switch {
	case !slices.Contains(Roles, id.Role):
		return refusal.Invalid("role", "%.40q is not one of %v", id.Role, Roles)
	case id.Subject == "":
		return refusal.Invalid("subject", "a %s's token needs their ID as its subject", id.Role)
	case !subjectPattern.MatchString(id.Subject):
		return refusal.Invalid("subject", "must be up to 128 letters, digits and _.@+|- and start with a letter or digit")
	case id.City == "" && (id.Role == Dispatcher || id.Role == Courier):
		return refusal.Invalid("city", "a %s's token needs the city in which they work", id.Role)
	case id.City != "" && !cityPattern.MatchString(id.City):
		return refusal.Invalid("city", "%.70q is not a city's ID, which has lower-case letters, digits and hyphens", id.City)
	}
	return nil
}

type claims struct {
	jwt.RegisteredClaims
	Role Role   `json:"role"`
	City string `json:"city,omitempty"`
	// The library would drop the fraction, which tells a token made just after a revocation from one just before.
	IssuedSeconds float64 `json:"iat,omitempty"`
}

// Sign returns a token for id. Staff need no subject: their role stands in.
func (k Key) Sign(id Identity) (string, error) {
	if id.Role == Admin || id.Role == Dispatcher || id.Role == Payments {
		id.Subject = cmp.Or(id.Subject, string(id.Role))
	}
	if err := id.validate(); err != nil {
		return "", err
	}
	signed, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims{
		RegisteredClaims: jwt.RegisteredClaims{
			Issuer: issuer, Subject: id.Subject, ExpiresAt: jwt.NewNumericDate(id.ExpireTime),
		},
		Role: id.Role, City: id.City, IssuedSeconds: float64(cmp.Or(id.IssueTime, time.Now()).UnixMicro()) / 1e6,
	}).SignedString(k.secret)
	if err != nil {
		return "", fmt.Errorf("signing a token: %w", err)
	}
	return signed, nil
}

// ExpiryAfter returns when a token made now ends. A JWT counts whole seconds,
// and rounding up keeps a short token from being born expired.
func ExpiryAfter(ttl time.Duration) time.Time {
	return time.Now().Add(ttl).Add(time.Second - 1).Truncate(time.Second)
}

var parser = jwt.NewParser(
	jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
	jwt.WithIssuer(issuer),
	jwt.WithExpirationRequired(),
)

// Verify returns what a token says, or refuses it.
func (k Key) Verify(signed string) (Identity, error) {
	var said claims
	_, err := parser.ParseWithClaims(signed, &said, func(*jwt.Token) (any, error) { return k.secret, nil })
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return Identity{}, Expired(said.ExpiresAt.Time)
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return Identity{}, refusal.New(refusal.TokenInvalid,
			"the token was not signed with this server's key; make it with the server's --data folder or --key-file")
	case err != nil:
		return Identity{}, refusal.New(refusal.TokenInvalid, "the token is not valid: %v", err)
	}
	id := Identity{Role: said.Role, Subject: said.Subject, City: said.City, ExpireTime: said.ExpiresAt.Time, IssueTime: issueTime(said.IssuedSeconds)}
	if err := id.validate(); err != nil {
		return Identity{}, refusal.New(refusal.TokenInvalid, "the token is not valid: %v", err)
	}
	return id, nil
}

func issueTime(seconds float64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6)))
}

// Expired is the refusal of a token that ended at the given time.
func Expired(at time.Time) error {
	return refusal.New(refusal.TokenExpired, "the token expired at %s", at.UTC().Format(time.RFC3339))
}
