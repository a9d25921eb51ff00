package ticket

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/rawjson"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// Action names a ticket, and the claim under which something is done to it.
type Action struct {
	Sequence, ID string
	// Claim is the claim's secret. [Issuer.Cancel] and [Issuer.Retry] need none.
	Claim string
	// Result is any JSON, kept on the ticket. It has a payload's limits.
	Result json.RawMessage
	// TTL is for [Issuer.Extend]; the default is the claim's own.
	TTL time.Duration
	// Error is for [Issuer.Fail]: any text, which the ticket shows.
	// It loses its colour codes and control characters, and its middle if it is over 4 KiB.
	Error string
	// Final is for [Issuer.Fail], and makes the ticket [Failed] whatever attempts it has left.
	Final bool
	// Delay is for [Issuer.Fail], in place of the sequence's backoff, and for [Issuer.Release].
	Delay          time.Duration
	IdempotencyKey string
}

// Action returns the Action on a claim.
func (c Claim) Action(result json.RawMessage) Action {
	return Action{Sequence: c.Sequence, ID: c.Ticket.ID, Claim: c.Secret, Result: result}
}

// Complete makes a claimed ticket [Done]. Repeating it changes nothing.
func (i *Issuer) Complete(ctx context.Context, a Action) (Result, error) {
	return i.act(ctx, "complete", a)
}

// Fail returns a claimed ticket to its place after any backoff, or makes it [Failed] if its attempts are spent.
func (i *Issuer) Fail(ctx context.Context, a Action) (Result, error) { return i.act(ctx, "fail", a) }

// Release returns a claimed ticket to its place without spending an attempt, even if ctx is cancelled.
func (i *Issuer) Release(ctx context.Context, a Action) (Result, error) {
	return i.act(context.WithoutCancel(ctx), "release", a)
}

// Cancel ends a waiting or claimed ticket, or a failed one that blocks a group. Any other gives store.ErrConflict.
// The group of a claimed ticket waits until its worker has ended the claim, or that has lapsed.
func (i *Issuer) Cancel(ctx context.Context, a Action) (Result, error) {
	return i.act(ctx, "cancel", a)
}

// Retry has a failed ticket wait again under its own number, with all its attempts. Any other gives store.ErrConflict.
func (i *Issuer) Retry(ctx context.Context, a Action) (Result, error) { return i.act(ctx, "retry", a) }

// Extend makes a claim last until its TTL from now, unless it already lasts longer.
func (i *Issuer) Extend(ctx context.Context, a Action) (Result, error) {
	return i.act(ctx, "extend", a)
}

// checkFits refuses a field that the verb would ignore.
func (a *Action) checkFits(verb string) error {
	switch {
	case a.TTL != 0 && verb != "extend":
		return fault.Field("ttl", "applies only to extend")
	case len(a.Result) > 0 && (verb == "extend" || verb == "retry"):
		return fault.Field("result", "does not apply to %s", verb)
	case a.Error != "" && verb != "fail":
		return fault.Field("error", "applies only to fail")
	case a.Final && verb != "fail":
		return fault.Field("final", "applies only to fail")
	case a.Delay != 0 && (a.Final || verb != "fail" && verb != "release"):
		return fault.Field("delay", "applies only to release, and to a fail that is not final")
	}
	return nil
}

var spanNames = map[string]string{
	"complete": "ticket.Complete", "fail": "ticket.Fail", "release": "ticket.Release",
	"cancel": "ticket.Cancel", "retry": "ticket.Retry", "extend": "ticket.Extend",
}

// act is apply as a public call.
func (i *Issuer) act(ctx context.Context, verb string, a Action) (result Result, err error) {
	ctx, span := traceTicket(ctx, spanNames[verb], a.Sequence, a.ID)
	defer span.End(&err)
	result, err = i.apply(ctx, verb, a)
	telemetry.CountIfLost(ctx, telemetry.Ticket, a.Sequence, err)
	return result, err
}

func (i *Issuer) apply(ctx context.Context, verb string, a Action) (Result, error) {
	prefix, number, err := splitID(a.ID)
	if verb == "cancel" || verb == "retry" {
		a.Claim = ""
	} else {
		err = cmp.Or(err, check.Text("claim", a.Claim, check.MaxTextBytes))
	}
	scope, err := i.scope(a.Sequence, err, a.checkFits(verb), checkJSON("result", a.Result),
		checkDelay(a.Delay), check.TTL(cmp.Or(a.TTL, i.ttl)), check.IdempotencyKey(a.IdempotencyKey))
	if err != nil {
		return Result{}, err
	}
	a.Error = check.CleanFailure(a.Error)
	reply, err := scope.Do(ctx, a.step(ctx, verb, prefix, number))
	if err != nil {
		return Result{}, err
	}
	return Result{Ticket: readTicket(reply.Part()), Replayed: reply.Replayed()}, nil
}

func (a *Action) step(ctx context.Context, verb, prefix, number string) codec.Step {
	if verb == "extend" {
		return ticketscript.Extend{Prefix: prefix, Number: number, Claim: a.Claim, TTL: a.TTL}.Step()
	}
	finish := ticketscript.Finish{
		Verb: verb, Prefix: prefix, Number: number, Claim: a.Claim, Result: string(a.Result),
		Failure: a.Error, Delay: a.Delay, Final: a.Final,
	}
	if a.IdempotencyKey != "" {
		request := []string{a.Claim, rawjson.Canonical(a.Result)}
		// The digest is stored, so the later fields join it only when one is set.
		if a.Error != "" || a.Delay != 0 || a.Final {
			request = append(request, a.Error, codec.Duration(a.Delay), codec.Bool(a.Final))
		}
		finish.Receipt = digest.Receipt(a.IdempotencyKey, []string{verb, unpadded(number)}, request...)
		if verb != "retry" { // a late repeat of that would revive a ticket which has failed again
			finish.Receipt = digest.Brief(ctx, finish.Receipt, 0)
		}
	}
	return finish.Step().WithWeight(2 + len(a.Result)/bytesPerWeight)
}
