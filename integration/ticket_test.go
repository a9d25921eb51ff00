package integration

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/ticket"
)

// persistent returns a client that keeps retrying across these servers.
func persistent(t *testing.T, servers ...*apitest.Server) *client.Client {
	config := client.Config{Retries: 12, HTTPClient: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}}}
	for _, server := range servers {
		config.Servers = append(config.Servers, server.URL)
	}
	c := must(client.New(config))
	t.Cleanup(c.Close)
	return c
}

func TestNumbersStayGaplessWhileServersDieAndRepliesAreLost(t *testing.T) {
	redistest.SkipIfShort(t)
	const total = 30_000
	proxy := redistest.NewProxy(t, redistest.StartDurable(t).Addr())
	servers, _ := fleet(t, 3, proxy.URL())
	var clients []*client.Client
	for n := range servers {
		clients = append(clients, persistent(t, slices.Concat(servers[n:], servers[:n])...))
	}
	must(clients[0].CreateSequence(t.Context(), "s", wire.SequenceSpec{}))
	random, dropped := rand.New(rand.NewPCG(1, 2)), 0
	proxy.Inject(func([]byte) redistest.Fault {
		if random.IntN(50) > 0 {
			return redistest.Pass
		}
		dropped++
		return redistest.DropReply
	})
	numbers := make([]int64, total)
	var restarting sync.Mutex
	inParallel(total, 96, func(i int) {
		if i%5000 == 2500 {
			restarting.Lock()
			servers[i/5000%3].Restart()
			restarting.Unlock()
		}
		result, err := clients[i%3].CreateTicket(t.Context(), "s", wire.TicketRequest{Payload: []byte(strconv.Itoa(i))})
		assert.NoError(t, err)
		numbers[i] = result.Value.Number
	})
	proxy.Inject(nil)
	assert.Greater(t, dropped, 3)
	tickets := collect(t, clients[0].Tickets(t.Context(), "s", client.Filter{}))
	require.Len(t, tickets, total)
	for n, each := range tickets {
		require.EqualValues(t, n+1, each.Number)
		require.Equal(t, each.Number, numbers[must(strconv.Atoi(string(each.Payload)))])
	}
	assert.Empty(t, must(clients[0].AuditSequence(t.Context(), "s")).Problems)
}

func init() {
	// It prints each claim with Redis's times for its start and end. One that is told to stall keeps its third.
	roles["worker"] = func(a *actor) {
		tickets := must(ticket.New(a.store, ticket.Config{TTL: time.Second}))
		for n := 1; ; n++ {
			claim, found, err := tickets.Claim(a.ctx, ticket.ClaimRequest{Sequence: "s", Wait: time.Minute})
			if check(err); !found {
				return
			}
			held := claim.Ticket
			report := func(end time.Time, outcome string) {
				fmt.Println(held.Number, held.Attempts, held.UpdatedAt.UnixMilli(), end.UnixMilli(), outcome)
			}
			if n == 3 && a.args[0] == "stall" {
				report(held.ClaimedUntil, "stalled")
				<-a.ctx.Done()
			}
			time.Sleep(5 * time.Millisecond) // the work
			if result, err := tickets.Complete(a.ctx, claim.Action(nil)); err == nil {
				report(result.Ticket.UpdatedAt, "completed")
			} else {
				report(held.ClaimedUntil, "lost")
			}
		}
	}
}

func TestTwentyWorkersCompleteEachTicketOnceInOrder(t *testing.T) {
	redistest.SkipIfShort(t)
	const total = 600
	server := redistest.StartDurable(t)
	tickets := must(ticket.New(server.Store(), ticket.Config{}))
	_, _, err := tickets.CreateSequence(t.Context(), "s", ticket.SequenceSpec{MaxAttempts: ticket.Unlimited})
	require.NoError(t, err)
	must(tickets.Create(t.Context(), ticket.CreateRequest{Sequence: "s", State: ticket.Cancelled}))
	var workers []*apitest.Process
	for n := range 20 {
		workers = append(workers, play(t, server.URL(), "worker", []string{"stall", "work", "work", "work"}[n%4]))
	}
	redistest.Eventually(t, "the workers", func() bool {
		return must(tickets.Sequence(t.Context(), "s")).Queues[0].Workers == 20
	})
	inParallel(total, 8, func(int) { must(tickets.Create(t.Context(), ticket.CreateRequest{Sequence: "s"})) })
	for n := 0; n < 20; n += 4 {
		workers[n].Await("stalled")
		workers[n].Kill()
	}
	var log string
	redistest.Eventually(t, "every completion", func() bool {
		log = ""
		for _, worker := range workers {
			log += worker.Output()
		}
		return strings.Count(log, "completed") >= total
	})

	type span struct {
		number, attempt, from, to int64
		end                       string
	}
	var spans []span
	for line := range strings.Lines(log) {
		var s span
		must(fmt.Sscan(line, &s.number, &s.attempt, &s.from, &s.to, &s.end))
		spans = append(spans, s)
	}
	slices.SortFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.attempt, b.attempt))
	})
	var firstClaimed int64
	for n, s := range spans {
		if s.attempt == 1 {
			require.GreaterOrEqual(t, s.from, firstClaimed, "T%d was claimed before a lower number", s.number)
			firstClaimed = s.from
		} else {
			require.NotEqual(t, "completed", spans[n-1].end)
			require.GreaterOrEqual(t, s.from, spans[n-1].to, "T%d was under two claims", s.number)
		}
	}
	assert.GreaterOrEqual(t, len(spans), total+5)
	assert.EqualValues(t, total, must(tickets.Sequence(t.Context(), "s")).Counts.Done)
}

func TestTheWorkerExampleRuns(t *testing.T) {
	redistest.SkipIfShort(t)
	program := apitest.Build(t, "examples/worker")
	worker := apitest.Start(t, apitest.Command(nil, program, "-redis", redistest.StartDurable(t).URL(), "-add", "2"))
	worker.Await(`T2 done: {"order":2}`)
	worker.Signal(syscall.SIGINT)
	finish(t, worker)
}
