package api

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/firstcome-go/firstcome/internal/check"
)

// grantsSecret marks a handler whose reply holds a secret: a lease's id or a claim. A replay would give
// that to whoever sent the same idempotency key, so there the key belongs to the API key that sent it.
//
// Everywhere else API keys share their idempotency keys, so that a retry after a rotation takes effect once.
// Here such a retry is a second request, which at worst waits for what the first was granted to expire.
func grantsSecret(handle func(*exchange) error) func(*exchange) error {
	return func(x *exchange) error {
		x.hasPrivateKey = !x.server.config.open()
		return handle(x)
	}
}

// key returns the request's idempotency key as the libraries are to see it.
func (x *exchange) key() string {
	key := x.sentKey()
	if key == "" || !x.hasPrivateKey {
		return key
	}
	x.note(check.IdempotencyKey(key))
	// The name of an API key would not do: all those from one variable have the same.
	input := make([]byte, 0, sha256.Size+check.MaxKeyBytes)
	input = append(input, x.credential[:]...)
	sum := sha256.Sum256(append(input, key...))
	return hex.EncodeToString(sum[:])
}
