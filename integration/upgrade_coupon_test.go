package integration

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
)

// racingTurn deals attempts that race in pairs: 0 with 1, 2 with 3, and so on. Half of the pairs race across the
// builds. The rest stay on one, so that each build wins its share even if the other is always faster.
func racingTurn(attempt int) int {
	pair := attempt / 2
	if pair%4 < 2 {
		return pair + attempt
	}
	return pair
}

func mixedStockIsExact(t *testing.T, both builds) {
	const stock, users = 600, 900
	_, err := both[0].CreateCampaign(t.Context(), "drop", wire.CampaignSpec{Stock: new(int64(stock))})
	require.NoError(t, err)
	var won winners
	var issued shares
	// Each user clicks twice at once. Half of the users send one key with both clicks.
	inParallel(2*users, 32, func(click int) {
		user := click / 2
		turn := racingTurn(click)
		key := "same"
		if user%8 < 4 {
			key = fmt.Sprint(click)
		}
		own, _ := both.pick(turn)
		result, err := own.Issue(t.Context(), ask(fmt.Sprint(user), "drop"), client.WithKey(key))
		if errors.Is(err, client.ErrLimitReached) || errors.Is(err, client.ErrSoldOut) || !assert.NoError(t, err) {
			return
		}
		won.add(t, result.Value.Coupons[0])
		if !result.Replayed {
			issued.add(turn)
		}
	})
	issued.assertFair(t, "issues")
	assert.EqualValues(t, stock, issued[0].Load()+issued[1].Load())
	for _, b := range both {
		agree(t, b.Client, "drop", stock, won.coupons)
	}
}

// replayed sends one write through each build under one key, and returns the second answer.
func replayed[T any](t *testing.T, first, second build, write func(build, client.Option) (client.Result[T], error)) T {
	t.Helper()
	key := client.WithKey(t.Name())
	original, err := write(first, key)
	require.NoError(t, err)
	require.False(t, original.Replayed)
	again, err := write(second, key)
	require.NoError(t, err)
	require.True(t, again.Replayed)
	return again.Value
}

// mixedKeysReplay repeats, through this build, what the release has done.
func mixedKeysReplay(t *testing.T, both builds) {
	first, second := both.pick(0)
	ctx := t.Context()
	id := "replay-" + first.name
	createCampaign(t, first.Client, id, 5)

	grant := replayed(t, first, second, func(b build, key client.Option) (client.Result[wire.Grant], error) {
		return b.Issue(ctx, ask("u", id), key)
	})
	assert.Equal(t, collect(t, first.Coupons(ctx, id, "")), grant.Coupons)
	_, err := second.Issue(ctx, ask("u", id, "drop"), client.WithKey(t.Name()))
	assert.ErrorIs(t, err, client.ErrKeyReused)

	campaign := replayed(t, first, second, func(b build, key client.Option) (client.Result[wire.Campaign], error) {
		return b.TopUp(ctx, id, 2, key)
	})
	assert.EqualValues(t, 7, campaign.Stock)

	coupon := replayed(t, first, second, func(b build, key client.Option) (client.Result[wire.Coupon], error) {
		return b.Redeem(ctx, grant.Coupons[0].Code, wire.RedeemRequest{Order: "o"}, key)
	})
	assert.Equal(t, "o", coupon.Order)

	_, err = first.CreateSequence(ctx, id, wire.SequenceSpec{})
	require.NoError(t, err)
	ticket := replayed(t, first, second, func(b build, key client.Option) (client.Result[wire.Ticket], error) {
		return b.CreateTicket(ctx, id, wire.TicketRequest{Payload: []byte(`{"n":1}`), Labels: []string{"l"}}, key)
	})
	assert.Equal(t, []wire.Ticket{ticket}, collect(t, first.Tickets(ctx, id, client.Filter{})))

	claim := replayed(t, first, second, func(b build, key client.Option) (client.Result[*wire.Claim], error) {
		return b.Claim(ctx, id, wire.ClaimRequest{TTL: new(ample)}, key)
	})
	done := replayed(t, first, second, func(b build, key client.Option) (client.Result[wire.Ticket], error) {
		return b.CompleteTicket(ctx, id, ticket.ID, wire.TicketAction{Claim: claim.Claim}, key)
	})
	assert.Equal(t, "done", done.State)

	lease := replayed(t, first, second, func(b build, key client.Option) (client.Result[wire.Lease], error) {
		return b.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{id}, TTL: new(ample)}, key)
	})
	assert.Equal(t, inspect(t, first, id).Token, lease.Tokens[id])
	assert.NoError(t, first.ReleaseLease(ctx, lease.ID))
}

func mixedCouponIsRedeemedOnce(t *testing.T, both builds) {
	const stock = 200
	createCampaign(t, both[1].Client, "redeem", stock)
	codes := make([]string, stock)
	for n := range codes {
		own, _ := both.pick(n / 2)
		result, err := own.Issue(t.Context(), ask(fmt.Sprint(n), "redeem"))
		require.NoError(t, err)
		codes[n] = result.Value.Coupons[0].Code
	}

	// Two orders race for each coupon.
	var accepted sync.Map
	var redeemed shares
	inParallel(2*stock, 16, func(attempt int) {
		code := codes[attempt/2]
		turn := racingTurn(attempt)
		own, _ := both.pick(turn)
		order := fmt.Sprint(attempt)
		_, err := own.Redeem(t.Context(), code, wire.RedeemRequest{Order: order})
		if err != nil {
			assert.ErrorIs(t, err, client.ErrAlreadyRedeemed)
			return
		}
		redeemed.add(turn)
		_, twice := accepted.LoadOrStore(code, order)
		assert.False(t, twice, "%s was redeemed twice", code)
	})
	redeemed.assertFair(t, "redemptions")

	for _, b := range both {
		coupons := collect(t, b.Coupons(t.Context(), "redeem", "redeemed"))
		require.Len(t, coupons, stock)
		for _, coupon := range coupons {
			order, _ := accepted.Load(coupon.Code)
			require.Equal(t, order, coupon.Order)
		}
		audit, err := b.AuditCampaign(t.Context(), "redeem")
		require.NoError(t, err)
		assert.Empty(t, audit.Problems)
	}
}

func mixedLineKeepsItsOrder(t *testing.T, both builds) {
	const stock, waiters = 8, 12
	both.bothWays(t, func(t *testing.T, holder, other build) {
		id := "line-" + holder.name
		createCampaign(t, other.Client, id, stock)
		lease, err := holder.LockCampaign(t.Context(), id, wire.CampaignLockRequest{TTL: new(ample)})
		require.NoError(t, err)
		_, err = other.LockCampaign(t.Context(), id, wire.CampaignLockRequest{})
		require.ErrorIs(t, err, client.ErrBusy)

		var won winners
		group := waitingGroup(t)
		for n := range waiters {
			waiter, watcher := builds{other, holder}.pick(n)
			group.Go(func() {
				request := wire.IssueRequest{User: fmt.Sprint(n), Campaigns: []string{id}, Wait: new(ample)}
				result, err := waiter.Issue(t.Context(), request)
				if n >= stock {
					assert.ErrorIs(t, err, client.ErrSoldOut)
				} else if assert.NoError(t, err) {
					assert.EqualValues(t, n+1, result.Value.Coupons[0].Rank)
					won.add(t, result.Value.Coupons[0])
				}
			})
			awaitLine(t, watcher.Client, id, n+1)
		}
		_, err = other.RenewLease(t.Context(), lease.Value.ID)
		require.NoError(t, err)
		require.Zero(t, won.count())
		require.NoError(t, holder.ReleaseLease(t.Context(), lease.Value.ID))
		group.Wait()
		for _, b := range both {
			agree(t, b.Client, id, stock, won.coupons)
		}
	})
}
