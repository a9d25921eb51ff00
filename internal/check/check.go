// Package check validates inputs. Every error names the field and its bound.
package check

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// Limits that several packages share.
const (
	MaxNameBytes     = 128
	MaxTextBytes     = 256
	MaxCodeBytes     = 128
	MaxKeyBytes      = 255
	MinTTL           = 100 * time.Millisecond // below this, a renewal cannot be relied on to arrive
	MaxTTL           = 24 * time.Hour
	MaxWait          = 24 * time.Hour
	DefaultPageItems = 100
	MaxPageItems     = 1000
	MaxCampaigns     = 32  // in one request
	MaxCheckIn       = 500 // claims in one check-in, which takes Redis about 5 ms
	MaxPayloadBytes  = 256 << 10
	MaxFailureBytes  = 4 << 10
	MaxDelay         = 10 * 365 * 24 * time.Hour
)

// What callers get if they name no other.
const (
	DefaultNamespace = "default"
	DefaultPrefix    = "firstcome"
)

// Optional accepts UTF-8 of at most limit bytes with no control characters.
// Scripts separate fields with control characters, so this is what keeps a
// user's text from being read as structure.
func Optional(field, text string, limit int) error {
	if len(text) > limit {
		return fault.Field(field, "is %d bytes long; the limit is %d", len(text), limit)
	}
	for i := range len(text) {
		if text[i] < ' ' || text[i] == 0x7f {
			return fault.Field(field, "contains a control character")
		}
	}
	if !utf8.ValidString(text) {
		return fault.Field(field, "is not valid UTF-8")
	}
	return nil
}

// Text is [Optional] for text that must hold more than spaces.
func Text(field, text string, limit int) error {
	for i := range len(text) {
		if text[i] != ' ' {
			return Optional(field, text, limit)
		}
	}
	return fault.Field(field, "must not be empty")
}

// Visible refuses text in which nothing can be seen. It is only for text that is about to be
// stored, as what is stored already must still be found.
func Visible(field, text string) error {
	if !strings.ContainsFunc(text, isVisible) {
		return fault.Field(field, "must not be empty, or only spaces and invisible characters")
	}
	return nil
}

func isVisible(r rune) bool {
	if r <= unicode.MaxASCII {
		return r != ' '
	}
	const emptyBraille = 0x2800
	return r != emptyBraille && !unicode.In(r,
		unicode.White_Space, unicode.Cf, unicode.Cc, unicode.Other_Default_Ignorable_Code_Point,
		unicode.Variation_Selector)
}

// Name accepts text that can also be one segment of a URL's path.
func Name(field, name string) error {
	if name == "." || name == ".." {
		return fault.Field(field, "must not be %q", name)
	}
	return Text(field, name, MaxNameBytes)
}

// Prefix accepts the start of every Redis key. A brace in it would become the hash tag.
func Prefix(prefix string) error {
	if strings.ContainsAny(prefix, "{}") {
		return fault.Field("prefix", "must not contain braces")
	}
	return Name("prefix", prefix)
}

// IdempotencyKey accepts an absent or well-formed key.
func IdempotencyKey(key string) error { return Optional("Idempotency-Key", key, MaxKeyBytes) }

// Range accepts low <= value <= high.
func Range[T int | int64 | time.Duration](field string, value, low, high T) error {
	if value < low || value > high {
		return fault.Field(field, "must be between %v and %v, not %v", low, high, value)
	}
	return nil
}

// TTL accepts the length of a lease or claim.
func TTL(ttl time.Duration) error { return Range("ttl", ttl, MinTTL, MaxTTL) }

// Wait accepts the length of a wait.
func Wait(wait time.Duration) error { return Range("wait", wait, 0, MaxWait) }

// Limit returns the size of a page, where zero asks for the default.
func Limit(limit int) (int, error) {
	if limit == 0 {
		return DefaultPageItems, nil
	}
	return limit, Range("limit", limit, 1, MaxPageItems)
}

// Time accepts the zero time, or one that Unix milliseconds and RFC 3339 can both hold.
func Time(field string, t time.Time) error {
	if !t.IsZero() && (t.UnixMilli() <= 0 || t.UTC().Year() > 9999) {
		return fault.Field(field, "must be after 1970-01-01T00:00:00Z and before the year 10000")
	}
	return nil
}
