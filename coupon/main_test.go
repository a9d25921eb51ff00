package coupon_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, redistest.DriverGoroutines...) }

// drop is an issuer on its own Redis, behind a proxy that passes everything until told otherwise.
type drop struct {
	*coupon.Issuer
	t     *testing.T
	redis *redistest.Server
	proxy *redistest.Proxy
	store *store.Store
}

func newDrop(t *testing.T, args ...string) *drop {
	t.Helper()
	return (&drop{t: t, redis: redistest.Start(t, args...)}).another()
}

// another returns a second process's view of the same Redis.
func (d *drop) another() *drop {
	other := &drop{t: d.t, redis: d.redis, proxy: redistest.NewProxy(d.t, d.redis.Addr())}
	other.store = redistest.Open(d.t, other.proxy.URL(), store.Config{})
	var err error
	other.Issuer, err = coupon.New(other.store, coupon.Config{})
	require.NoError(d.t, err)
	return other
}

func (d *drop) create(id string, spec coupon.CampaignSpec) {
	d.t.Helper()
	_, created, err := d.CreateCampaign(d.t.Context(), id, spec)
	require.NoError(d.t, err)
	require.True(d.t, created)
}

func request(user, key string, campaigns ...string) coupon.Request {
	return coupon.Request{User: user, IdempotencyKey: key, Campaigns: campaigns}
}

func (d *drop) win(user, key string, campaigns ...string) coupon.Coupon {
	d.t.Helper()
	grant, err := d.Issue(d.t.Context(), request(user, key, campaigns...))
	require.NoError(d.t, err)
	require.Len(d.t, grant.Coupons, len(campaigns))
	return grant.Coupons[0]
}

func (d *drop) refused(want error, user, key string, campaigns ...string) store.Error {
	d.t.Helper()
	_, err := d.Issue(d.t.Context(), request(user, key, campaigns...))
	require.ErrorIs(d.t, err, want)
	refusal, _ := errors.AsType[*store.Error](err)
	return *refusal
}

func (d *drop) campaign(id string) coupon.Campaign {
	d.t.Helper()
	c, err := d.Campaign(d.t.Context(), id)
	require.NoError(d.t, err)
	return c
}

func (d *drop) audited(ids ...string) {
	d.t.Helper()
	for _, id := range ids {
		audit, err := d.Audit(d.t.Context(), id)
		require.NoError(d.t, err)
		require.Empty(d.t, audit.Problems)
		require.True(d.t, audit.OK)
	}
}

func (d *drop) lock(id string, ttl time.Duration) coupon.Hold {
	d.t.Helper()
	hold, err := d.Lock(d.t.Context(), coupon.LockRequest{Campaign: id, TTL: ttl})
	require.NoError(d.t, err)
	return hold
}

func (d *drop) awaitLine(id string, length int64) {
	d.t.Helper()
	redistest.Eventually(d.t, "the line's length", func() bool { return d.campaign(id).Waiting == length })
}

type outcome struct {
	coupon.Grant
	err error
}

func (d *drop) start(ctx context.Context, req coupon.Request) <-chan outcome {
	done := make(chan outcome, 1)
	go func() {
		grant, err := d.Issue(ctx, req)
		done <- outcome{grant, err}
	}()
	return done
}

// queue starts a request and returns once it is last in its first campaign's line.
func (d *drop) queue(ctx context.Context, req coupon.Request) <-chan outcome {
	d.t.Helper()
	before := d.campaign(req.Campaigns[0]).Waiting
	done := d.start(ctx, req)
	d.awaitLine(req.Campaigns[0], before+1)
	return done
}

func (d *drop) rank(done <-chan outcome) int64 {
	d.t.Helper()
	result := <-done
	require.NoError(d.t, result.err)
	return result.Coupons[0].Rank
}

func key(name string) string { return "firstcome:{coupon:default}:" + name }

func (d *drop) tryUpdate(id string, u coupon.CampaignUpdate) (coupon.Campaign, error) {
	result, err := d.UpdateCampaign(d.t.Context(), coupon.UpdateRequest{Campaign: id, CampaignUpdate: u})
	return result.Campaign, err
}

func (d *drop) tryDelete(id string) error {
	return errOf(d.DeleteCampaign(d.t.Context(), coupon.DeleteRequest{Campaign: id}))
}

func (d *drop) delete(id string) {
	d.t.Helper()
	require.NoError(d.t, d.tryDelete(id))
}
