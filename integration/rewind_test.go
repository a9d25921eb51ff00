package integration

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestAFailoverThatLosesCouponsStopsTheirNamespace(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	t.Run("sentinel", func(t *testing.T) { loseCouponsInAFailover(t, newSentinel(t, redistest.Options{})) })
	t.Run("cluster", func(t *testing.T) { loseCouponsInAFailover(t, newCluster(t, redistest.Options{}, 1)) })
}

func loseCouponsInAFailover(t *testing.T, d *deployment) {
	ctx := t.Context()
	open := func() *coupon.Issuer {
		st := redistest.OpenAsGiven(t, d.url, store.Config{MaxReplicas: store.NoReplicas})
		return librariesOn(st, time.Minute).coupons
	}
	issue := func(issuer *coupon.Issuer, user int) error {
		request := coupon.Request{User: strconv.Itoa(user), Campaigns: []string{"drop"}, IdempotencyKey: "once"}
		return persist(func() error {
			_, err := issuer.Issue(ctx, request)
			return err
		})
	}
	// The survivor alone knows of the lost coupon, and makes no call after it.
	survivor, bystander := open(), open()
	_, _, err := bystander.CreateCampaign(ctx, "drop", coupon.CampaignSpec{Stock: 2})
	require.NoError(t, err)
	require.NoError(t, issue(bystander, 1))
	primary := d.primary("firstcome:{coupon:default}:main")
	d.awaitReplicas(primary, len(d.replicasOf(primary)))
	stallReplication(primary)
	require.NoError(t, issue(survivor, 2))

	d.failOver(primary)
	require.ErrorIs(t, issue(bystander, 3), store.ErrRewound, "the last unit has been given out")
	require.NoError(t, persist(func() error {
		_, err := bystander.AcceptLoss(ctx)
		return err
	}))
	assert.NoError(t, issue(survivor, 3))
}
