package token

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

// Seal returns text that carries data, readable by all, with proof that it came from
// this key's holder. What is sealed for one purpose is good for no other, nor as a token.
func (k Key) Seal(purpose string, data []byte) string {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte(purpose + "\x00"))
	mac.Write(data)
	return base64.RawURLEncoding.EncodeToString(data) + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Unseal returns the data, if the text is exactly what Seal gave for it.
func (k Key) Unseal(purpose, sealed string) (data []byte, genuine bool) {
	encoded, _, _ := strings.Cut(sealed, ".")
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	return data, err == nil && hmac.Equal([]byte(k.Seal(purpose, data)), []byte(sealed))
}

// Derive returns 32 secret bytes for a purpose, which tell nothing of the key or of those for another.
func (k Key) Derive(purpose string) []byte {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte("\x00derive\x00" + purpose))
	return mac.Sum(nil)
}
