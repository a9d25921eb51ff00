package coupon_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// rush sends all the requests at once. Slow replies make them gather in runs.
func (d *drop) rush(requests []coupon.Request) []outcome {
	d.t.Helper()
	var runs atomic.Int64
	d.proxy.Inject(func(call []byte) redistest.Fault {
		runs.Add(int64(bytes.Count(call, []byte("$1\r\n*\r\n"))))
		return redistest.Delay
	})
	defer d.proxy.Inject(nil)
	var started []<-chan outcome
	for _, req := range requests {
		started = append(started, d.start(context.Background(), req))
	}
	var outcomes []outcome
	for _, done := range started {
		outcomes = append(outcomes, <-done)
	}
	require.NotZero(d.t, runs.Load())
	return outcomes
}

func TestARushGivesWhatLoneRequestsWould(t *testing.T) {
	const users, stock = 60, 100
	d := newDrop(t)
	d.create("generated", coupon.CampaignSpec{Stock: stock, PerUserLimit: 2})
	d.create("pool", coupon.CampaignSpec{Codes: coupon.Pool, PerUserLimit: 2})
	file := "code\n"
	for n := range stock / 2 {
		file += fmt.Sprintf("UP%d\nlow%d\n", n, n)
	}
	d.load("pool", file)

	for _, id := range []string{"generated", "pool"} {
		var requests []coupon.Request
		for n := range users {
			user := fmt.Sprint(id, n)
			requests = append(
				requests,
				request(user, "k", id),
				request(user, "k", id),
				request(user, "", id),
				request(user, "", id),
			)
		}
		won, perUser := map[string]coupon.Coupon{}, map[string]int{}
		for range 2 { // the second time, all that is known is in Redis rather than in the batch
			for i, o := range d.rush(requests) {
				if errors.Is(o.err, coupon.ErrSoldOut) || errors.Is(o.err, coupon.ErrLimitReached) {
					require.NotContains(
						t,
						won,
						requests[i].User+requests[i].IdempotencyKey,
						"a winner's retry was refused",
					)
					continue
				}
				require.NoError(t, o.err)
				given := o.Coupons[0]
				stored, err := d.Coupon(t.Context(), given.Code)
				require.NoError(t, err)
				require.Equal(t, stored, given)
				if first, again := won[given.User+"k"]; requests[i].IdempotencyKey != "" {
					require.True(t, !again || first == given, "one key won two coupons")
					won[given.User+"k"] = given
				}
				if !o.Replayed {
					perUser[given.User]++
				}
			}
		}
		total := 0
		for user, count := range perUser {
			owned, err := d.UserCoupons(t.Context(), coupon.UserQuery{User: user})
			require.NoError(t, err)
			require.Len(t, owned.Items, count)
			require.LessOrEqual(t, count, 2)
			total += count
		}
		assert.Equal(t, stock, total)
		d.audited(id)
	}
}

func TestARushIsRefusedAsLoneRequestsWouldBe(t *testing.T) {
	d := newDrop(t)
	d.create("private", coupon.CampaignSpec{Stock: 1000})
	d.create("held", coupon.CampaignSpec{Stock: 1000})
	d.create("later", coupon.CampaignSpec{Stock: 1000, OpensAt: time.Now().Add(time.Hour)})
	d.lock("held", time.Minute)
	refuses := func(want error, req coupon.Request) {
		var requests []coupon.Request
		for n := range 100 {
			req.User = fmt.Sprint("u", n)
			requests = append(requests, req)
		}
		for _, o := range d.rush(requests) {
			require.ErrorIs(t, o.err, want)
		}
	}
	refuses(store.ErrNotFound, coupon.Request{Campaigns: []string{"private"}, PublicOnly: true})
	refuses(coupon.ErrBusy, coupon.Request{Campaigns: []string{"held"}, Wait: coupon.NoWait})
	refuses(coupon.ErrNotOpen, request("", "", "later"))
	refuses(coupon.ErrNotOpen, request("", "", "later", "private"))
	refuses(store.ErrNotFound, request("", "", "none"))
	d.redis.Do("config", "set", "maxmemory", "1")
	refuses(store.ErrUnavailable, request("", "", "private"))
}
