package bench

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

const (
	shortLine = 500
	longLine  = 50_000
	// lineSpan is for how long a line is measured. It takes in several heartbeats and garbage collections.
	lineSpan = 4 * time.Second
)

// scarce is something that callers wait for, in an empty Redis.
type scarce struct {
	// block takes it, so that callers line up.
	block  func() (open func())
	length func() int64
}

// passer waits for something scarce as the nth caller, and gives it straight back.
type passer func(ctx context.Context, n int64) error

type lineKind struct {
	name string
	make func(testing.TB, *store.Store) scarce
	pass func(*store.Store) passer
}

var lineKinds = []lineKind{{"One key", keyLine, passKey}, {"IssueWith", campaignLine, passCampaign}}

func passKey(st *store.Store) passer {
	locks, _ := lock.New(st, lock.Config{}) // the zero Config is valid
	return func(ctx context.Context, _ int64) error {
		return locks.Do(ctx, []string{"hot"}, func(context.Context, *lock.Lease) error { return nil })
	}
}

func passCampaign(st *store.Store) passer {
	issuer, _ := coupon.New(st, coupon.Config{}) // likewise
	return func(ctx context.Context, n int64) error {
		req := coupon.Request{User: numbered("user-", n), Campaigns: []string{"drop"}, IdempotencyKey: "k"}
		_, err := issuer.IssueWith(ctx, req, func(context.Context, coupon.Grant) error { return nil })
		return err
	}
}

func keyLine(b testing.TB, st *store.Store) scarce {
	locks, err := lock.New(st, lock.Config{})
	require.NoError(b, err)
	return scarce{
		block: func() func() {
			lease, err := locks.Acquire(background, "hot")
			require.NoError(b, err)
			return func() { require.NoError(b, lease.Release(background)) }
		},
		length: func() int64 {
			status, err := locks.Inspect(background, "hot")
			require.NoError(b, err)
			return status.Waiting
		},
	}
}

func campaignLine(b testing.TB, st *store.Store) scarce {
	issuer, err := coupon.New(st, coupon.Config{})
	require.NoError(b, err)
	_, _, err = issuer.CreateCampaign(background, "drop", coupon.CampaignSpec{Stock: plenty})
	require.NoError(b, err)
	return scarce{
		block: func() func() {
			hold, err := issuer.Lock(background, coupon.LockRequest{Campaign: "drop", TTL: time.Hour})
			require.NoError(b, err)
			return func() { require.NoError(b, issuer.Release(background, hold.ID)) }
		},
		length: func() int64 {
			campaign, err := issuer.Campaign(background, "drop")
			require.NoError(b, err)
			return campaign.Waiting
		},
	}
}

// crowd is callers that each join a line again as soon as they have been served.
type crowd struct {
	served, failed atomic.Int64
	disperse       func()
}

func startCrowd(ctx context.Context, pass passer, callers int) *crowd {
	ctx, cancel := context.WithCancel(ctx)
	var group sync.WaitGroup
	var next atomic.Int64
	c := &crowd{disperse: func() {
		cancel()
		group.Wait()
	}}
	for range callers {
		group.Go(func() {
			for ctx.Err() == nil {
				if err := pass(ctx, next.Add(1)); err == nil {
					c.served.Add(1)
				} else if ctx.Err() == nil {
					c.failed.Add(1)
				}
			}
		})
	}
	return c
}

func awaitLength(b *testing.B, l scarce, callers int) {
	redistest.Eventually(b, "the line", func() bool {
		time.Sleep(50 * time.Millisecond)
		return l.length() == int64(callers)
	})
}

func openAt(b *testing.B, url string) *store.Store {
	st, err := store.Open(background, url, store.Config{AllowDataLoss: true})
	require.NoError(b, err)
	return st
}

// urlAt returns the URL of a Redis that is this far away.
func urlAt(b *testing.B, server *redistest.Server, distance time.Duration) string {
	if distance == 0 {
		return server.URL()
	}
	return redistest.NewRelay(b, server.Addr(), distance)
}

// flow returns the rate at which a line of some length is served, and whether a bystander lost
// its lease meanwhile. The bystander holds its key from before the crowd comes until it has gone.
func flow(b *testing.B, url string, kind lineKind, callers int) (rate float64, lost bool) {
	st := openAt(b, url)
	defer func() { require.NoError(b, st.Close()) }()
	locks, err := lock.New(st, lock.Config{TTL: 2 * time.Second})
	require.NoError(b, err)
	bystander, err := locks.Acquire(background, "unrelated")
	require.NoError(b, err)

	l := kind.make(b, st)
	open := l.block()
	c := startCrowd(background, kind.pass(st), callers)
	awaitLength(b, l, callers)
	open()
	start := time.Now()
	time.Sleep(lineSpan)
	rate = float64(c.served.Load()) / time.Since(start).Seconds()
	c.disperse()
	require.Zero(b, c.failed.Load())
	return rate, bystander.Release(background) != nil
}

// BenchmarkCrowd compares a long line with a short one.
func BenchmarkCrowd(b *testing.B) {
	server := redistest.Start(b)
	for _, distance := range []time.Duration{0, time.Millisecond} {
		url := urlAt(b, server, distance)
		for _, kind := range lineKinds {
			var losses float64
			entrant := func(callers int) rival {
				return rival{fmt.Sprint(callers, " waiters"), func() float64 {
					server.Do("flushall")
					rate, lost := flow(b, url, kind, callers)
					if lost {
						losses++
					}
					return rate
				}}
			}
			title := fmt.Sprintf("%s, with Redis %v away", kind.name, distance)
			rates := raceOver(longRounds(), title, entrant(shortLine), entrant(longLine))
			atLeast("the long line's rate against the short one's", rates[1], 0.7)
			atMost("runs in which an unrelated lease of 2 s was lost", losses, 0)
		}
	}
}
