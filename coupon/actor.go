package coupon

import (
	"cmp"
	"context"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
)

const maxReasonBytes = 1024

type actorKey struct{}

type attribution struct{ actor, reason string }

// WithActor returns a context whose administrative changes record, in their events, who made them and why.
// Those are the changes to a campaign or its stock, revoking, unredeeming and releasing a reservation.
// The actor may have 256 bytes and the reason 1,024, each on one line. Either may be empty.
func WithActor(ctx context.Context, actor, reason string) context.Context {
	return context.WithValue(ctx, actorKey{}, attribution{actor, reason})
}

// authorOf returns a step's author argument. It is no part of a receipt, so a retry may come from another key.
func authorOf(ctx context.Context) (string, error) {
	given, _ := ctx.Value(actorKey{}).(attribution)
	if given == (attribution{}) {
		return "", nil
	}
	return given.actor + codec.FieldSeparator + given.reason, cmp.Or(
		check.Optional("actor", given.actor, check.MaxTextBytes),
		check.Optional("reason", given.reason, maxReasonBytes),
	)
}
