package token

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/courierd/courierd/internal/access"
	"github.com/courierd/courierd/internal/refusal"
)

func newKey(t *testing.T) Key {
	t.Helper()
	key, created, err := LoadKey(filepath.Join(t.TempDir(), "key"))
	if err != nil || !created {
		t.Fatalf("created: %v, %v", created, err)
	}
	return key
}

func TestVerify(t *testing.T) {
	key := newKey(t)
	id := access.Principal{Role: access.Courier, Subject: "c1", City: "beijing", ExpireTime: ExpiryAfter(time.Hour)}
	good, _ := key.Sign(id)
	if got, err := key.Verify(good); err != nil || got.Name() != id.Name() || !got.ExpireTime.Equal(id.ExpireTime) {
		t.Errorf("got %+v, %v", got, err)
	}
	foreign, _ := newKey(t).Sign(id)
	id.ExpireTime = time.Now().Add(-time.Minute)
	expired, _ := key.Sign(id)
	later := time.Now().Add(time.Hour).Unix()
	sign := func(method jwt.SigningMethod, secret any, said jwt.MapClaims) string {
		said["iss"], said["sub"] = issuer, "x"
		signed, err := jwt.NewWithClaims(method, said).SignedString(secret)
		if err != nil {
			t.Fatal(err)
		}
		return signed
	}
	signOwn := func(said jwt.MapClaims) string { return sign(jwt.SigningMethodHS256, key.secret, said) }
	asAdmin := jwt.MapClaims{"role": "admin", "exp": later}
	unsigned := sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, asAdmin)
	for name, c := range map[string]struct {
		token string
		want  refusal.Reason
	}{
		"expired":             {expired, refusal.TokenExpired},
		"another key":         {foreign, refusal.TokenInvalid},
		"cut short":           {good[:len(good)/2], refusal.TokenInvalid},
		"unsigned":            {unsigned, refusal.TokenInvalid},
		"no expiry":           {signOwn(jwt.MapClaims{"role": "admin"}), refusal.TokenInvalid},
		"unknown role":        {signOwn(jwt.MapClaims{"role": "root", "exp": later}), refusal.TokenInvalid},
		"dispatcher, no city": {signOwn(jwt.MapClaims{"role": "dispatcher", "exp": later}), refusal.TokenInvalid},
	} {
		if _, err := key.Verify(c.token); refusal.ReasonOf(err) != c.want {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}

func TestATokenKeepsTheMicrosecondOfItsMaking(t *testing.T) {
	key, random := newKey(t), rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		made := time.UnixMicro(1 + random.Int64N(4e15))
		signed, _ := key.Sign(access.Principal{Role: access.Admin, IssueTime: made, ExpireTime: ExpiryAfter(time.Hour)})
		if got, err := key.Verify(signed); err != nil || !got.IssueTime.Equal(made) {
			t.Fatalf("made at %v, read as %v: %v", made, got.IssueTime, err)
		}
	}
}

func TestProcessesThatStartTogetherShareOneKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key")
	keys := make([]Key, 8)
	var loading sync.WaitGroup
	for i := range keys {
		loading.Go(func() { keys[i], _, _ = LoadKey(path) })
	}
	loading.Wait()
	for _, key := range keys {
		if len(key.secret) != keyBytes || string(key.secret) != string(keys[0].secret) {
			t.Fatal("the keys differ")
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key file: %v, %v", info, err)
	}
}

func TestAWeakKeyIsRefusedAndKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	for _, text := range []string{"", "abcd", strings.Repeat("z", 64)} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, _, err := LoadKey(path)
		if kept, _ := os.ReadFile(path); err == nil || string(kept) != text {
			t.Errorf("%q: got %v, and the file holds %q", text, err, kept)
		}
	}
}
