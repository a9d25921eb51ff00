package integration

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

// ample is a TTL or a wait that does not end while a test runs.
const ample = wire.Duration(time.Minute)

// build is a client of one version's server.
type build struct {
	*client.Client
	name string
}

// builds holds the latest release and this checkout, which share a Redis as they do in a rolling upgrade.
type builds [2]build

// pick deals work to the builds in turn. It returns the one whose turn is n, and the other.
func (b builds) pick(n int) (own, other build) { return b[n%2], b[(n+1)%2] }

// bothWays runs a test twice, with the builds in each other's place the second time.
func (b builds) bothWays(t *testing.T, test func(t *testing.T, first, second build)) {
	for n := range b {
		first, second := b.pick(n)
		t.Run(first.name+" first", func(t *testing.T) { test(t, first, second) })
	}
}

// shares counts what each build did.
type shares [2]atomic.Int64

// add counts for the build that [builds.pick] gives n to.
func (s *shares) add(n int) { s[n%2].Add(1) }

// assertFair fails if a build did under a fifth of the work, as the test would then say little about mixing them.
func (s *shares) assertFair(t *testing.T, what string) {
	t.Helper()
	release, current := s[0].Load(), s[1].Load()
	t.Logf("%s: %d through the release, %d through this checkout", what, release, current)
	assert.Greater(t, 5*min(release, current), release+current, "one build did too few of the %s", what)
}

// waitingGroup returns a group that the test outlasts even if it fails early, which cancels its context.
func waitingGroup(t *testing.T) *sync.WaitGroup {
	var group sync.WaitGroup
	t.Cleanup(group.Wait)
	return &group
}

func TestTheReleaseAndThisBuildShareOneRedis(t *testing.T) {
	redistest.SkipIfShort(t)
	server := redistest.Start(t)
	url := server.URL()
	release := apitest.ServeRelease(t, nil, "--redis", url)
	current := apitest.Serve(t, nil, "--redis", url)
	t.Run("the release respects heartbeats and bundles", func(t *testing.T) {
		releaseRespectsWhatItCannotRead(t, server, clientOf(t, release))
	})
	t.Run("the release refuses a namespace that has had readers", func(t *testing.T) {
		locks := must(lock.New(server.Store(), lock.Config{Namespace: "readers"}))
		must(locks.AcquireWith(t.Context(), lock.Request{Shared: []string{"k"}}))
		old := apitest.Client(t, client.Config{Servers: []string{release.URL}, Namespace: "readers",
			Retries: client.NoRetries})
		_, err := old.AcquireLease(t.Context(), wire.LeaseRequest{Keys: []string{"k"}})
		assert.ErrorContains(t, err, "format 2")
	})
	for _, part := range []struct {
		name string
		test func(*testing.T, builds)
	}{
		{"stock is exact", mixedStockIsExact},
		{"keys replay", mixedKeysReplay},
		{"a coupon is redeemed once", mixedCouponIsRedeemedOnce},
		{"a campaign's line keeps its order", mixedLineKeepsItsOrder},
		{"tickets are gapless and done once", mixedTicketsAreGaplessAndDoneOnce},
		{"waiting claims keep their order", mixedClaimsKeepTheirOrder},
		{"a key has one holder", mixedKeyHasOneHolder},
		{"a key's queue keeps its order", mixedQueueKeepsItsOrder},
		{"leases nest", mixedLeasesNest},
	} {
		t.Run(part.name, func(t *testing.T) {
			part.test(t, builds{{clientOf(t, release), "release"}, {clientOf(t, current), "current"}})
		})
	}
}
