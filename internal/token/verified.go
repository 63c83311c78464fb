package token

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/courierd/courierd/internal/access"
)

// Enough for the callers who repeat themselves often.
const tokensRemembered = 4096

// Verifier is Key.Verify with a memory, since reading a token costs as much as a small call.
type Verifier struct {
	key   Key
	known *lru.Cache[string, access.Principal]
}

// NewVerifier returns a verifier of the key's tokens.
func NewVerifier(key Key) *Verifier {
	known, _ := lru.New[string, access.Principal](tokensRemembered) // It refuses only a size below 1.
	return &Verifier{key: key, known: known}
}

// Verify returns what a token says, or refuses it.
func (v *Verifier) Verify(signed string) (access.Principal, error) {
	if id, known := v.known.Get(signed); known && time.Now().Before(id.ExpireTime) {
		return id, nil
	}
	id, err := v.key.Verify(signed)
	if err == nil {
		v.known.Add(signed, id)
	}
	return id, err
}
