package client

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// KeepLease renews a lease until stop is called or ctx ends. The context that it
// returns ends, with the cause [ErrLost], before the lease can have run out.
// Stopping does not release the lease.
func (c *Client) KeepLease(ctx context.Context, lease wire.Lease) (kept context.Context, stop func()) {
	return c.keep(ctx, time.Duration(lease.TTL), func(ctx context.Context) (time.Duration, error) {
		renewed, err := c.RenewLease(ctx, lease.ID)
		return time.Duration(renewed.TTL), err
	})
}

// KeepClaim is [Client.KeepLease] for a ticket's claim.
func (c *Client) KeepClaim(ctx context.Context, sequence string, claim wire.Claim) (kept context.Context, stop func()) {
	return c.keep(ctx, time.Duration(claim.TTL), func(ctx context.Context) (time.Duration, error) {
		_, err := c.ExtendTicket(ctx, sequence, claim.Ticket.ID, wire.TicketAction{Claim: claim.Claim})
		return max(time.Duration(claim.TTL), check.MinTTL), err
	})
}

func (c *Client) keep(
	ctx context.Context, ttl time.Duration, renew func(context.Context) (time.Duration, error),
) (context.Context, func()) {
	if err := c.checkMade(); err != nil {
		ctx, cancel := context.WithCancelCause(ctx)
		cancel(err)
		return ctx, func() {}
	}
	ttl = max(ttl, check.MinTTL) // no lease or claim has less
	return upkeep.Context(ctx, ttl, func(ctx context.Context) (time.Duration, error) {
		var given time.Duration
		err := c.attemptRenewal(ctx, ttl, func(ctx context.Context) (err error) {
			given, err = renew(ctx)
			return err
		})
		return given, err
	})
}

// attemptRenewal gives a server a quarter of the ttl, as one that hangs must leave time to try another.
func (c *Client) attemptRenewal(ctx context.Context, ttl time.Duration, renew func(context.Context) error) error {
	attempt, cancel := context.WithTimeout(telemetry.Mute(ctx), max(ttl/4, check.MinTTL))
	defer cancel()
	turn := c.current.Load()
	err := renew(attempt)
	if attempt.Err() != nil && ctx.Err() == nil {
		c.current.CompareAndSwap(turn, turn+1)
	}
	return err
}
