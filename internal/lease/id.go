// Package lease holds what the lock and coupon packages share about leases.
package lease

import (
	"crypto/rand"
	"encoding/base64"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// Kind says what a lease holds.
type Kind string

// The kinds of lease.
const (
	Keys     Kind = "k"
	Campaign Kind = "c"
)

// DefaultTTL is how long a lease outlives its last renewal, unless it says otherwise.
const DefaultTTL = 10 * time.Second

const secretLength = 26 // of rand.Text: 130 bits

// ID locates a lease from any process. Whoever knows it can release the lease.
type ID struct {
	Kind      Kind
	Namespace string
	Secret    string
}

// NewSecret returns the secret of a new lease or claim.
func NewSecret() string { return rand.Text()[:secretLength] }

// IsSecret reports whether text could have come from [NewSecret].
func IsSecret(text string) bool {
	return len(text) == secretLength && strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
}

func (id ID) String() string {
	return string(id.Kind) + "." + base64.RawURLEncoding.EncodeToString([]byte(id.Namespace)) + "." + id.Secret
}

// ParseID reads the result of [ID.String]. Its error does not quote the text.
func ParseID(field, text string) (ID, error) {
	kind, rest, _ := strings.Cut(text, ".")
	encoded, secret, _ := strings.Cut(rest, ".")
	namespace, err := base64.RawURLEncoding.DecodeString(encoded)
	id := ID{Kind(kind), string(namespace), secret}
	knownKind := id.Kind == Keys || id.Kind == Campaign
	if err != nil || !knownKind || !IsSecret(secret) || check.Name(field, id.Namespace) != nil {
		return ID{}, fault.Field(field, "is not a lease id")
	}
	return id, nil
}

// SecretOf returns the secret of an id that must be of this kind and namespace.
func SecretOf(text string, kind Kind, namespace string) (string, error) {
	id, err := ParseID("id", text)
	if err == nil && (id.Kind != kind || id.Namespace != namespace) {
		err = fault.Field("id", "belongs to another namespace or kind of lock")
	}
	return id.Secret, err
}
