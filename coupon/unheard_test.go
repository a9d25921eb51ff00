package coupon_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// loseAbandons has each abandoning answered with no change, as if a failover had lost it.
func (d *drop) loseAbandons() {
	d.proxy.Rewrite(func(sent []string) []string {
		at := slices.Index(sent, "abandon")
		if at < 0 {
			return sent
		}
		idle := couponscript.Unlock{Secret: "none"}.Step()
		return slices.Concat(sent[:at-1], []string{idle.Name}, idle.Args)
	})
}

// leaveUnheard has a call take the given place in the line of "c", and give up before it hears of that.
func (d *drop) leaveUnheard(t *testing.T, place int64, call func(context.Context) error) {
	t.Helper()
	d.loseAbandons()
	d.proxy.Inject(func(sent []byte) redistest.Fault {
		if redistest.HasStep(sent, "arrive") {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	leaving, leave := context.WithCancel(t.Context())
	gone := make(chan error)
	go func() { gone <- call(leaving) }()
	d.awaitLine("c", place)
	leave()
	require.ErrorIs(t, <-gone, store.ErrOutcomeUnknown)
	d.proxy.Inject(nil)
}

func TestACallerThatNeverHeardOfItsPlaceIsRemovedThoughItsAbandoningWasLost(t *testing.T) {
	t.Parallel()
	calls := map[string]func(ctx context.Context, d *drop, reservation string) error{
		"IssueWith": func(ctx context.Context, d *drop, _ string) error {
			work := func(context.Context, coupon.Grant) error { return nil }
			_, err := d.IssueWith(ctx, request("gone", "", "c"), work)
			return err
		},
		"Issue": func(ctx context.Context, d *drop, _ string) error {
			_, err := d.Issue(ctx, request("gone", "key", "c"))
			return err
		},
		"Reserve": func(ctx context.Context, d *drop, _ string) error {
			_, err := d.Reserve(ctx, coupon.ReserveRequest{User: "gone", Campaigns: []string{"c"}, IdempotencyKey: "k"})
			return err
		},
		"Confirm": func(ctx context.Context, d *drop, reservation string) error {
			_, err := d.Confirm(ctx, coupon.ConfirmRequest{ID: reservation, Wait: time.Hour})
			return err
		},
		"Lock": func(ctx context.Context, d *drop, _ string) error {
			_, err := d.Lock(ctx, coupon.LockRequest{Campaign: "c", IdempotencyKey: "key"})
			return err
		},
	}
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDrop(t)
			d.create("c", coupon.CampaignSpec{Stock: 10})
			held, err := d.Reserve(t.Context(), coupon.ReserveRequest{User: "ann", Campaigns: []string{"c"}})
			require.NoError(t, err)
			d.lock("c", time.Hour)
			d.start(t.Context(), request("kept", "", "c"))
			d.awaitLine("c", 1)

			d.leaveUnheard(t, 2, func(ctx context.Context) error { return call(ctx, d, held.Reservation.ID) })

			d.awaitLine("c", 1)
		})
	}
}

func TestAnUnheardPlaceDoesNotBlockTheWaiterThatStartsItsProcessesHeartbeat(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("c", coupon.CampaignSpec{Stock: 10})
	hold := d.lock("c", time.Hour)
	d.leaveUnheard(t, 1, func(ctx context.Context) error {
		_, err := d.Lock(ctx, coupon.LockRequest{Campaign: "c"})
		return err
	})
	kept := request("kept", "", "c")
	kept.Wait = 30 * time.Second
	behind := d.start(t.Context(), kept)

	require.NoError(t, d.Release(t.Context(), hold.ID))

	require.EqualValues(t, 1, d.rank(behind))
}
