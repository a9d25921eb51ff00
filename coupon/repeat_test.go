package coupon_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestMetadataInAnotherOrderIsTheSameRequest(t *testing.T) {
	t.Parallel()
	const first = `{"percent":10,"on":{"shoes":true,"hats":"é"},"id":9007199254740993}`
	const same = `{ "id":9007199254740993, "on":{"hats":"\u00e9","shoes":true}, "percent":10 }`
	const other = `{"percent":10,"on":{"shoes":true,"hats":"é"},"id":9007199254740992}`
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1, Metadata: first})

	c, created, err := d.CreateCampaign(t.Context(), "a", coupon.CampaignSpec{Stock: 1, Metadata: same})
	require.NoError(t, err)
	assert.False(t, created)
	assert.EqualValues(t, first, c.Metadata)
	_, _, err = d.CreateCampaign(t.Context(), "a", coupon.CampaignSpec{Stock: 1, Metadata: other})
	require.ErrorIs(t, err, store.ErrConflict)

	update := func(metadata coupon.Metadata) (coupon.CampaignResult, error) {
		req := coupon.UpdateRequest{Campaign: "a", IdempotencyKey: "k"}
		req.Metadata = &metadata
		return d.UpdateCampaign(t.Context(), req)
	}
	_, err = update(first)
	require.NoError(t, err)
	result, err := update(same)
	require.NoError(t, err)
	assert.True(t, result.Replayed)
	_, err = update(other)
	require.ErrorIs(t, err, store.ErrKeyReused)

	_, err = d.tryUpdate("a", coupon.CampaignUpdate{Metadata: new(coupon.Metadata(other))})
	require.NoError(t, err)
	_, _, err = d.CreateCampaign(t.Context(), "a", coupon.CampaignSpec{Stock: 1, Metadata: same})
	require.NoError(t, err, "after the metadata has changed")
	result, err = update(same)
	require.NoError(t, err)
	assert.True(t, result.Replayed, "after the metadata has changed")
}

func TestARepeatedTopUpSparesANewCampaignOfTheSameID(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	topUp := func(campaign string) coupon.CampaignResult {
		result, err := d.TopUp(t.Context(), coupon.TopUpRequest{Campaign: campaign, Add: 100, IdempotencyKey: "k"})
		require.NoError(t, err)
		return result
	}
	d.create("a", coupon.CampaignSpec{Stock: 1})
	topUp("a")
	d.delete("a")
	assert.True(t, topUp("a").Replayed)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	assert.True(t, topUp("a").Replayed)
	assert.EqualValues(t, 1, d.campaign("a").Stock)

	d.create("b", coupon.CampaignSpec{Stock: 1})
	assert.EqualValues(t, 101, topUp("b").Campaign.Stock, "a key belongs to one id")
}

func TestRepeatsSpareANewPoolWithTheSameCodes(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	importWith := func(key string) coupon.ImportResult {
		req := coupon.ImportRequest{Campaign: "pool", IdempotencyKey: key}
		result, err := d.ImportCodes(t.Context(), fileOf("code\nGIFT-0001"), req)
		require.NoError(t, err)
		return result
	}
	revoke := coupon.RevokeRequest{Code: "GIFT-0001", IdempotencyKey: "k"}
	d.create("pool", coupon.CampaignSpec{Codes: coupon.Pool})
	importWith("k")
	d.win("u", "", "pool")
	_, err := d.Revoke(t.Context(), revoke)
	require.NoError(t, err)
	d.delete("pool")
	d.create("pool", coupon.CampaignSpec{Codes: coupon.Pool})

	assert.True(t, importWith("k").Replayed)
	assert.Zero(t, d.campaign("pool").Stock)

	importWith("another")
	d.win("v", "", "pool")
	_, err = d.Revoke(t.Context(), revoke)
	require.ErrorIs(t, err, store.ErrNotFound)
	assert.Zero(t, d.campaign("pool").Revoked)
}

func TestAChangeForAnOlderVersionIsRefused(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	wave := coupon.Wave{OpensAt: time.Now().Add(time.Hour), ClosesAt: time.Now().Add(2 * time.Hour), Stock: 10}
	d.create("a", coupon.CampaignSpec{Waves: &coupon.Waves{wave}})
	later := time.Now().Add(3 * time.Hour)
	moved := wave
	moved.ClosesAt = later
	changes := []coupon.CampaignUpdate{
		{Paused: new(true)}, {Public: new(true)}, {OwnerVisible: new(true)}, {PerUserLimit: new(2)},
		{OpensAt: new(time.Now())}, {ClosesAt: &later}, {ExpiresAt: &later}, {Name: new("n")},
		{Metadata: new(coupon.Metadata(`{}`))}, {ValidFor: new(time.Hour)}, {ReservationTTL: new(time.Hour)},
		{Waves: &coupon.Waves{moved}}, {CarryOver: new(true)}, {PerUserWaveLimit: new(1)},
	}
	var version string
	for _, change := range changes {
		version = d.campaign("a").Version
		req := coupon.UpdateRequest{Campaign: "a", CampaignUpdate: change, IfVersion: version}
		result, err := d.UpdateCampaign(t.Context(), req)
		require.NoError(t, err)
		assert.Equal(t, d.campaign("a").Version, result.Campaign.Version)
		_, err = d.UpdateCampaign(t.Context(), req)
		require.ErrorIs(t, err, coupon.ErrStale, "%+v", change)
	}

	_, err := d.TopUp(t.Context(), coupon.TopUpRequest{Campaign: "a", Add: 1, IfVersion: version})
	require.ErrorIs(t, err, coupon.ErrStale)
	_, err = d.DeleteCampaign(t.Context(), coupon.DeleteRequest{Campaign: "a", IfVersion: version})
	require.ErrorIs(t, err, coupon.ErrStale)
	assert.EqualValues(t, 10, d.campaign("a").Stock)
}

func TestAVersionOutlastsIssuingButNotItsCampaign(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	spec := coupon.CampaignSpec{Waves: &coupon.Waves{{OpensAt: time.Now(), ClosesAt: time.Now().Add(day), Stock: 9}}}
	d.create("a", spec)
	version := d.campaign("a").Version
	d.win("u", "", "a")
	_, err := d.DeleteCampaign(t.Context(), coupon.DeleteRequest{Campaign: "a", IfVersion: version})
	require.NoError(t, err)
	d.create("a", spec)
	assert.NotEqual(t, version, d.campaign("a").Version)
}

// fillPool makes a pool, and returns its codes.
func (d *drop) fillPool(id string, size int) (codes []string) {
	d.create(id, coupon.CampaignSpec{Codes: coupon.Pool})
	for n := range size {
		codes = append(codes, fmt.Sprintf("Gift-%06d", n))
	}
	file := strings.NewReader("code\n" + strings.Join(codes, "\n"))
	_, err := d.ImportCodes(d.t.Context(), importfile.Rows(file), coupon.ImportRequest{Campaign: id})
	require.NoError(d.t, err)
	return codes
}

func TestEachCodeIsEitherWithdrawnOrIssued(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	codes := d.fillPool("pool", 5000)
	var crowd sync.WaitGroup
	issued := make([][]string, 8)
	for n := range issued {
		issued[n] = []string{d.win(fmt.Sprint("first", n), "", "pool").Code}
		crowd.Go(func() {
			for k := 0; ; k++ {
				grant, err := d.Issue(t.Context(), request(fmt.Sprint(n, "/", k), "", "pool"))
				if err != nil {
					assert.ErrorIs(t, err, coupon.ErrSoldOut)
					return
				}
				issued[n] = append(issued[n], grant.Coupons[0].Code)
			}
		})
	}
	result, err := d.WithdrawCodes(t.Context(), coupon.WithdrawRequest{Campaign: "pool"})
	require.NoError(t, err)
	crowd.Wait()

	require.NotEmpty(t, result.Codes)
	assert.Len(t, result.Codes, int(result.Withdrawn))
	assert.Equal(t, codes, append(slices.Sorted(slices.Values(slices.Concat(issued...))), result.Codes...))
	d.audited("pool")
}

// interruptWithdrawal has another process withdraw, and give up at a fault that lasts from one of its chunks on.
func (d *drop) interruptWithdrawal(
	req coupon.WithdrawRequest, fromChunk int64, fault redistest.Fault,
) coupon.WithdrawResult {
	d.t.Helper()
	cut := d.another()
	ctx, giveUp := context.WithCancel(d.t.Context())
	defer giveUp()
	var chunks atomic.Int64
	cut.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "withdraw") && chunks.Add(1) >= fromChunk {
			giveUp()
			return fault
		}
		return redistest.Pass
	})
	partial, err := cut.WithdrawCodes(ctx, req)
	require.ErrorIs(d.t, err, store.ErrOutcomeUnknown)
	return partial
}

func TestARepeatedWithdrawalReturnsTheCodesWhoseReplyWasLost(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	codes := d.fillPool("pool", 1000)
	req := coupon.WithdrawRequest{Campaign: "pool", IdempotencyKey: "k"}

	partial := d.interruptWithdrawal(req, 3, redistest.DropReply)
	redistest.Eventually(t, "the unheard chunk", func() bool {
		return int(d.campaign("pool").Stock)+len(partial.Codes) < len(codes)
	})

	whole, err := d.WithdrawCodes(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, codes, whole.Codes)

	later := strings.NewReader("code\nLATER-0001")
	_, err = d.ImportCodes(t.Context(), importfile.Rows(later), coupon.ImportRequest{Campaign: "pool"})
	require.NoError(t, err)
	again, err := d.WithdrawCodes(t.Context(), req)
	require.NoError(t, err)
	assert.Equal(t, coupon.WithdrawResult{Withdrawn: 1000, Codes: codes, Replayed: true}, again)
	assert.EqualValues(t, 1, d.campaign("pool").Stock)
}

func TestAnInterruptedWithdrawalKeepsItsCodesAndSparesANewPool(t *testing.T) {
	t.Parallel()
	for _, isMadeAgain := range []bool{false, true} {
		d := newDrop(t)
		codes := d.fillPool("pool", 1000)
		req := coupon.WithdrawRequest{Campaign: "pool", IdempotencyKey: "k"}
		d.interruptWithdrawal(req, 2, redistest.DropCall)
		removed := codes[d.campaign("pool").Stock:]
		d.delete("pool")
		if isMadeAgain {
			d.createPool("pool")
		}

		result, err := d.WithdrawCodes(t.Context(), req)
		if assert.NoError(t, err) {
			assert.Equal(t, removed, result.Codes)
		}
		if isMadeAgain {
			assert.EqualValues(t, 2, d.campaign("pool").Stock)
		}
	}
}
