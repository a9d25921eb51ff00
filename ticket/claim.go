package ticket

import (
	"cmp"
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// ClaimRequest asks for a queue's lowest-numbered waiting ticket.
type ClaimRequest struct {
	Sequence string
	// Queue is [DefaultQueue] by default.
	Queue string
	// Worker is a label for operators.
	Worker string
	// TTL is how long the claim lasts after each extension. The default is [Config.TTL].
	TTL time.Duration
	// Wait is how long to wait for a ticket, behind earlier claims. The default is not to.
	Wait time.Duration
	// IdempotencyKey makes a retry return the same claim while it lasts, and then [ErrLost].
	// The key is remembered for 24 hours.
	IdempotencyKey string
	// Provisional is for a worker loop such as [Issuer.Work]. Until [Issuer.CheckIn] has named the claim,
	// its lapse spends no attempt. The worker must heed [Claim.CheckInFirst].
	Provisional bool
}

// Claim is a ticket that one worker has for a limited time.
type Claim struct {
	Sequence string
	Ticket   Ticket
	// Secret is what completes, fails, releases or extends it.
	Secret string
	// TTL is the time left.
	TTL      time.Duration
	Replayed bool
	// CheckInFirst is set on a provisional claim if an earlier claim of the ticket has lapsed.
	// The work must not begin before [Issuer.CheckIn], or a job that kills its worker would be retried for ever.
	CheckInFirst bool

	fullTTL time.Duration // what each extension gives
}

// Claim takes a ticket. It reports false if none came within the wait.
func (i *Issuer) Claim(ctx context.Context, req ClaimRequest) (claim Claim, found bool, err error) {
	ctx, span := trace(ctx, "ticket.Claim", req.Sequence)
	defer span.End(&err)
	claim, found, err = i.claim(ctx, req)
	span.Describe(subjectOf(req.Sequence, &claim.Ticket))
	return claim, found, err
}

func (i *Issuer) claim(ctx context.Context, req ClaimRequest) (_ Claim, found bool, _ error) {
	queue, ttl := cmp.Or(req.Queue, DefaultQueue), cmp.Or(req.TTL, i.ttl)
	scope, err := i.scope(req.Sequence, checkQueue(queue), check.Optional("worker", req.Worker, check.MaxTextBytes),
		check.TTL(ttl), check.Wait(req.Wait), check.IdempotencyKey(req.IdempotencyKey))
	if err != nil {
		return Claim{}, false, err
	}
	secret := lease.NewSecret()
	receipt := digest.Receipt(req.IdempotencyKey, []string{"claim"}, queue, req.Worker, codec.Duration(ttl))
	receipt = digest.Brief(ctx, receipt, ttl)
	step := func(ask engine.Ask) codec.Step {
		call := ticketscript.Claim{
			Phase: ask.Phase, Wait: ask.Wait, Number: ask.Number,
			Secret: secret, Queue: queue, Worker: req.Worker, TTL: ttl, Receipt: receipt,
			Provisional: req.Provisional,
		}
		if ask.Stale.More() {
			call.Granted = codec.Int(readClaim(req.Sequence, ask.Stale).Ticket.Number)
		}
		return call.Step()
	}
	for range maxTidying {
		reply, _, err := scope.Await(ctx, engine.Waiter{ID: secret, MaxWait: req.Wait, TTL: ttl, Step: step})
		if reply.Kind == codec.Again {
			continue
		}
		if err != nil || !reply.More() {
			return Claim{}, false, cmp.Or(err, fault.Ended(ctx))
		}
		return readClaim(req.Sequence, reply), true, nil
	}
	return Claim{}, false, fault.New(fault.Overloaded, "too many tickets are still being returned to their places")
}

func readClaim(sequence string, reply codec.Reply) Claim {
	v := ticketscript.ReadClaimView(reply.Part())
	claim := Claim{Sequence: sequence, Secret: v.Secret, TTL: v.Left, Replayed: reply.Replayed(), fullTTL: v.TTL}
	claim.CheckInFirst = v.CheckInFirst
	claim.Ticket = readTicket(reply.Part())
	return claim
}

// Keep extends a claim until stop is called or ctx ends. The context that it
// returns ends, with the cause [ErrLost], before the claim can have lapsed.
func (i *Issuer) Keep(ctx context.Context, claim Claim) (kept context.Context, stop func()) {
	// A replayed claim's TTL is only what was left of it. The notice of loss counts on each
	// extension giving ttl, so the step asks for that, without making it the claim's own.
	ttl := max(claim.TTL, claim.fullTTL, check.MinTTL)
	prefix, number, err := splitID(claim.Ticket.ID)
	scope, err := i.scope(claim.Sequence, err, check.Text("claim", claim.Secret, check.MaxTextBytes), check.TTL(ttl))
	extend := ticketscript.Extend{Prefix: prefix, Number: number, Claim: claim.Secret, AtLeast: ttl}
	return upkeep.Context(ctx, ttl, func(ctx context.Context) (time.Duration, error) {
		if err != nil {
			return 0, fault.Wrap(fault.LeaseLost, err)
		}
		_, err := scope.Do(ctx, extend.Step())
		return ttl, err
	})
}
