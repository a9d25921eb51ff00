package digest_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/digest"
)

// Stored receipts and fingerprints hold these bytes. If they change, old idempotency keys are forgotten.
func TestDigestsNeverChange(t *testing.T) {
	for want, parts := range map[string][]string{
		"e3b0c4c298fc9c949afbf4c899ef": nil,
		"eeb48b9cffb3fa989ca5c4e6bbf8": {""},
		"c1d0b5b6a0d7c58fdd848d8dac8f": {"ab", "c"},
		"ea9cc6f2b1fadc99d2f3d0baa989": {"a", "bc"},
		"fae8d9c7f7cfede8a9fea69f9e89": {"쿠폰"},
		"95e987b0d9e685acfad0fb8dfcd3": {strings.Repeat("x", 300)},
	} {
		assert.Equal(t, want, hex.EncodeToString([]byte(digest.Of(parts...))), "%.20q", parts)
	}
}

func TestReceiptsNeverChange(t *testing.T) {
	const key, separator, request = "d4fefaa8d8e0ac91e4d3f1cce5d8", "1f", "91928ad0cbfbcfcea583dcb6a9a2"
	receipt := digest.Receipt("key", []string{"redeem", "user"}, "code", "1")
	assert.Equal(t, key+separator+request, hex.EncodeToString([]byte(receipt)))
}

func TestWithoutAKeyThereIsNoReceipt(t *testing.T) {
	assert.Empty(t, digest.Receipt("", []string{"redeem"}, "code"))
}
