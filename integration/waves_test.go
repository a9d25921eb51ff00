package integration

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// The callers ask without a pause until the campaign closes. The stock is small for the
// length of a wave, so that even a very slow machine sells it.
func TestThreeServersSellExactlyEachWavesStockAcrossItsEdges(t *testing.T) {
	redistest.SkipIfShort(t)
	const users, stock, length = 48, 40, 3 * time.Second
	_, clients := fleet(t, 3, redistest.StartDurable(t).URL())
	ctx, start := t.Context(), time.Now().Truncate(time.Millisecond).Add(time.Second)
	var waves wire.Waves
	for n := range time.Duration(3) {
		waves = append(waves, wire.Wave{OpensAt: start.Add(n * length), ClosesAt: start.Add((n + 1) * length),
			Stock: stock})
	}
	must(clients[0].CreateCampaign(ctx, "a",
		wire.CampaignSpec{Waves: &waves, PerUserWaveLimit: 1, PerUserLimit: new(3)}))

	var mu sync.Mutex
	var told []wire.Coupon
	inParallel(2*users, 2*users, func(caller int) {
		for turn := caller; ; turn++ {
			result, err := clients[turn%3].Issue(ctx, ask(fmt.Sprint(caller%users), "a"))
			switch {
			case err == nil:
				mu.Lock()
				told = append(told, result.Value.Coupons[0])
				mu.Unlock()
			case errors.Is(err, client.ErrClosed):
				return
			case errors.Is(err, client.ErrNotOpen), errors.Is(err, client.ErrLimitReached):
			case !assert.ErrorIs(t, err, client.ErrSoldOut):
				return
			}
		}
	})

	require.ElementsMatch(t, collect(t, clients[1].Coupons(ctx, "a", "")), told)
	winnersByWave := []map[string]bool{{}, {}, {}}
	for _, c := range told {
		wave := waves[c.Wave-1]
		assert.WithinRange(t, c.IssuedAt, wave.OpensAt, wave.ClosesAt.Add(-time.Millisecond))
		assert.False(t, winnersByWave[c.Wave-1][c.User], "%s won twice in wave %d", c.User, c.Wave)
		winnersByWave[c.Wave-1][c.User] = true
	}
	for _, winners := range winnersByWave {
		assert.Len(t, winners, stock)
	}
	assert.Empty(t, must(clients[2].AuditCampaign(ctx, "a")).Problems)
}
