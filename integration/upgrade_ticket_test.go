package integration

import (
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// firstWaiting is the number of the first ticket after [createQueue]'s own.
const firstWaiting = 2

// createQueue makes a sequence with one cancelled ticket, as a queue shows its waiting claims only once it has one.
func createQueue(t *testing.T, b build, id string) {
	t.Helper()
	_, err := b.CreateSequence(t.Context(), id, wire.SequenceSpec{})
	require.NoError(t, err)
	_, err = b.CreateTicket(t.Context(), id, wire.TicketRequest{State: "cancelled"})
	require.NoError(t, err)
}

func awaitWorkers(t *testing.T, b build, id string, workers int) {
	t.Helper()
	redistest.Eventually(t, "the waiting claims", func() bool {
		sequence, err := b.Sequence(t.Context(), id)
		require.NoError(t, err)
		return len(sequence.Queues) == 1 && sequence.Queues[0].Workers == int64(workers)
	})
}

func mixedTicketsAreGaplessAndDoneOnce(t *testing.T, both builds) {
	const id, total = "orders", 500
	ctx := t.Context()
	createQueue(t, both[0], id)
	var created, claimed, completed shares
	var numbers [total]int64 // by payload
	var claims [firstWaiting + total]atomic.Int64

	// There is one claim for each ticket. The other build extends it, and completes half of them.
	work := func(n int) {
		own, other := both.pick(n)
		result, err := own.Claim(ctx, id, wire.ClaimRequest{Worker: own.name, TTL: new(ample), Wait: ample})
		if !assert.NoError(t, err) || !assert.NotNil(t, result.Value) {
			return
		}
		ticket, action := result.Value.Ticket, wire.TicketAction{Claim: result.Value.Claim}
		if !assert.Less(t, ticket.Number, int64(len(claims))) {
			return
		}
		claims[ticket.Number].Add(1)
		claimed.add(n)
		_, err = other.ExtendTicket(ctx, id, ticket.ID, action)
		assert.NoError(t, err)
		finisher, _ := both.pick(n / 2)
		action.Result = ticket.Payload
		if _, err = finisher.CompleteTicket(ctx, id, ticket.ID, action); assert.NoError(t, err) {
			completed.add(n / 2)
		}
	}
	const workers = 16
	group := waitingGroup(t)
	group.Go(func() { inParallel(total, workers, work) })
	awaitWorkers(t, both[1], id, workers)
	inParallel(total, 8, func(n int) {
		own, _ := both.pick(n)
		result, err := own.CreateTicket(ctx, id, wire.TicketRequest{Payload: []byte(strconv.Itoa(n))})
		if assert.NoError(t, err) {
			numbers[n] = result.Value.Number
			created.add(n)
		}
	})
	require.False(t, t.Failed(), "the claims would wait in vain")
	group.Wait()
	created.assertFair(t, "creations")
	claimed.assertFair(t, "claims")
	completed.assertFair(t, "completions")

	tickets := collect(t, both[0].Tickets(ctx, id, client.Filter{}))
	require.Len(t, tickets, 1+total)
	require.Equal(t, tickets, collect(t, both[1].Tickets(ctx, id, client.Filter{})))
	for n, ticket := range tickets[1:] {
		require.EqualValues(t, firstWaiting+n, ticket.Number)
		payload, err := strconv.Atoi(string(ticket.Payload))
		require.NoError(t, err)
		require.Equal(t, numbers[payload], ticket.Number)
		require.EqualValues(t, 1, claims[ticket.Number].Load(), "claims of %s", ticket.ID)
		require.Equal(t, 1, ticket.Attempts)
		require.Equal(t, "done", ticket.State)
		require.Equal(t, ticket.Payload, ticket.Result)
	}
	for _, b := range both {
		audit, err := b.AuditSequence(ctx, id)
		require.NoError(t, err)
		assert.Equal(t, wire.Audit{OK: true, Checked: 1 + total, Problems: []string{}}, audit)
	}
}

func mixedClaimsKeepTheirOrder(t *testing.T, both builds) {
	const waiters = 8
	both.bothWays(t, func(t *testing.T, creator, other build) {
		id := "claims-" + creator.name
		createQueue(t, other, id)
		group := waitingGroup(t)
		for n := range waiters {
			waiter, watcher := builds{other, creator}.pick(n)
			group.Go(func() {
				result, err := waiter.Claim(t.Context(), id, wire.ClaimRequest{TTL: new(ample), Wait: ample})
				if assert.NoError(t, err) && assert.NotNil(t, result.Value) {
					assert.EqualValues(t, firstWaiting+n, result.Value.Ticket.Number)
				}
			})
			awaitWorkers(t, watcher, id, n+1)
		}
		for range waiters {
			_, err := creator.CreateTicket(t.Context(), id, wire.TicketRequest{})
			require.NoError(t, err)
		}
		group.Wait()
	})
}
