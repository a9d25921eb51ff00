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

func TestAnIssueWithThatNeverHeardOfItsPlaceIsRemovedThoughItsAbandoningWasLost(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("c", coupon.CampaignSpec{Stock: 10})
	d.lock("c", time.Hour)
	d.start(t.Context(), request("kept", "", "c"))
	d.awaitLine("c", 1)
	d.proxy.Rewrite(func(sent []string) []string {
		at := slices.Index(sent, "abandon")
		if at < 0 {
			return sent
		}
		// It is answered and changes nothing, as if a failover had lost it.
		idle := couponscript.Unlock{Secret: "none"}.Step()
		return slices.Concat(sent[:at-1], []string{idle.Name}, idle.Args)
	})
	d.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "arrive") {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	leaving, leave := context.WithCancel(t.Context())
	gone := make(chan error)
	work := func(context.Context, coupon.Grant) error { return nil }
	go func() {
		_, err := d.IssueWith(leaving, request("gone", "", "c"), work)
		gone <- err
	}()
	d.awaitLine("c", 2)
	leave()
	require.ErrorIs(t, <-gone, store.ErrOutcomeUnknown)
	d.proxy.Inject(nil)

	d.awaitLine("c", 1)
}
