package digest

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// ResendWindowKey is the context key of a [time.Duration]: for how long the caller may send its request again.
type ResendWindowKey struct{}

// Life returns how long a receipt must last, or 0 if the caller has not said. ttl is that of the lease
// or claim that the request grants, if any. The receipt outlasts it, so that no repeat is granted a second.
//
// It suits only requests that a repeat cannot make take effect twice once their receipt has gone.
func Life(ctx context.Context, ttl time.Duration) time.Duration {
	window, _ := ctx.Value(ResendWindowKey{}).(time.Duration)
	if window == 0 {
		return 0
	}
	return window + ttl
}

// Brief adds its [Life] to a [Receipt].
func Brief(ctx context.Context, receipt string, ttl time.Duration) string {
	if receipt == "" {
		return ""
	}
	life := Life(ctx, ttl)
	if life == 0 {
		return receipt
	}
	return receipt + codec.FieldSeparator + codec.Duration(life)
}
