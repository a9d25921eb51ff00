package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/ticket"
)

// workOff returns the rate at which Work empties a queue. Its clock stops when the last ticket is completed.
func (d desk) workOff(total, groups int64) float64 {
	repeat(d.b, callers, total, func(_ int, n int64) error {
		req := ticket.CreateRequest{Sequence: "s", Payload: order}
		if groups > 0 {
			req.Group = numbered("g", n%groups)
		}
		_, err := d.Create(background, req)
		return err
	})
	ctx, stop := context.WithCancel(background)
	defer stop()
	var handled atomic.Int64
	start := time.Now()
	err := d.Work(ctx, ticket.WorkConfig{Sequence: "s", Concurrency: callers},
		func(context.Context, ticket.Ticket) (json.RawMessage, error) {
			if handled.Add(1) == total {
				stop()
			}
			return nil, nil
		})
	elapsed := time.Since(start)
	require.NoError(d.b, err)
	require.Equal(d.b, ticket.Counts{Done: total}, d.counts())
	return float64(total) / elapsed.Seconds()
}

func BenchmarkWorkRate(b *testing.B) {
	const total = 20_000
	server := redistest.Start(b)
	rates := race("Working off a queue, 256 at once",
		rival{"asynq's server", func() float64 { return asynqProcess(b, server, total) }},
		rival{"Work", func() float64 { return newDesk(b, server).workOff(total, 0) }},
		rival{"Work, with 1,000 groups", func() float64 { return newDesk(b, server).workOff(total, 1000) }})
	atLeast("against asynq", rates[1], 2.5)
	atLeast("with groups, against asynq", rates[2], 1.5)
}

func BenchmarkWorkHeldBack(b *testing.B) {
	const heldBack, claimed = 1_000_000, 4000
	on := func(name string, count int64, req ticket.CreateRequest) rival {
		d := newDesk(b, redistest.Start(b))
		create := func(int, int64) error {
			_, err := d.Create(background, req)
			return err
		}
		if req.Group != "" {
			req.State = ticket.Failed // which blocks the rest
			require.NoError(b, create(0, 0))
			req.State = ticket.Waiting
		}
		repeat(b, callers, count, create)
		return rival{name, func() float64 {
			repeat(b, callers, claimed, d.create)
			return repeat(b, callers, claimed, d.process)
		}}
	}
	rates := race("Claiming and completing, behind older tickets in the same queue",
		on("none", 0, ticket.CreateRequest{}),
		on("a million delayed", heldBack, ticket.CreateRequest{Sequence: "s", Queue: "q0", Delay: time.Hour}),
		on("a million blocked in one group", heldBack, ticket.CreateRequest{Sequence: "s", Queue: "q0", Group: "a"}))
	atMost("cost with a million delayed", 1/rates[1], 1.5)
	atMost("cost with a million blocked", 1/rates[2], 1.5)
}

func BenchmarkWorkDue(b *testing.B) {
	server := redistest.Start(b)
	creator, worker := newDesk(b, server), newDesk(b, server)
	ctx, stop := context.WithCancel(background)
	begun, stopped := make(chan time.Time), make(chan error)
	go func() {
		stopped <- worker.Work(ctx, ticket.WorkConfig{Sequence: "s"},
			func(context.Context, ticket.Ticket) (json.RawMessage, error) {
				begun <- time.Now()
				return nil, nil
			})
	}()
	var lateness []time.Duration
	for n := range 24 {
		time.Sleep(20 * time.Millisecond) // so that the worker is waiting
		req := ticket.CreateRequest{Sequence: "s", Delay: time.Duration(5+2*n*n) * time.Millisecond}
		made, err := creator.Create(background, req)
		require.NoError(b, err)
		lateness = append(lateness, (<-begun).Sub(made.Ticket.NotBefore))
	}
	stop()
	require.NoError(b, <-stopped)
	fmt.Printf("\nFrom a ticket's time to its handler, with no server: a median of %v\n", median(lateness))
	atMost("ms at the longest", slices.Max(lateness).Seconds()*1000, 100)
}
