package lock

import (
	"cmp"
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
)

// BreakRequest names a holder, by the token that [Locker.Inspect] shows. A later holder is thus never hit by mistake.
type BreakRequest struct {
	Key   string
	Token int64
	// Force passes on the key, and the holder's other keys, at once. The holder does not
	// know until its next renewal, so until then there can be two. Only fencing protects against that.
	Force          bool
	IdempotencyKey string
}

// BreakResult is the outcome of breaking.
type BreakResult struct {
	// Within is the longest that the holder keeps the key.
	Within time.Duration
	// Warning says what Force has risked, for a person to read.
	Warning  string
	Replayed bool
}

const forceWarning = "the old holder does not know until its next renewal, " +
	"and may go on working beside the new one; only a resource that checks tokens is safe from it"

// Break refuses a holder's renewals, so that its lease is lost. The key passes on when the holder has released
// it or its TTL has run out, so there are never two holders. If nobody holds it with that token, the
// error is store.ErrNotFound.
func (l *Locker) Break(ctx context.Context, req BreakRequest) (result BreakResult, err error) {
	ctx, span := l.trace(ctx, "lock.Break")
	defer span.End(&err)
	f, err := l.backend.asFair()
	if err == nil && req.Token <= 0 {
		err = fault.Field("token", "must be the holder's, as inspecting the key shows it")
	}
	err = cmp.Or(err, check.Text("key", req.Key, maxKeyBytes), check.IdempotencyKey(req.IdempotencyKey))
	if err != nil {
		return BreakResult{}, err
	}
	receipt := digest.Receipt(req.IdempotencyKey, []string{"break"}, req.Key, codec.Int(req.Token),
		codec.Bool(req.Force))
	reply, err := f.scope.Do(ctx, lockscript.Evict{Key: req.Key, Token: req.Token, Force: req.Force,
		Receipt: receipt}.Step())
	part := reply.Part()
	result = BreakResult{Within: part.Duration(), Replayed: reply.Replayed()}
	if err == nil && req.Force {
		result.Warning = forceWarning
	}
	return result, err
}
