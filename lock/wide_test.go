package lock_test

import (
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

const wideLeases = 32

func wideKeys(lease int) []string {
	keys := make([]string, 256)
	for n := range keys {
		keys[n] = fmt.Sprint(lease, "-", n)
	}
	return keys
}

func TestWideHoldsAreRenewedAndReleasedAFewToAScript(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{TTL: time.Hour})
	var holds []lock.Hold
	for n := range wideLeases {
		hold, err := p.Lock(t.Context(), lock.HoldRequest{Keys: wideKeys(n), Owner: "owner"})
		require.NoError(t, err)
		holds = append(holds, hold)
	}
	status := p.status("7-200")
	assert.Equal(t, holds[7].Tokens["7-200"], status.Token)
	assert.Equal(t, "owner", status.Owner)

	mostFieldsOf := func(call func(lock.Hold)) int {
		return p.redis.WorkOf(func() {
			var group sync.WaitGroup
			for _, hold := range holds {
				group.Go(func() { call(hold) })
			}
			group.Wait()
		}).MostFields
	}
	assert.Less(t, mostFieldsOf(func(hold lock.Hold) {
		renewed, err := p.Renew(t.Context(), hold.ID)
		assert.NoError(t, err)
		assert.Equal(t, hold.Tokens, renewed.Tokens)
	}), 1100)
	assert.Less(t, mostFieldsOf(func(hold lock.Hold) {
		assert.NoError(t, p.Release(t.Context(), hold.ID))
	}), 1100)
	assert.Equal(t, []string{"meta"}, p.redis.DataFields(mainKey))
}

// wideSteps counts a step in the batches that a process sends.
type wideSteps struct {
	name       string
	mu         sync.Mutex
	sent, most int
}

func (w *wideSteps) note(command []string) []string {
	count := 0
	for _, word := range command {
		if word == w.name {
			count++
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if count > 0 && w.sent == 0 {
		time.Sleep(500 * time.Millisecond) // a slow round trip, during which the other renewals fall due
	}
	w.sent += count
	w.most = max(w.most, count)
	return command
}

func (w *wideSteps) counts() (sent, most int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.sent, w.most
}

func TestWideLeasesRenewThemselvesAFewToABatch(t *testing.T) {
	redistest.SkipIfShort(t)
	for step, leases := range map[string]int{"renew": wideLeases, "join": 256 + wideLeases} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			p := newProcess(t, lock.Config{TTL: 15 * time.Second})
			steps := &wideSteps{name: step}
			p.proxy.Rewrite(steps.note)
			var held []*lock.Lease
			for n := range leases {
				held = append(held, p.take(wideKeys(n)[:64]...))
			}
			redistest.Eventually(t, "the renewals", func() bool {
				sent, _ := steps.counts()
				return sent >= wideLeases
			})
			p.release(held...)
			_, most := steps.counts()
			assert.LessOrEqual(t, most*64, 900, "keys in a batch")
		})
	}
}

// Time on a loaded machine says little, so this compares two families that should cost the same to end.
func TestEndingWideReadersCostsNoMoreThanEndingWidePermits(t *testing.T) {
	t.Parallel()
	p, keys := newProcess(t, lock.Config{}), wideKeys(0)
	cpuSeconds := func() float64 {
		seconds, err := strconv.ParseFloat(p.redis.Info("CPU", "used_cpu_user"), 64)
		require.NoError(t, err)
		return seconds
	}
	costOfBreaking := func(inner lock.HoldRequest) float64 {
		outer := p.hold(lock.HoldRequest{Keys: keys})
		inner.Parent = outer.ID
		for range 48 {
			p.hold(inner)
		}
		before := cpuSeconds()
		_, err := p.Break(t.Context(), lock.BreakRequest{Key: keys[0], Token: outer.Tokens[keys[0]], Force: true})
		require.NoError(t, err)
		return cpuSeconds() - before
	}
	var weighted lock.HoldRequest
	for _, key := range keys {
		weighted.Permits = append(weighted.Permits, lock.Permit{Key: key, Weight: 1, Limit: 100})
	}
	assert.Less(t, costOfBreaking(lock.HoldRequest{Shared: keys}), 4*costOfBreaking(weighted))
}
