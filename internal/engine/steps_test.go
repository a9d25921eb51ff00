package engine_test

// This file has all that the suite knows of the programs: their steps, replies and keys.

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/lua"
)

var (
	ticketProgram = engine.Compile(lua.Ticket)
	lockProgram   = engine.Compile(lua.Lock)
)

func initStep() codec.Step { return ticketscript.Init{Prefix: "T", Start: 1, MaxAttempts: 3}.Step() }

// createStep takes the next ticket number, so it shows how often it ran, and in which order.
func createStep() codec.Step { return createWithStep("", "") }

// createWithStep replies with the whole of an earlier ticket that has the fingerprint, if there is one.
func createWithStep(payload, fingerprint string) codec.Step {
	return ticketscript.Create{State: "w", Queue: "default", Payload: payload, Fingerprint: fingerprint}.Step()
}

// ticketNumber reads the reply to a create step.
func ticketNumber(reply codec.Reply) int64 {
	if reply.Kind == codec.Brief {
		return codec.ParseInt(ticketscript.ReadBriefView(reply.Part()).Number)
	}
	reply.Text() // whether the step made the ticket
	return codec.ParseInt(ticketscript.ReadTicketView(reply.Part()).Number)
}

// ticketsKey names the hash that has a field for each ticket.
func ticketsKey(s engine.Scope) string { return engine.KeyStem(prefix, "ticket", s.Name()) + "bodies" }

func ticketBatchRecordKey(s engine.Scope) string {
	return engine.KeyStem(prefix, "ticket", s.Name()) + "batch:" + s.Engine().ID()
}

// acquireStep asks for the suite's one key, for longer than any test runs.
func acquireStep(phase, secret string, wait time.Duration) codec.Step {
	return lockscript.Acquire{
		Phase: phase, Secret: secret, Keys: []string{"key"}, TTL: time.Hour, Wait: wait, Owner: "owner",
	}.Step()
}

func releaseStep(secret string) codec.Step {
	return lockscript.Release{Secret: secret, Keys: []string{"key"}}.Step()
}

func locksKey(s engine.Scope) string { return engine.KeyStem(prefix, "lock", s.Name()) + "main" }

// readLock runs a reading step through Scope.Read or its like.
func readLock(ctx context.Context, read func(context.Context, codec.Step) (codec.Reply, error)) error {
	_, err := read(ctx, lockscript.Inspect{Key: "key"}.Step())
	return err
}

// readHeldKeys reads the first page of the keys that are held.
func readHeldKeys(ctx context.Context, s engine.Scope) (keys []string, next string, err error) {
	keyOf := func(status codec.Fields) string { return lockscript.ReadStatusView(status).Key }
	return engine.ReadPage(ctx, s, keyOf, lockscript.Held{Cursor: "0", Fields: 100}.Step())
}

// watchHeldKeys waits for a key to be held.
func watchHeldKeys(s engine.Scope) (news <-chan struct{}, leave func()) {
	return s.Watch(lockscript.Held{Cursor: "0", Fields: 100}.Step(), func(reply codec.Reply) bool {
		reply.Text() // the cursor
		return reply.Text() != ""
	})
}

// madeUpStep is for tests in which no script sees it. Steps of one name and group can form a run.
func madeUpStep(name, group, item string) codec.Step {
	return codec.Step{Name: name, Args: []string{group, item, item + "'"}, Shared: 1}
}

func createInStep(queue string) codec.Step {
	return ticketscript.Create{State: "w", Queue: queue}.Step()
}

func ticketsMainKey(s engine.Scope) string {
	return engine.KeyStem(prefix, "ticket", s.Name()) + "main"
}
