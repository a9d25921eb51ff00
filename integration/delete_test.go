package integration

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestADeletedCampaignIsFreedAfterItsClientHangsUp(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	const coupons, scope = 20_000, "firstcome:{coupon:default}:"
	server, ctx := redistest.StartDurable(t), t.Context()
	st := server.Store()
	issuer := must(coupon.New(st, coupon.Config{}))
	_, _, err := issuer.CreateCampaign(ctx, "a", coupon.CampaignSpec{Stock: coupons})
	require.NoError(t, err)
	inParallel(coupons, 128, func(n int) {
		must(issuer.Issue(ctx, coupon.Request{User: fmt.Sprint(n), Campaigns: []string{"a"}, IdempotencyKey: "k"}))
	})
	require.NoError(t, st.Close())
	server.Do("del", agendaKey) // the deletion itself must bring the tick

	proxy := redistest.NewProxy(t, server.Addr())
	_, clients := fleet(t, 1, proxy.URL())
	deleting, hangUp := context.WithCancel(ctx)
	defer hangUp()
	var reaps atomic.Int64
	proxy.Inject(func(call []byte) redistest.Fault {
		if !redistest.HasStep(call, "reap") {
			return redistest.Pass
		}
		reaps.Add(1)
		hangUp()
		return redistest.Delay
	})
	require.ErrorIs(t, clients[0].DeleteCampaign(deleting, "a"), context.Canceled)

	// Nobody calls the server meanwhile.
	redistest.Eventually(t, "the memory to be freed", func() bool {
		return server.Client.Exists(ctx, scope+"coupons", scope+"users", scope+"receipts", scope+"ranks").Val() == 0
	})
	assert.Less(t, reaps.Load(), int64(20), "the request did the work itself, so this shows nothing")
	assert.ErrorIs(t, clients[0].DeleteCampaign(ctx, "a"), client.ErrNotFound)
}
