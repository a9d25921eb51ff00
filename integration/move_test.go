package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// withOrders makes the sequence "orders" with some tickets.
func withOrders(t *testing.T, server *redistest.Server, count int) *ticket.Issuer {
	tickets := must(ticket.New(server.Store(), ticket.Config{}))
	_, _, err := tickets.CreateSequence(t.Context(), "orders", ticket.SequenceSpec{})
	check(err)
	for range count {
		must(order(t, tickets))
	}
	return tickets
}

func order(t *testing.T, tickets *ticket.Issuer) (int64, error) {
	result, err := tickets.Create(t.Context(), ticket.CreateRequest{Sequence: "orders"})
	return result.Ticket.Number, err
}

func orderAt(t *testing.T, server *redistest.Server) (int64, error) {
	return order(t, must(ticket.New(server.Store(), ticket.Config{})))
}

func TestOnlyBothHalvesOfAMoveStartACopyRunning(t *testing.T) {
	t.Parallel()
	from, plain, moved := redistest.StartDurable(t), newPath(t), newPath(t)
	source := withOrders(t, from, 2)
	tool(t, 0, "backup", plain, "--redis", from.URL())
	assert.Contains(t, tool(t, 1, "backup", "--move", plain, "--redis", from.URL()), "never replaces")
	must(order(t, source))
	tool(t, 0, "backup", "--move", moved, "--redis", from.URL())
	_, err := order(t, source)
	require.ErrorIs(t, err, store.ErrRewound)

	for _, args := range [][]string{{plain}, {plain, "--move"}, {moved}} {
		to := redistest.StartDurable(t)
		assert.Contains(t, tool(t, 0, append([]string{"restore", "--redis", to.URL()}, args...)...), "accept-loss")
		_, err = orderAt(t, to)
		require.ErrorIs(t, err, store.ErrRewound, args)
		assert.Contains(t, tool(t, 1, "doctor", "--redis", to.URL()), `"orders" is stopped. It was restored`)
	}

	to := redistest.StartDurable(t)
	assert.NotContains(t, tool(t, 0, "restore", moved, "--move", "--redis", to.URL()), "accept-loss")
	assert.EqualValues(t, 4, must(orderAt(t, to)))
	tickets := must(ticket.New(to.Store(), ticket.Config{}))
	must(tickets.DeleteSequence(t.Context(), ticket.DeleteRequest{Sequence: "orders", IdempotencyKey: "k"}))
	assert.Contains(t, tool(t, 0, "restore", moved, "--move", "--redis", to.URL()), "accept-loss", "a second time")
	assert.Contains(t, tool(t, 0, "accept-loss", "--sequence", "orders", "--next", "9", "--redis", to.URL()), "from 9")
	assert.EqualValues(t, 9, must(order(t, tickets)))

	assert.Contains(t, tool(t, 0, "accept-loss", "--all", "--redis", from.URL()), "stays sealed")
	assert.Contains(t, tool(t, 0, "accept-loss", "--all", "--unseal", "--redis", from.URL()), "Started")
	assert.EqualValues(t, 4, must(order(t, source)))
}

func TestARestoreKeepsWhatItsEmptyDestinationKnowsOfTheLoss(t *testing.T) {
	t.Parallel()
	for _, isAcceptedFirst := range []bool{false, true} {
		server, file := redistest.Start(t), newPath(t)
		tickets := withOrders(t, server, 2)
		tool(t, 0, "backup", file, "--redis", server.URL())
		must(order(t, tickets))
		server.Restart()
		server.SkipGrace("firstcome")
		redistest.Eventually(t, "the stop", func() bool {
			loss, _ := tickets.Loss(t.Context(), "orders")
			return loss != nil
		})
		const temporary = "firstcome:{ticket:orders}:temporary"
		server.Do("hset", temporary, "bresent", "7")
		server.Do("expire", temporary, 3600)
		if isAcceptedFirst {
			tool(t, 0, "accept-loss", "--all", "--redis", server.URL())
		}
		assert.Contains(t, tool(t, 1, "backup", newPath(t), "--redis", server.URL()), "there is no data")
		before := server.Data()
		assert.Contains(t, tool(t, 69, "restore", file, "--redis", server.URL()), "--allow-data-loss")
		assert.Equal(t, before, server.Data())

		tool(t, 0, "restore", file, "--redis", server.URL(), "--allow-data-loss")
		assert.Equal(t, "7", server.Client.HGet(t.Context(), temporary, "bresent").Val())
		tool(t, 0, "accept-loss", "--all", "--redis", server.URL())
		assert.EqualValues(t, 4, must(order(t, tickets)))
	}
}

func TestADataDirectoryIsStoppedOrMovedUnderAnyPrefix(t *testing.T) {
	t.Parallel()
	for _, env := range [][]string{noRedis, onPath(t, map[string]string{"redis-server": realRedis})} {
		dir, file := newPath(t), newPath(t)
		issue := func(dir string) error {
			server := apitest.Serve(t, env, "--data-dir", dir, "--prefix", "own")
			defer stop(t, server)
			createCampaign(t, clientOf(t, server), "a", 9)
			_, err := clientOf(t, server).Issue(t.Context(), ask(dir, "a"))
			return err
		}
		run := func(want int, args ...string) {
			output, status := apitest.Run(t, env, args...)
			require.Equal(t, want, status, output)
		}
		server := apitest.Serve(t, env, "--data-dir", dir, "--prefix", "own")
		createCampaign(t, clientOf(t, server), "a", 9)
		stop(t, server)
		run(0, "backup", "--move", file, "--data-dir", dir)
		moved, copied := newPath(t), newPath(t)
		run(0, "restore", "--move", file, "--data-dir", moved, "--prefix", "own")
		run(1, "restore", file, "--data-dir", copied) // with the wrong prefix, it can audit nothing
		require.NoError(t, issue(moved))
		require.ErrorIs(t, issue(copied), client.ErrRewound)
		require.ErrorIs(t, issue(dir), client.ErrRewound)
	}
}

func TestAFailedMoveSaysThatItsSourceIsSealed(t *testing.T) {
	t.Parallel()
	from, file := redistest.StartDurable(t), newPath(t)
	withOrders(t, from, 1)
	from.Do("set", "firstcome:{ticket:orders}:groups", "of the wrong type")
	assert.Contains(t, tool(t, 1, "backup", "--move", file, "--redis", from.URL()), "may be sealed")
	assert.Empty(t, must(os.ReadDir(filepath.Dir(file))))
}

func TestAMoveOfAnEarlierFormatLeavesItsSourceUnmigrated(t *testing.T) {
	t.Parallel()
	from, to, file := startWith(t, fixture.Format1), redistest.StartDurable(t), newPath(t)
	before := scopeData(from)
	tool(t, 0, "backup", "--move", file, "--redis", from.URL())
	sealed := strings.Count(tool(t, 0, "losses", "--redis", from.URL()), "sealed")
	require.Positive(t, sealed)
	assert.NotContains(t, tool(t, 0, "restore", "--move", file, "--redis", to.URL()), "accept-loss")
	unsealed := tool(t, 0, "accept-loss", "--all", "--unseal", "--redis", from.URL())
	assert.Equal(t, sealed, strings.Count(unsealed, "Started"))
	assert.Equal(t, before, scopeData(from))
}

func TestAnOperatorAcceptsARestoreInTheConsoleAndThroughAServer(t *testing.T) {
	c, ctx := openConsole(t), t.Context()
	from, file := redistest.StartDurable(t), newPath(t)
	withOrders(t, from, 2)
	createCampaign(t, clientOf(t, apitest.Serve(t, nil, "--redis", from.URL())), "a", 9)
	tool(t, 0, "backup", file, "--redis", from.URL())
	tool(t, 0, "restore", file, "--redis", c.redis.URL())
	c.signIn("ops")
	c.awaitText("#alarms", `The sequence "orders" is stopped`)
	c.awaitText("#status", "Needs attention")
	c.look("stopped")
	c.server.Await("alarm=rewound")
	c.press("#alarms p:last-child button")
	c.confirm("next", "50")
	assert.EqualValues(t, 50, must(c.admin.CreateTicket(ctx, "orders", wire.TicketRequest{})).Value.Number)

	as := func(key string, want int, args ...string) string {
		env := []string{"FIRSTCOME_ADMIN_KEY=" + consoleKey(key), "FIRSTCOME_SERVER=" + c.server.URL}
		output, status := apitest.Run(t, env, args...)
		require.Equal(t, want, status, output)
		return output
	}
	assert.Contains(t, as("ops", 3, "coupon", "issue", "a", "--user", "u"), "firstcome losses")
	assert.Contains(t, as("finance", 0, "losses"), `the namespace "default" is stopped`)
	as("checkout", 5, "accept-loss")
	as("outlet", 5, "accept-loss")
	as("outlet", 5, "accept-loss", "--sequence", "orders")
	as("outlet", 5, "forget-replicas")
	as("ops", 2, "accept-loss", "--sequence", "")
	as("ops", 2, "accept-loss", "--next", "5")
	as("ops", 0, "forget-replicas")
	assert.Contains(t, as("ops", 0, "accept-loss", "--all"), `Started the namespace "default"`)
	c.awaitText("#status", "Live")
}
