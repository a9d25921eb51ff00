package migrate_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/migrate"
	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func eachFixture(t *testing.T, test func(*testing.T, fixture.Fixture)) {
	for _, f := range fixture.All {
		t.Run(f.Name, func(t *testing.T) { test(t, f) })
	}
}

func stateOf(t *testing.T, scope migrate.Scope) migrate.State {
	state, err := scope.State(t.Context())
	require.NoError(t, err)
	return state
}

// step runs one script of a scope's migration in a process that then dies.
func step(t *testing.T, server *redistest.Server, scope migrate.Scope) {
	t.Helper()
	scope.Node = clientWith(t, server, dieAfterwards)
	err := migrate.Run(t.Context(), []migrate.Scope{scope}, nil)
	require.ErrorIs(t, err, errKilled)
	require.ErrorIs(t, err, fault.Unavailable)
	require.NoError(t, scope.Node.Close())
}

func TestAMigrationThatIsKilledAtEveryStepEndsTheSame(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture.Fixture) {
		server := startWith(t, f)
		most := 0
		for _, scope := range scopesOf(t, server, server.Client) {
			steps := 0
			for stateOf(t, scope) != migrate.Current {
				step(t, server, scope)
				steps++
				stamp := server.Client.HGet(t.Context(), scope.Stem+"main", "meta").Val()
				require.Regexp(t, `^3\D`, stamp, "what the releases read as the format, after step %d", steps)
			}
			most = max(most, steps)
		}
		assert.Greater(t, most, 8)
		requireContents(t, migratedContents(t, f), server)
	})
}

func TestMigrationsAtOnceConvertEachRecordOnce(t *testing.T) {
	eachFixture(t, func(t *testing.T, f fixture.Fixture) {
		server := startWith(t, f)
		var processes sync.WaitGroup
		for range 4 {
			processes.Go(func() { assert.NoError(t, migrateAll(t, server)) })
		}
		processes.Wait()
		requireContents(t, migratedContents(t, f), server)
	})
}

func TestAPageThatArrivesAfterTheMigrationChangesNothing(t *testing.T) {
	server := redistest.Start(t)
	addCrowd(t, server.Client, crowd)
	scope := migrate.Scope{Node: server.Client, Kind: "lock", Stem: crowdedLocks}
	step(t, server, scope)

	var inUse map[string]string
	slow := scope
	slow.Node = clientWith(t, server, func(call func() error) error {
		if inUse == nil {
			require.NoError(t, migrate.Run(t.Context(), []migrate.Scope{scope}, nil))
			for n := range crowd {
				server.Do("hdel", crowdedLocks+"main", fmt.Sprint("lID", n)) // the leases are released
			}
			inUse = contents(t, server)
		}
		return call()
	})
	require.NoError(t, migrate.Run(t.Context(), []migrate.Scope{slow}, nil))
	requireContents(t, inUse, server)
}

// A restart gives each hash another order, so a scan's cursor then skips some records and repeats others.
func TestAMigrationGoesOnThroughRestartsThatLoseItsLatestPages(t *testing.T) {
	server := startWith(t, fixture.Format2)
	calls := 0
	client := clientWith(t, server, func(call func() error) error {
		calls++
		if calls%7 == 3 {
			server.Do("save")
		}
		if calls%7 == 6 && calls < 40 {
			server.Restart()
		}
		return call()
	})
	scopes := scopesOf(t, server, client)
	crowded := []migrate.Scope{
		{Node: client, Kind: "coupon", Stem: crowdedCoupons},
		{Node: client, Kind: "lock", Stem: crowdedLocks},
	}
	require.NoError(t, migrate.Run(t.Context(), crowded, nil))
	require.Greater(t, calls, 20)
	require.NoError(t, migrateAll(t, server))
	for _, scope := range scopes {
		require.Equal(t, migrate.Current, stateOf(t, scope))
	}
	requireContents(t, migratedContents(t, fixture.Format2), server)
}

func usedMemory(t *testing.T, server *redistest.Server) int {
	used, err := strconv.Atoi(server.Info("Memory", "used_memory"))
	require.NoError(t, err)
	return used
}

func TestTooLittleMemoryChangesNothingAndSaysHowMuchIsEnough(t *testing.T) {
	server := startWith(t, fixture.Format2)
	addCrowd(t, server.Client, 20_000)
	before := contents(t, server)
	// This is room for any one of the small scopes, which come first.
	limit := usedMemory(t, server) + 2<<20
	server.Do("config", "set", "maxmemory", limit)

	err := migrateAll(t, server)
	require.ErrorIs(t, err, fault.Unsupported)
	requireContents(t, before, server)

	_, advice, _ := strings.Cut(err.Error(), "nothing was changed; ")
	var more int
	_, err = fmt.Sscanf(advice, "raise maxmemory by %d MiB", &more)
	require.NoError(t, err)
	limit += (more + 1) << 20
	server.Do("config", "set", "maxmemory", limit)
	require.NoError(t, migrate.Run(t.Context(), scopesOf(t, server, server.Client), func(int64, int64) {
		require.Less(t, usedMemory(t, server), limit)
	}))
}

func TestAMigrationThatHasBegunFinishesInAFullRedis(t *testing.T) {
	server := startWith(t, fixture.Format2)
	for _, scope := range scopesOf(t, server, server.Client) {
		if stateOf(t, scope) == migrate.Earlier {
			step(t, server, scope)
		}
	}
	server.Do("config", "set", "maxmemory", 1)
	require.NoError(t, migrateAll(t, server))
	requireContents(t, migratedContents(t, fixture.Format2), server)
}

func TestARedisThatHidesThatItIsFullRefusesTheFirstStep(t *testing.T) {
	server := startWith(t, fixture.Format1)
	before := contents(t, server)
	server.Do("acl", "setuser", "default", "-info")
	server.Do("config", "set", "maxmemory", 1)
	err := migrateAll(t, server)
	require.ErrorIs(t, err, fault.Unsupported)
	require.ErrorContains(t, err, "too little memory")
	requireContents(t, before, server)
}

func TestALaterFormatChangesNothing(t *testing.T) {
	for _, stamp := range []string{record("4", "1"), record("4mTOKEN", "3", "1"), "99999999999999999999999"} {
		server := startWith(t, fixture.Format2)
		server.Do("hset", "firstcome:{ticket:zebra}:main", "meta", stamp)
		before := contents(t, server)
		err := migrateAll(t, server)
		require.ErrorIs(t, err, fault.Unsupported)
		assert.ErrorContains(t, err, "this build reads format 3; upgrade firstcome")
		requireContents(t, before, server)
	}
}

func TestTheDocumentedUserCanMigrateAndOneWithoutRenameChangesNothing(t *testing.T) {
	server := startWith(t, fixture.Format2)
	rules := []any{"acl", "setuser", "app", "on", ">secret"}
	for rule := range strings.FieldsSeq(redisenv.ACL("firstcome")) {
		rules = append(rules, rule)
	}
	server.Do(append(rules, "-rename")...)
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), Username: "app", Password: "secret"})
	t.Cleanup(func() { _ = client.Close() })
	before := contents(t, server)
	require.Error(t, migrate.Run(t.Context(), scopesOf(t, server, client), nil))
	requireContents(t, before, server)

	server.Do(rules...)
	require.NoError(t, migrate.Run(t.Context(), scopesOf(t, server, client), nil))
	requireContents(t, migratedContents(t, fixture.Format2), server)
}

func TestEachScriptIsBoundedAndProgressReachesTheTotal(t *testing.T) {
	server := redistest.Start(t)
	addCrowd(t, server.Client, crowd)
	for n := range 100 {
		server.Do("hset", crowdedCoupons+"temporary", fmt.Sprint("large", n), strings.Repeat("x", 60_000))
	}
	var last, all int64
	work := server.WorkOf(func() {
		require.NoError(t, migrate.Run(t.Context(), scopesOf(t, server, server.Client), func(done, total int64) {
			last, all = done, total
		}))
	})
	assert.Less(t, work.MostBytes, 500_000)
	assert.Greater(t, all, int64(3*crowd))
	assert.Equal(t, all, last)
}
