// Package digest condenses requests and idempotency keys into short fields.
// Digests are stored, so the way that they are made is part of the data format.
package digest

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// size is the longest field that fits Redis's 16-byte allocation. At seven bits a byte it gives 98 bits.
const size = 14

// Of condenses a list of strings. Lists that differ only in where they are
// divided differ in their digests. No byte of the result is a separator.
func Of(parts ...string) string {
	input := make([]byte, 0, 256)
	for _, part := range parts {
		input = binary.AppendUvarint(input, uint64(len(part)))
		input = append(input, part...)
	}
	sum := sha256.Sum256(input)
	for i := range size {
		sum[i] |= 0x80
	}
	return string(sum[:size])
}

// Receipt returns the receipt argument of lua/core/idempotency/receipts.lua: the digest of an idempotency
// key, which is scoped to path, and the digest of its request. With no key it is empty.
func Receipt(key string, path []string, request ...string) string {
	if key == "" {
		return ""
	}
	return Of(append(path, key)...) + codec.FieldSeparator + Of(request...)
}
