package integration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// The outcomes that a historian prints.
const (
	acknowledged = "acknowledged"
	refused      = "refused" // its only attempt ended in an error which says that nothing was done
	rewound      = "rewound" // Redis has lost writes
	internal     = "internal"
)

// operation is one call, with its retries. Its times are in nanoseconds.
type operation struct {
	outcome, kind, name string
	// value is a token, rank or number. turn orders the operations of a kind by when they were served.
	value, turn int64
	// queued is when its last attempt was first told of a place in line, or 0.
	called, queued, returned int64
	// end is the last moment at which a lock was known to be held.
	end int64
}

func (op *operation) print(outcome string) {
	turn := cmp.Or(op.turn, op.value)
	fmt.Println(outcome, op.kind, op.name, op.value, turn, op.called, op.queued, cmp.Or(op.returned, now()), op.end)
}

func parseOperation(line string) (op operation, err error) {
	_, err = fmt.Sscan(line, &op.outcome, &op.kind, &op.name, &op.value, &op.turn,
		&op.called, &op.queued, &op.returned, &op.end)
	return op, err
}

func now() int64 { return time.Now().UnixNano() }

var (
	errDeclined = errors.New("the work was declined")
	// errPartly marks the failure of a call that had already done something.
	errPartly = errors.New("after the first step")
)

// historian is a process that uses every kind of call for ever, and prints what it is told.
type historian struct {
	libraries
	*actor
	pace time.Duration
}

// rest sleeps for longer in a soak, to take less of the machine.
func (h historian) rest(length time.Duration) { time.Sleep(h.pace * length) }

// keep is for the time in which it holds what others wait for. It grows just enough for the lines to stay full.
func (h historian) keep(length time.Duration) { time.Sleep((h.pace + 1) / 2 * length) }

// attempt tries an operation once, and notes in it what it was given.
type attempt func(context.Context, *operation) error

// chronicle makes calls one after another. One that may have taken effect is retried under its name.
func (h historian) chronicle(kind, caller string, call attempt) {
	for n := 0; ; n++ {
		op := operation{kind: kind, name: fmt.Sprint(h.args[0], "-", kind, "-", caller, "-", n), called: now()}
		ctx := store.WithPosition(h.ctx, func(int64) { op.queued = cmp.Or(op.queued, now()) })
		for inDoubt := false; ; h.keep(20 * time.Millisecond) {
			op.queued = 0
			err := call(ctx, &op)
			inDoubt = inDoubt || errors.Is(err, store.ErrOutcomeUnknown) || errors.Is(err, errPartly)
			if errors.Is(err, fault.Internal) {
				op.print(internal)
			}
			if err == nil {
				op.print(acknowledged)
				break
			}
			if errors.Is(err, store.ErrRewound) {
				op.print(rewound)
				break
			}
			if !inDoubt || errors.Is(err, coupon.ErrSoldOut) || errors.Is(err, coupon.ErrAlreadyRedeemed) {
				op.print(refused)
				break
			}
		}
		h.rest(15 * time.Millisecond)
	}
}

func partly(err error) error {
	if err == nil {
		return nil
	}
	return errors.Join(err, errPartly)
}

func requestOf(op *operation) coupon.Request {
	return coupon.Request{User: op.name, Campaigns: []string{op.kind}, IdempotencyKey: "k"}
}

func (h historian) issue(ctx context.Context, op *operation) error {
	grant, err := h.coupons.Issue(ctx, requestOf(op))
	if err == nil {
		op.value = grant.Coupons[0].Rank
	}
	return err
}

// issueWith declines the work of one call in five, at its first attempt.
func (h historian) issueWith(ctx context.Context, op *operation) error {
	declines, ran := op.value == 0 && op.called/1000%5 == 0, false
	grant, err := h.coupons.IssueWith(ctx, requestOf(op), func(_ context.Context, pending coupon.Grant) error {
		ran = true
		op.value = pending.Coupons[0].Rank
		h.keep(5 * time.Millisecond)
		if declines {
			return errDeclined
		}
		return nil
	})
	if err == nil {
		op.value = grant.Coupons[0].Rank
	}
	if errors.Is(err, coupon.ErrLost) {
		return partly(err) // its coupon stays pending, also if the grant came too late for the function to run
	}
	// A grant that had to be asked for again may not be known for a first attempt, and its coupon then stays pending.
	slow := time.Duration(now()-op.called) > historyTTL
	if ran && (err != errDeclined || slow) { //nolint:errorlint // nothing else has gone wrong
		return partly(err)
	}
	return err
}

// redeem races the other historians for one coupon in each tenth of a second, at the usual pace.
func (h historian) redeem(ctx context.Context, op *operation) error {
	request := requestOf(op)
	request.User = fmt.Sprint(op.called / int64(h.pace*100*time.Millisecond))
	grant, err := h.coupons.Issue(ctx, request)
	if err != nil {
		return err
	}
	op.value = grant.Coupons[0].Rank
	_, err = h.coupons.Redeem(ctx, coupon.RedeemRequest{Code: grant.Coupons[0].Code, Order: op.name})
	return err
}

func (h historian) create(ctx context.Context, op *operation) error {
	result, err := h.tickets.Create(ctx, ticket.CreateRequest{Sequence: "s", Parent: op.name, IdempotencyKey: op.name})
	op.value = result.Ticket.Number
	return err
}

// work claims a ticket and completes it. Only the turn of a claim is in order, as a lapsed ticket keeps its number.
func (h historian) work(ctx context.Context, op *operation) error {
	claim, found, err := h.tickets.Claim(ctx, ticket.ClaimRequest{Sequence: "s", Wait: time.Minute})
	if !found {
		return cmp.Or(err, errDeclined)
	}
	op.value = claim.Ticket.Number
	op.turn = claim.Ticket.UpdatedAt.UnixMilli()
	return persist(func() error {
		_, err := h.tickets.Complete(ctx, claim.Action([]byte(`"`+op.name+`"`)))
		return err
	})
}

// hold takes some keys, and records the last one.
func (h historian) hold(ctx context.Context, op *operation, keys ...string) error {
	lease, err := h.locks.Acquire(ctx, keys...)
	if err != nil {
		return err
	}
	defer func() { _ = lease.Release(ctx) }()
	op.value = lease.Token(keys[len(keys)-1])
	op.returned = now()
	h.keep(10 * time.Millisecond)
	op.end = now()
	return context.Cause(lease.Context())
}

// nest re-enters an outer lease's key and adds another, for which other callers ask directly.
func (h historian) nest(ctx context.Context, op *operation) error {
	outer, err := h.locks.Acquire(ctx, "m")
	if err != nil {
		return err
	}
	defer func() { _ = outer.Release(ctx) }()
	op.queued = 0
	return h.hold(outer.Context(), op, "m", "z")
}

// historyTTL is short, so that the keys and tickets of a killed process soon pass on.
const historyTTL = 2 * time.Second

func init() {
	roles["historian"] = func(a *actor) {
		h := historian{librariesOn(a.store, historyTTL), a, time.Duration(must(strconv.Atoi(a.args[1])))}
		holdOf := func(key string) attempt {
			return func(ctx context.Context, op *operation) error { return h.hold(ctx, op, key) }
		}
		go h.chronicle("plenty", "a", h.issue)
		go h.chronicle("scarce", "a", h.issue)
		go h.chronicle("redeem", "a", h.redeem)
		go h.chronicle("ticket", "a", h.create)
		go h.chronicle("line", "plain", h.issue)
		go h.chronicle("nested", "outer", h.nest)
		// Two of each keep these lines from emptying.
		for _, caller := range []string{"a", "b"} {
			go h.chronicle("line", caller, h.issueWith)
			go h.chronicle("claim", caller, h.work)
			go h.chronicle("lock", caller, holdOf("k"))
			go h.chronicle("nested", caller, holdOf("z"))
		}
		h.mix()
		<-a.ctx.Done()
	}
}
