package ticket

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/rawjson"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/internal/typed"
)

const (
	maxLabels           = 32
	maxFingerprintBytes = 64 << 10
)

// CreateRequest asks for a sequence's next ticket.
type CreateRequest struct {
	Sequence string
	// Queue is [DefaultQueue] by default.
	Queue string
	// Payload is any JSON, up to 256 KiB and 64 deep. It comes back as sent.
	Payload json.RawMessage
	// Parent and Labels are for look-up; they never block a claim.
	Parent string
	Labels []string
	// Group, if set, lets the ticket be claimed only once every earlier one of that group is done or cancelled.
	Group string
	// Delay, or else NotBefore, keeps it from being claimed until then. It then takes its place by its number.
	Delay     time.Duration
	NotBefore time.Time
	// State is [Waiting] by default. A finished state records work that needs no worker.
	State State
	// Fingerprint means "same content, same ticket": while a ticket with this list exists, it is returned instead.
	// No part may be blank.
	Fingerprint []string
	// IdempotencyKey makes the request safe to send again, for as long as its ticket exists.
	// If the request only finds a ticket by its fingerprint, the key lasts 24 hours.
	IdempotencyKey string
}

// Result is a ticket after a change.
type Result struct {
	Ticket Ticket
	// Created is set by [Issuer.Create], unless the fingerprint was known. A replay repeats it.
	Created  bool
	Replayed bool
}

// normalise checks what a new ticket is given, fills in its defaults and returns its state's letter.
func normalise(t *Ticket) (letter string, err error) {
	t.State, t.Queue = cmp.Or(t.State, Waiting), cmp.Or(t.Queue, DefaultQueue)
	if letter, err = letterOf(t.State); t.State == Claimed {
		err = fault.Field("state", "cannot start as claimed")
	}
	if len(t.Labels) > maxLabels {
		return "", fault.Field("labels", "has more than %d labels", maxLabels)
	}
	for n, label := range t.Labels {
		err = cmp.Or(err, check.Text("labels", label, check.MaxTextBytes))
		if err == nil && slices.Contains(t.Labels[:n], label) {
			err = fault.Field("labels", "has %q twice", label)
		}
	}
	err = cmp.Or(err, checkQueue(t.Queue), check.Visible("queue", t.Queue))
	err = cmp.Or(err, checkGroup(t.Group), check.Time("not_before", t.NotBefore))
	return letter, cmp.Or(err, check.Optional("parent", t.Parent, check.MaxTextBytes), checkJSON("payload", t.Payload))
}

func checkDelay(delay time.Duration) error { return check.Range("delay", delay, 0, check.MaxDelay) }

func (req *CreateRequest) checkTiming() error {
	switch isLate := req.Delay != 0 || !req.NotBefore.IsZero(); {
	case req.Delay != 0 && !req.NotBefore.IsZero():
		return fault.Field("delay", "and not_before cannot both be given")
	case isLate && cmp.Or(req.State, Waiting) != Waiting:
		return fault.Field("state", "must be waiting for a ticket that is delayed")
	}
	return checkDelay(req.Delay)
}

// hold is one argument, and mostly empty, as each argument slows every creation.
func (req *CreateRequest) hold() string {
	if req.Group == "" && req.Delay == 0 && req.NotBefore.IsZero() {
		return ""
	}
	hold := ticketscript.HoldInput{Group: req.Group, Delay: req.Delay, NotBefore: req.NotBefore}
	return strings.Join(hold.Fields(), codec.FieldSeparator)
}

// bodyTail is the end of the ticket's body record. It is one argument, for the same reason as hold.
// The trace is no part of a request's digest, as each retry has another.
func bodyTail(t *Ticket) string {
	if t.TraceParent == "" {
		return string(t.Payload)
	}
	return string(t.Payload) + codec.FieldSeparator + t.TraceParent
}

func checkQueue(queue string) error { return check.Text("queue", queue, check.MaxNameBytes) }

func fingerprintOf(parts []string) (string, error) {
	size := len(parts)
	for _, part := range parts {
		size += len(part)
	}
	if size > maxFingerprintBytes {
		return "", fault.Oversize("fingerprint", maxFingerprintBytes)
	}
	if len(parts) == 0 {
		return "", nil
	}
	// A part that a caller forgot to fill in would make unrelated tickets duplicates, and so lose them.
	for n, part := range parts {
		if check.Visible("fingerprint", strings.Join(strings.Fields(part), "")) != nil {
			return "", fault.Field("fingerprint", "part %d is blank; for an absent value, use a word such as none", n+1)
		}
	}
	return digest.Of(parts...), nil
}

// Create gives the next number to a new ticket. A refused request uses up no number.
// If ctx is in a trace, the ticket carries that to its worker.
func (i *Issuer) Create(ctx context.Context, req CreateRequest) (result Result, err error) {
	ctx, span := trace(ctx, "ticket.Create", req.Sequence)
	defer span.End(&err)
	if span != nil {
		defer func() { span.Describe(subjectOf(req.Sequence, &result.Ticket)) }()
	}
	t := Ticket{State: req.State, Queue: req.Queue, Parent: req.Parent, Labels: req.Labels, Payload: req.Payload}
	t.Group = req.Group
	t.NotBefore = req.NotBefore
	t.TraceParent = telemetry.TraceParent(ctx)
	letter, err := normalise(&t)
	fingerprint, fingerprintErr := fingerprintOf(req.Fingerprint)
	err = cmp.Or(err, req.checkTiming(), fingerprintErr)
	scope, err := i.scope(req.Sequence, err, check.IdempotencyKey(req.IdempotencyKey))
	if err != nil {
		return Result{}, err
	}
	create := ticketscript.Create{
		State: letter, Queue: t.Queue, Parent: t.Parent, Labels: t.Labels, Payload: bodyTail(&t),
		Fingerprint: fingerprint, Hold: req.hold(),
	}
	if req.IdempotencyKey != "" {
		create.Key = digest.Of("create", req.IdempotencyKey)
		request := []string{letter, t.Queue, t.Parent, codec.List(t.Labels), rawjson.Canonical(t.Payload), fingerprint}
		// The digest is stored, so the later fields join it only when one is set.
		if create.Hold != "" {
			request = append(request, req.Group, codec.Duration(req.Delay), codec.Time(req.NotBefore))
		}
		create.Request = digest.Of(request...)
		create.Life = digest.Life(ctx, 0)
	}
	reply, err := scope.Do(ctx, create.Step().WithWeight(1+len(t.Labels)/4+len(t.Payload)/bytesPerWeight))
	if err != nil {
		return Result{}, err
	}
	if reply.Kind != codec.Brief {
		made := reply.Int() == 1
		return Result{Ticket: readTicket(reply.Part()), Created: made, Replayed: reply.Replayed()}, nil
	}
	v := ticketscript.ReadBriefView(reply.Part())
	t.ID = idOf(v.Prefix, v.Number, v.Width)
	t.Number = codec.ParseInt(v.Number)
	t.CreatedAt = v.CreatedAt
	t.UpdatedAt = v.CreatedAt
	return Result{Ticket: t, Created: true}, nil
}

// checkGroup refuses outer spaces, as a table's cells lose them and two groups would then become one.
func checkGroup(group string) error {
	if typed.Trim(group) != group {
		return fault.Field("group", "must not start or end with a space")
	}
	return check.Optional("group", group, check.MaxTextBytes)
}
