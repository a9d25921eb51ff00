package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestCouponsAndTicketsNeedARedisThatIsSeenToSync(t *testing.T) {
	for flaw, args := range map[string][]string{
		"no append-only file":      {"--appendonly", "no"},
		"appendfsync is everysec":  {"--appendfsync", "everysec"},
		"syncing during a rewrite": {"--no-appendfsync-on-rewrite", "yes"},
		"hides whether it syncs":   {"--rename-command", "CONFIG", ""},
		"hides INFO":               {"--rename-command", "CONFIG", "", "--rename-command", "INFO", ""},
	} {
		server := redistest.StartDurable(t, args...)
		st := redistest.OpenAsGiven(t, server.URL(), store.Config{})
		_, couponErr := coupon.New(st, coupon.Config{})
		_, ticketErr := ticket.New(st, ticket.Config{})
		for _, err := range []error{couponErr, ticketErr} {
			require.ErrorIs(t, err, store.ErrNotDurable, flaw)
			assert.ErrorContains(t, err, flaw)
			assert.ErrorContains(t, err, "appendfsync always")
			assert.ErrorContains(t, err, "--allow-data-loss")
		}
		lease := must(must(lock.New(st, lock.Config{})).TryAcquire(t.Context(), "k"))
		assert.NoError(t, lease.Release(t.Context()), "locks need none of this")
		openShop(t, server.URL(), store.Config{AllowDataLoss: true}).setUp().sell(1)
	}
}

func TestATestDoublePassesTheStorageCheck(t *testing.T) {
	openShop(t, "redis://"+miniredis.RunT(t).Addr(), store.Config{}).setUp().sell(1)
}

func TestCuringTheStorageNeedsNoNewStore(t *testing.T) {
	server := redistest.StartDurable(t, "--appendfsync", "everysec")
	st := redistest.OpenAsGiven(t, server.URL(), store.Config{})
	_, err := ticket.New(st, ticket.Config{})
	require.ErrorIs(t, err, store.ErrNotDurable)

	server.Do("config", "set", "appendfsync", "always")
	_, _, err = must(ticket.New(st, ticket.Config{})).CreateSequence(t.Context(), "s", ticket.SequenceSpec{})
	assert.NoError(t, err)
}

// restartWith adds a line to the server's configuration file, and restarts it.
func restartWith(t *testing.T, server *redistest.Server, line string) {
	file := filepath.Join(server.Client.ConfigGet(t.Context(), "dir").Val()["dir"], "redis.conf")
	require.NoError(t, os.WriteFile(file, append(must(os.ReadFile(file)), line...), 0o600))
	server.Restart()
}

func TestANewPrimaryIsCheckedBeforeItTakesAWrite(t *testing.T) {
	slowTest(t)
	server := redistest.StartWith(t, redistest.Options{Config: "appendonly yes\nappendfsync always\n"})
	s := openShop(t, server.URL(), store.Config{}).setUp()

	restartWith(t, server, "appendfsync everysec\n")
	s.requireRefused(store.ErrNotDurable)
	assert.NoError(t, s.lock())
	assert.Zero(t, must(must(coupon.New(s.store, coupon.Config{})).Campaign(t.Context(), "a")).Issued, "reads go on")

	restartWith(t, server, "appendfsync always\nmaxmemory-policy allkeys-lru\n")
	require.ErrorIs(t, s.lock(), store.ErrUnsupported)
	s.requireRefused(store.ErrUnsupported)

	server.Do("config", "set", "maxmemory-policy", "noeviction")
	redistest.Eventually(t, "the cure to be seen", func() bool { return !errors.Is(s.issue(), store.ErrUnsupported) })
	s.sell(1)
}
