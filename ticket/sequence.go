package ticket

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
)

const (
	maxNumber      = 999_999_999_999 // twelve digits, so a timestamp is never taken for one
	maxDigits      = 12
	maxPrefixBytes = 32
	maxAttempts    = 1_000_000
	maxQueues      = 1000 // MAX_QUEUES in lua/ticket/store/queues.lua
	// maxTidying bounds how many batches one call spends on returning lapsed claims and
	// due tickets before it answers. That is enough for a million of either.
	maxTidying = 8000
)

// Unlimited is the MaxAttempts that means none.
const Unlimited = model.Unlimited

// ErrLost means that a claim has ended. The errors that any call can give are in the store package.
var ErrLost error = fault.LeaseLost

var program = engine.Compile(lua.Ticket)

// Config configures an [Issuer]. The zero value works.
type Config struct {
	// TTL is how long a claim lasts unless it says otherwise. The default is 30 s.
	TTL time.Duration
}

// Issuer runs every sequence of a store. It is cheap to make and safe for concurrent use.
type Issuer struct {
	engine *engine.Engine
	ttl    time.Duration
}

// New returns an Issuer. It gives [store.ErrNotDurable] for a Redis that would lose writes in a crash.
func New(st *store.Store, config Config) (*Issuer, error) {
	if err := (*engine.Engine)(st).CheckDurable(); err != nil {
		return nil, err
	}
	ttl := cmp.Or(config.TTL, 30*time.Second)
	if err := check.TTL(ttl); err != nil {
		return nil, err
	}
	return &Issuer{(*engine.Engine)(st), ttl}, nil
}

// scope returns a sequence's scope, or the first error of its name and the other checks.
func (i *Issuer) scope(sequence string, checks ...error) (engine.Scope, error) {
	return i.engine.Scope(program, sequence), cmp.Or(check.Name("sequence", sequence), cmp.Or(checks...))
}

// read runs a reading step, first having lapsed claims returned if it sees any.
func read(ctx context.Context, scope engine.Scope, step func(tidyFirst bool) codec.Step) (codec.Reply, error) {
	for tries, tidyFirst := 0, true; ; tries++ {
		reply, err := scope.Read(ctx, step(tidyFirst))
		if reply.Kind != codec.Again {
			return reply, err
		}
		_, err = scope.Do(ctx, ticketscript.Tidy{}.Step())
		tidyFirst = err == nil && tries < maxTidying
	}
}

// SequenceSpec describes a new sequence.
type SequenceSpec struct {
	// Prefix starts every id. The default is "T".
	Prefix string
	// Start is the first number. The default is 1.
	Start int64
	// MaxAttempts is how many claims a ticket gets before it has failed. The default is 3; see [Unlimited].
	MaxAttempts int
	// Backoff is how long a ticket waits after a failure or a lapse. By default it does not.
	Backoff Backoff
	// Digits pads numbers with zeros to that many, up to 12. A number that outgrows it widens.
	Digits int
}

// Counts is a number of tickets in each state. [model.Counts] has the fields.
type Counts = model.Counts

// Queue is one queue's figures. [model.Queue] has the fields.
type Queue = model.Queue

// Sequence is a sequence's settings and counts at one moment. [model.Sequence] has the fields.
type Sequence = model.Sequence

// CreateSequence makes a sequence and reports whether it is new. The same
// specification again changes nothing; a different one is store.ErrConflict.
func (i *Issuer) CreateSequence(
	ctx context.Context, id string, spec SequenceSpec,
) (s Sequence, created bool, err error) {
	ctx, span := trace(ctx, "ticket.CreateSequence", id)
	defer span.End(&err)
	prefix, start := cmp.Or(spec.Prefix, "T"), cmp.Or(spec.Start, 1)
	if strings.TrimRight(prefix, "0123456789") != prefix || strings.TrimSpace(prefix) != prefix {
		return s, false, fault.Field("prefix", "must not end in a digit, or have spaces around it")
	}
	scope, err := i.scope(id, check.Visible("sequence", id), check.Text("prefix", prefix, maxPrefixBytes),
		check.Range("start", start, 1, maxNumber),
		checkAttempts(spec.MaxAttempts), checkBackoff(spec.Backoff), check.Range("digits", spec.Digits, 0, maxDigits))
	if err != nil {
		return s, false, err
	}
	reply, err := scope.Do(ctx, ticketscript.Init{
		Prefix: prefix, Start: start, MaxAttempts: storedAttempts(spec.MaxAttempts), Width: int64(spec.Digits),
		FirstBackoff: spec.Backoff.Initial, MaxBackoff: maxBackoffOf(spec.Backoff),
	}.Step())
	if err != nil {
		return s, false, err
	}
	if _, err = i.engine.Scope(program, "").Do(ctx, ticketscript.Register{Name: id}.Step()); err == nil {
		s, err = i.Sequence(ctx, id)
	}
	return s, !reply.Replayed(), engine.Partly(err)
}

// SequenceQuery selects a page of sequences.
type SequenceQuery struct {
	Cursor string
	Limit  int // 100 by default, and a page never holds more
}

// Sequences lists sequences in bytewise order of id.
func (i *Issuer) Sequences(ctx context.Context, q SequenceQuery) (page store.Page[Sequence], err error) {
	ctx, span := trace(ctx, "ticket.Sequences", "")
	defer span.End(&err)
	limit, err := check.Limit(q.Limit)
	if err := cmp.Or(err, check.Optional("cursor", q.Cursor, check.MaxNameBytes)); err != nil {
		return page, err
	}
	ids, next, err := engine.ReadPage(ctx, i.engine.Scope(program, ""), func(f codec.Fields) string { return f.Text() },
		ticketscript.Registered{After: q.Cursor, Limit: int64(min(limit, check.DefaultPageItems))}.Step())
	for _, id := range ids {
		if s, err := i.Sequence(ctx, id); err == nil {
			page.Items = append(page.Items, s)
		} else if !errors.Is(err, store.ErrNotFound) {
			return store.Page[Sequence]{}, err
		}
	}
	page.Next = next
	return page, err
}

// Sequence returns a sequence, with its counts by queue and state.
func (i *Issuer) Sequence(ctx context.Context, id string) (s Sequence, err error) {
	ctx, span := trace(ctx, "ticket.Sequence", id)
	defer span.End(&err)
	scope, err := i.scope(id)
	if err != nil {
		return Sequence{}, err
	}
	reply, err := read(ctx, scope, func(tidyFirst bool) codec.Step {
		return ticketscript.Sequence{TidyFirst: tidyFirst}.Step()
	})
	if err != nil {
		return Sequence{}, err
	}
	v := ticketscript.ReadSequenceView(reply.Part())
	s = Sequence{
		ID: id, CreatedAt: v.CreatedAt, Next: v.Next, Gaps: v.Gaps, Purged: v.Purged,
		Prefix: v.Prefix, Start: v.Start, Digits: int(v.Width),
		MaxAttempts: cmp.Or(int(v.MaxAttempts), Unlimited),
		Backoff:     Backoff{Initial: v.FirstBackoff, Max: v.MaxBackoff},
		Queues:      codec.Items(reply, readQueue),
	}
	for _, q := range s.Queues {
		s.Counts.Waiting += q.Counts.Waiting
		s.Counts.Claimed += q.Counts.Claimed
		s.Counts.Done += q.Counts.Done
		s.Counts.Failed += q.Counts.Failed
		s.Counts.Cancelled += q.Counts.Cancelled
	}
	return s, nil
}

func readQueue(f codec.Fields) Queue {
	v := ticketscript.ReadQueueView(f)
	counts := Counts{Waiting: v.W + v.T + v.B, Claimed: v.C, Done: v.D, Failed: v.F, Cancelled: v.X}
	return Queue{Name: v.Name, Workers: v.Workers, Counts: counts, Delayed: v.T, Blocked: v.B}
}
