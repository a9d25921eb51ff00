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

func TestThreeServersGiveExactlyTheStock(t *testing.T) {
	redistest.SkipIfShort(t)
	servers, clients := fleet(t, 3, redistest.StartDurable(t).URL())
	_, err := clients[0].CreateCampaign(t.Context(), "a", wire.CampaignSpec{Stock: new(int64(1000))})
	require.NoError(t, err)
	var won winners
	inParallel(10_000, 96, func(i int) {
		// Every other user's second click carries the first one's key.
		user := i / 2
		key := client.WithKey(fmt.Sprint(i % 2 * (user % 2)))
		result, err := clients[i%3].Issue(t.Context(), ask(fmt.Sprint(user), "a"), key)
		if err == nil {
			won.add(t, result.Value.Coupons[0])
		} else if !errors.Is(err, client.ErrLimitReached) {
			assert.ErrorIs(t, err, client.ErrSoldOut)
		}
	})
	servers[0].Kill()
	servers[1].Kill()
	agree(t, clients[2], "a", 1000, won.coupons)
}

func TestTheEarliestWinAfterALongLock(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	_, clients := fleet(t, 2, redistest.StartDurable(t).URL())
	createCampaign(t, clients[0], "a", 20)
	lease, err := clients[0].LockCampaign(t.Context(), "a", wire.CampaignLockRequest{TTL: new(ample)})
	require.NoError(t, err)
	held := time.After(5 * time.Second)
	var group sync.WaitGroup
	for i := range 60 {
		group.Go(func() {
			result, err := clients[i%2].Issue(t.Context(), ask(fmt.Sprint(i), "a"))
			if i >= 20 {
				assert.ErrorIs(t, err, client.ErrSoldOut)
			} else if assert.NoError(t, err) {
				assert.EqualValues(t, i+1, result.Value.Coupons[0].Rank)
			}
		})
		awaitLine(t, clients[0], "a", i+1)
	}
	<-held
	require.NoError(t, clients[1].ReleaseLease(t.Context(), lease.Value.ID))
	group.Wait()
}

func TestADeadServersRequestKeepsItsPlace(t *testing.T) {
	servers, clients := fleet(t, 2, redistest.StartDurable(t).URL())
	createCampaign(t, clients[0], "a", 1)
	lease, err := clients[0].LockCampaign(t.Context(), "a", wire.CampaignLockRequest{TTL: new(ample)})
	require.NoError(t, err)
	var group sync.WaitGroup
	for i, want := range []error{client.ErrOutcomeUnknown, client.ErrSoldOut} {
		group.Go(func() {
			_, err := clients[i].Issue(t.Context(), ask(fmt.Sprint(i), "a"), client.WithKey("k"))
			assert.ErrorIs(t, err, want)
		})
		awaitLine(t, clients[1], "a", i+1)
	}
	servers[0].Kill()
	require.NoError(t, clients[1].ReleaseLease(t.Context(), lease.Value.ID))
	group.Wait()
	retry, err := clients[1].Issue(t.Context(), ask("0", "a"), client.WithKey("k"))
	require.NoError(t, err)
	assert.True(t, retry.Replayed)
}
