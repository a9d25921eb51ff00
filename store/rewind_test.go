package store_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestAnIdleSurvivorStopsAStaleRedisBeforeANewcomerIsServed(t *testing.T) {
	slowTest(t)
	server := redistest.StartDurable(t)
	survivor := openShop(t, server.URL(), store.Config{}).setUp()
	survivor.sell(2)
	goBack := server.Snapshot()
	survivor.sell(3)
	goBack()

	newcomer := openShop(t, server.URL(), store.Config{})
	newcomer.requireRefused(store.ErrRewound)
	survivor.requireRefused(store.ErrRewound)
	losses := newcomer.losses()
	for _, loss := range losses {
		assert.Equal(t, model.LossRewound, loss.Cause)
		assert.NotZero(t, loss.KeptUntil)
		assert.False(t, loss.LostUntil.Before(loss.KeptUntil))
	}
	assert.EqualValues(t, 6, losses[1].Next)
	assert.EqualValues(t, 2, must(newcomer.coupons.Campaign(t.Context(), "a")).Issued, "reads go on")
	assert.NoError(t, newcomer.lock())

	newcomer.acceptLosses()
	survivor.sell(1)
	newcomer.sell(1)
}

func TestARedisThatComesBackWithNothingIsNotFreshStock(t *testing.T) {
	slowTest(t)
	server := redistest.Start(t)
	config := store.Config{AllowDataLoss: true}
	openShop(t, server.URL(), config).setUp().sell(3)
	server.Restart()

	// As a program would that declares its campaign and its sequence at each start.
	openShop(t, server.URL(), config).setUp().requireRefused(store.ErrRewound)
}

func TestAProcessThatLostNothingAlsoWaitsForTheOneThatDid(t *testing.T) {
	slowTest(t)
	server := redistest.StartDurable(t)
	whole := openShop(t, server.URL(), store.Config{}).setUp()
	goBack := server.Snapshot()
	proxy := redistest.NewProxy(t, server.Addr())
	openShop(t, proxy.URL(), store.Config{}).sell(1)
	proxy.Freeze()
	goBack()

	issued := make(chan error)
	go func() { issued <- whole.issue() }()
	redistest.Eventually(t, "the restart to be noted", func() bool {
		return server.Client.HGet(t.Context(), redistest.PrimaryRecord, "grace_until").Val() != "0"
	})
	proxy.Thaw()
	assert.ErrorIs(t, <-issued, store.ErrRewound)
}

func TestLaterWorkAndLaterRestartsDoNotHideALoss(t *testing.T) {
	slowTest(t)
	server := redistest.StartDurable(t)
	busy := openShop(t, server.URL(), store.Config{}).setUp()
	goBack := server.Snapshot()
	proxy := redistest.NewProxy(t, server.Addr())
	cutOff := openShop(t, proxy.URL(), store.Config{})
	cutOff.sell(1)
	proxy.Freeze()
	goBack()
	busy.sell(20)
	server.Restart()
	busy.sell(20)

	proxy.Thaw()
	cutOff.requireRefused(store.ErrRewound)
	busy.requireRefused(store.ErrRewound)
}

func TestAnAcceptedLossStopsNothingAgainButANewOneDoes(t *testing.T) {
	slowTest(t)
	server := redistest.StartDurable(t)
	first := openShop(t, server.URL(), store.Config{}).setUp()
	goBack := server.Snapshot()
	proxy := redistest.NewProxy(t, server.Addr())
	late := openShop(t, proxy.URL(), store.Config{})
	first.sell(1)
	late.sell(1)
	proxy.Freeze()
	goBack()
	first.requireRefused(store.ErrRewound)
	first.acceptLosses()

	proxy.Thaw()
	late.sell(1)
	goBack = server.Snapshot()
	late.sell(1)
	goBack()
	first.requireRefused(store.ErrRewound)
}

func TestWaitersOfAStoppedScopeAreSentAwayAndNeverServed(t *testing.T) {
	slowTest(t)
	server := redistest.StartDurable(t)
	s, ctx := openShop(t, server.URL(), store.Config{}).setUp(), t.Context()
	must(s.coupons.Lock(ctx, coupon.LockRequest{Campaign: "a", TTL: time.Second * 3}))
	placed, ended := make(chan struct{}, 100), make(chan error)
	waiting, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	waiting = store.WithPosition(waiting, func(int64) { placed <- struct{}{} })
	go func() {
		request := newRequest()
		request.Wait = time.Minute
		_, err := s.coupons.Issue(waiting, request)
		ended <- err
	}()
	<-placed
	go func() {
		_, _, err := s.tickets.Claim(ctx, ticket.ClaimRequest{Sequence: "s", Queue: "idle", Wait: time.Minute})
		ended <- err
	}()
	redistest.Eventually(t, "the claim to wait", func() bool {
		return server.Client.HExists(ctx, "firstcome:{ticket:s}:main", "Liveness").Val()
	})
	goBack := server.Snapshot()
	require.NoError(t, s.create())
	_, _, err := s.coupons.CreateCampaign(ctx, "b", coupon.CampaignSpec{Stock: 1})
	require.NoError(t, err)
	goBack()

	assert.ErrorIs(t, <-ended, store.ErrRewound)
	assert.ErrorIs(t, <-ended, store.ErrRewound)
	s.acceptLosses()
	request := newRequest()
	request.Wait = time.Minute
	assert.EqualValues(t, 1, must(s.coupons.Issue(ctx, request)).Coupons[0].Rank)
}

func TestAShoppersRightsComeBeforeTheStop(t *testing.T) {
	s, ctx := openShop(t, redistest.StartDurable(t).URL(), store.Config{}).setUp(), t.Context()
	_, _, err := s.coupons.CreateCampaign(ctx, "public", coupon.CampaignSpec{Stock: 1, Public: true})
	require.NoError(t, err)
	must(s.scopes()[0].Stop(ctx, model.LossRestored))

	for campaign, want := range map[string]struct{ issue, reserve error }{
		"a":      {store.ErrNotFound, store.ErrNotFound},
		"none":   {store.ErrNotFound, store.ErrNotFound},
		"public": {store.ErrRewound, fault.Forbidden},
	} {
		names := []string{campaign}
		_, err := s.coupons.Issue(ctx, coupon.Request{User: "u", Campaigns: names, PublicOnly: true})
		assert.ErrorIs(t, err, want.issue, campaign)
		_, err = s.coupons.Reserve(ctx, coupon.ReserveRequest{User: "u", Campaigns: names, PublicOnly: true})
		assert.ErrorIs(t, err, want.reserve, campaign)
	}
}

func TestNoFalseAlarm(t *testing.T) {
	slowTest(t)
	flush := func(s *shop, server *redistest.Server) {
		server.Do("flushall")
		redistest.Eventually(s.t, "the flush to be seen", func() bool {
			return len(s.scopes()[0].Engine().Layers().Link.Positions()) == 0
		})
	}
	copyOut := func(s *shop, server *redistest.Server) {
		before := server.Info("Replication", "master_replid")
		server.Do("config", "set", "repl-diskless-sync-delay", 0)
		file := filepath.Join(s.t.TempDir(), "copy.rdb")
		require.NoError(s.t, exec.Command("redis-cli", "-p", strconv.Itoa(server.Port), "--rdb", file).Run())
		require.NotEqual(s.t, before, server.Info("Replication", "master_replid"))
	}
	for name, event := range map[string]func(*shop, *redistest.Server){
		"a clean restart": func(_ *shop, server *redistest.Server) { server.Restart() },
		"a flush":         func(_ *shop, server *redistest.Server) { server.Do("flushall") },
		"a flush and then a restart": func(s *shop, server *redistest.Server) {
			flush(s, server)
			server.Restart()
		},
		"a restart and then a flush": func(s *shop, server *redistest.Server) {
			server.Restart()
			require.NoError(s.t, s.lock())
			flush(s, server)
		},
		"a deleted sequence and then a restart": func(s *shop, server *redistest.Server) {
			other := openShop(s.t, server.URL(), store.Config{})
			must(other.tickets.DeleteSequence(s.t.Context(), ticket.DeleteRequest{Sequence: "s"}))
			server.Restart()
		},
		"a long idle time and then a restart": func(s *shop, server *redistest.Server) {
			for _, key := range server.Client.Keys(s.t.Context(), "*").Val() {
				if server.Client.TTL(s.t.Context(), key).Val() > 0 {
					server.Do("del", key)
				}
			}
			server.Restart()
		},
		"redis-cli --rdb and then a flush": func(s *shop, server *redistest.Server) {
			copyOut(s, server)
			server.Do("flushall")
		},
		"redis-cli --rdb": func(s *shop, server *redistest.Server) {
			copyOut(s, server)
			require.NoError(s.t, s.issue())
			record := server.Client.HGetAll(s.t.Context(), redistest.PrimaryRecord).Val()
			assert.Equal(s.t, "0", record["grace_until"], "nothing waits")
			assert.Equal(s.t, "0", record["acks"])
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := redistest.StartDurable(t)
			s := openShop(t, server.URL(), store.Config{}).setUp()
			s.sell(2)
			event(s, server)
			s.setUp().sell(1)
			assert.Equal(t, []*model.Loss{nil, nil}, s.losses())
		})
	}
}

func TestAScopeThatNeverExistedKeepsNoHistory(t *testing.T) {
	server := redistest.StartDurable(t)
	openShop(t, server.URL(), store.Config{}).requireRefused(store.ErrNotFound)
	assert.Empty(t, server.Client.Keys(t.Context(), "*:history").Val())
}
