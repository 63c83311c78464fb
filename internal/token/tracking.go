package token

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/courierd/courierd/internal/refusal"
)

// Tracker is the role of whoever holds a tracking link. Its subject is the order's ID. It is
// not among Roles, so no other kind of token can claim it.
const Tracker Role = "tracker"

const (
	trackingPrefix = "t_"
	trackingSeal   = "tracking"
)

// SignTracking returns a token that is good for following one order. It is packed, to fit a text message.
func (k Key) SignTracking(city, orderID string, expiry time.Time) (string, error) {
	id, err := uuid.Parse(orderID)
	packed := append(binary.AppendVarint(id[:], expiry.Unix()), city...)
	return trackingPrefix + k.Seal(trackingSeal, packed), err
}

// IsTracking reports whether a token is meant as one of SignTracking's.
func IsTracking(signed string) bool { return strings.HasPrefix(signed, trackingPrefix) }

// VerifyTracking returns what such a token says, or refuses it.
func (k Key) VerifyTracking(signed string) (Identity, error) {
	packed, genuine := k.Unseal(trackingSeal, strings.TrimPrefix(signed, trackingPrefix))
	if !genuine {
		return Identity{}, refusal.New(refusal.TokenInvalid, "this is not a tracking link from this server, whole and unchanged")
	}
	id, rest := uuid.UUID(packed), packed[len(uuid.Nil):]
	seconds, length := binary.Varint(rest)
	expiry := time.Unix(seconds, 0)
	if !time.Now().Before(expiry) {
		return Identity{}, Expired(expiry)
	}
	return Identity{Role: Tracker, Subject: id.String(), City: string(rest[length:]), ExpireTime: expiry}, nil
}
