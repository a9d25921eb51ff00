package enginetest

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/lua"
)

// The programs that the suite uses.
var (
	TicketProgram = engine.Compile(lua.Ticket)
	LockProgram   = engine.Compile(lua.Lock)
)

// InitStep creates a sequence.
func InitStep() codec.Step { return ticketscript.Init{Prefix: "T", Start: 1, MaxAttempts: 3}.Step() }

// CreateStep takes the next ticket number, so it shows how often it ran, and in which order.
func CreateStep() codec.Step { return CreateWithStep("", "") }

// CreateWithStep replies with the whole of an earlier ticket that has the fingerprint, if there is one.
func CreateWithStep(payload, fingerprint string) codec.Step {
	return ticketscript.Create{State: "w", Queue: "default", Payload: payload, Fingerprint: fingerprint}.Step()
}

// TotalsStep is a read of a sequence.
func TotalsStep() codec.Step { return ticketscript.Totals{}.Step() }

// TicketNumber reads the reply to a create step.
func TicketNumber(reply codec.Reply) int64 {
	if reply.Kind == codec.Brief {
		return codec.ParseInt(ticketscript.ReadBriefView(reply.Part()).Number)
	}
	reply.Text() // whether the step made the ticket
	return codec.ParseInt(ticketscript.ReadTicketView(reply.Part()).Number)
}

// TicketsKey names the hash that has a field for each ticket.
func TicketsKey(s engine.Scope) string { return engine.KeyStem(Prefix, "ticket", s.Name()) + "bodies" }

// TicketBatchRecordKey names the record of the process's latest batch.
func TicketBatchRecordKey(s engine.Scope) string {
	return engine.KeyStem(Prefix, "ticket", s.Name()) + "batch:" + s.Engine().ID()
}

// AcquireStep asks for the suite's one key, for longer than any test runs.
func AcquireStep(phase, secret string, wait time.Duration) codec.Step {
	return lockscript.Acquire{
		Phase: phase, Secret: secret, Keys: []string{"key"}, TTL: time.Hour, Wait: wait, Owner: "owner",
	}.Step()
}

// ReleaseStep frees the suite's one key.
func ReleaseStep(secret string) codec.Step {
	return lockscript.Release{Secret: secret, Keys: []string{"key"}}.Step()
}

// LocksKey names a namespace's main hash.
func LocksKey(s engine.Scope) string { return engine.KeyStem(Prefix, "lock", s.Name()) + "main" }

// ReadLock runs a reading step through Scope.Read or its like.
func ReadLock(ctx context.Context, read func(context.Context, codec.Step) (codec.Reply, error)) error {
	_, err := read(ctx, lockscript.Inspect{Key: "key"}.Step())
	return err
}

// ReadHeldKeys reads the first page of the keys that are held.
func ReadHeldKeys(ctx context.Context, s engine.Scope) (keys []string, next string, err error) {
	keyOf := func(status codec.Fields) string { return lockscript.ReadStatusView(status).Key }
	return engine.ReadPage(ctx, s, keyOf, lockscript.Held{Cursor: "0", Fields: 100}.Step())
}

// CreateInStep creates a ticket in a queue.
func CreateInStep(queue string) codec.Step {
	return ticketscript.Create{State: "w", Queue: queue}.Step()
}

// TicketsMainKey names a sequence's main hash.
func TicketsMainKey(s engine.Scope) string {
	return engine.KeyStem(Prefix, "ticket", s.Name()) + "main"
}
