package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hibiken/asynq"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/ticket"
)

var order = []byte(`{"order":123456,"item":"sku-9","quantity":2}`)

type desk struct {
	*ticket.Issuer
	b *testing.B
}

func newDesk(b *testing.B, server *redistest.Server) desk {
	issuer, err := ticket.New(server.Store(), ticket.Config{})
	require.NoError(b, err)
	server.Do("flushall")
	_, _, err = issuer.CreateSequence(background, "s", ticket.SequenceSpec{})
	require.NoError(b, err)
	return desk{issuer, b}
}

func (d desk) create(_ int, n int64) error {
	_, err := d.Create(background, ticket.CreateRequest{Sequence: "s", Payload: order, Queue: numbered("q", n%2)})
	return err
}

func (d desk) process(_ int, n int64) error {
	claim, found, err := d.Claim(background, ticket.ClaimRequest{Sequence: "s", Queue: numbered("q", n%2)})
	if !found {
		return errors.Join(errors.New("no ticket"), err)
	}
	_, err = d.Complete(background, claim.Action(nil))
	return err
}

func (d desk) counts() ticket.Counts {
	s, err := d.Sequence(background, "s")
	require.NoError(d.b, err)
	return s.Counts
}

func asynqEnqueue(b *testing.B, server *redistest.Server, pool int) func(int, int64) error {
	server.Do("flushall")
	client := asynq.NewClientFromRedisClient(connect(b, server, pool))
	return func(int, int64) error {
		_, err := client.Enqueue(asynq.NewTask("order", order))
		return err
	}
}

func asynqProcess(b *testing.B, server *redistest.Server, total int64) float64 {
	repeat(b, callers, total, asynqEnqueue(b, server, 0))
	workers := asynq.NewServer(asynq.RedisClientOpt{Addr: server.Addr()},
		asynq.Config{Concurrency: callers, LogLevel: asynq.FatalLevel})
	defer workers.Shutdown()
	var handled atomic.Int64
	done, start := make(chan struct{}), time.Now()
	require.NoError(b, workers.Start(asynq.HandlerFunc(func(context.Context, *asynq.Task) error {
		if handled.Add(1) == total {
			close(done)
		}
		return nil
	})))
	<-done
	return float64(total) / time.Since(start).Seconds()
}

func BenchmarkTickets(b *testing.B) {
	server := redistest.Start(b)
	enqueue := func(pool int) func() float64 {
		return func() float64 {
			rate, count := saturate(b, callers, asynqEnqueue(b, server, pool))
			require.Equal(b, count, server.Client.LLen(background, "asynq:{default}:pending").Val())
			return rate
		}
	}
	rates := race("Creating tickets, 256 callers", rival{"firstcome", func() float64 {
		d := newDesk(b, server)
		rate, count := saturate(b, callers, d.create)
		require.Equal(b, count, d.counts().Waiting)
		return rate
	}}, rival{"asynq, default pool", enqueue(0)}, rival{"asynq, 256 connections", enqueue(callers)})
	atLeast("against asynq", rates[0]/slices.Max(rates[1:]), 3)

	const total = 10_000
	rates = race("Claiming and completing, 256 workers", rival{"firstcome", func() float64 {
		d := newDesk(b, server)
		repeat(b, callers, total, d.create)
		rate := repeat(b, callers, total, d.process)
		require.Equal(b, ticket.Counts{Done: total}, d.counts())
		return rate
	}}, rival{"asynq", func() float64 { return asynqProcess(b, server, total) }})
	atLeast("against asynq", rates[0]/rates[1], 2)
}

func BenchmarkTicketScale(b *testing.B) {
	small, large := newDesk(b, redistest.Start(b)), newDesk(b, redistest.Start(b))
	repeat(b, callers, 10_000, small.create)
	repeat(b, callers, 1_000_000, large.create)
	page := func(d desk) float64 {
		return repeat(b, 4, 300, func(int, int64) error {
			filter := ticket.Filter{Queue: "q1", State: ticket.Waiting}
			found, err := d.Tickets(background, ticket.Query{Sequence: "s", Filter: filter})
			if len(found.Items) != 100 {
				return errors.Join(errors.New("a short page"), err)
			}
			return nil
		})
	}
	for _, c := range []struct {
		name string
		run  func(desk) float64
	}{
		{"create", func(d desk) float64 { return repeat(b, callers, 4000, d.create) }},
		{"claim and complete", func(d desk) float64 { return repeat(b, callers, 4000, d.process) }},
		{"a filtered page", page},
	} {
		rates := raceOver(longRounds(), fmt.Sprintf("Tickets stored: %s", c.name),
			rival{"ten thousand", func() float64 { return c.run(small) }},
			rival{"a million", func() float64 { return c.run(large) }})
		atMost("cost with a million", rates[0]/rates[1], 1.5)
	}
}
