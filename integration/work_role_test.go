package integration

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/ticket"
)

const (
	workSequence = "jobs"
	// jobLog is a Redis list of jobEntry, which firstcome knows nothing of.
	jobLog = "job-log"
	// throughLibrary takes the place of a server's URL for a worker that needs none.
	throughLibrary = "library"

	jobStarted   = "started"
	jobFailed    = "failed"
	jobSucceeded = "succeeded"
)

// jobEntry is the start or the end of one call of a handler.
type jobEntry struct {
	// Run names the call. A call that succeeds gives it as the ticket's result.
	Run     string
	Event   string
	Process string
	Number  int64
	Attempt int
	// These are by Redis's clock. Extensions can only make the claim last longer.
	ClaimedAt    time.Time
	ClaimedUntil time.Time
}

func init() {
	roles["group worker"] = playGroupWorker
	roles["stopping worker"] = playStoppingWorker
}

func stallKey(process string) string { return "stall:" + process }

// playGroupWorker logs its jobs, and fails one in five. Once its stall key exists it ends no job that it starts.
func playGroupWorker(a *actor) {
	through := a.args[0]
	process := a.args[1]
	config := ticket.WorkConfig{Concurrency: must(strconv.Atoi(a.args[2])), TTL: 2 * time.Second}
	a.workUntilSIGTERM(through, config, func(_ context.Context, held ticket.Ticket) (json.RawMessage, error) {
		entry := jobEntry{
			Run:          rand.Text(),
			Process:      process,
			Number:       held.Number,
			Attempt:      held.Attempts,
			ClaimedAt:    held.UpdatedAt,
			ClaimedUntil: held.ClaimedUntil,
		}
		a.logJob(entry, jobStarted)
		if must(a.redis.Exists(a.ctx, stallKey(process)).Result()) > 0 {
			fmt.Println("stalled")
			<-a.ctx.Done()
		}
		time.Sleep(mathrand.N(10 * time.Millisecond)) // the work
		if mathrand.IntN(5) == 0 {
			a.logJob(entry, jobFailed)
			return nil, errors.New("bad luck")
		}
		a.logJob(entry, jobSucceeded)
		return json.Marshal(entry.Run)
	})
}

func (a *actor) logJob(entry jobEntry, event string) {
	entry.Event = event
	check(a.redis.RPush(a.ctx, jobLog, must(json.Marshal(entry))).Err())
}

// playStoppingWorker has jobs that last until a cue, until their context ends, or for ever.
func playStoppingWorker(a *actor) {
	through := a.args[0]
	until := a.args[1]
	// No claim lapses within a test, so only the worker can have ended one.
	config := ticket.WorkConfig{Grace: must(time.ParseDuration(a.args[2])), TTL: 10 * time.Minute}
	a.workUntilSIGTERM(through, config, func(ctx context.Context, held ticket.Ticket) (json.RawMessage, error) {
		fmt.Println(held.ID, "begun")
		switch until {
		case "cue":
			a.await("finish")
		case "context":
			<-ctx.Done()
		case "never":
			<-a.ctx.Done()
		}
		return json.RawMessage(`"finished"`), context.Cause(ctx)
	})
}

// workUntilSIGTERM prints "ready" once it can take the signal, and "stopping" once Work's context has ended.
func (a *actor) workUntilSIGTERM(through string, config ticket.WorkConfig, handler ticket.Handler) {
	ctx, cancel := context.WithCancel(a.ctx)
	defer cancel()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		fmt.Println("stopping")
	}()
	fmt.Println("ready")

	config.Sequence = workSequence
	config.OnError = func(err error) { fmt.Println("reported:", err) }
	if through == throughLibrary {
		check(must(ticket.New(a.store, ticket.Config{})).Work(ctx, config, handler))
		return
	}
	c := must(client.New(client.Config{Servers: []string{through}}))
	defer c.Close()
	remote := client.WorkConfig{
		Sequence:    config.Sequence,
		Concurrency: config.Concurrency,
		Grace:       config.Grace,
		TTL:         config.TTL,
		OnError:     config.OnError,
	}
	check(c.Work(ctx, remote, func(ctx context.Context, held wire.Ticket) (json.RawMessage, error) {
		return handler(ctx, ticket.Ticket{
			ID:           held.ID,
			Number:       held.Number,
			Attempts:     held.Attempts,
			UpdatedAt:    held.UpdatedAt,
			ClaimedUntil: held.ClaimedUntil,
		})
	}))
}
