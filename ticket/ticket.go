package ticket

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
)

// DefaultQueue is the queue of requests that name none.
const DefaultQueue = "default"

// maxScanned is how many tickets one script looks at for a page.
const maxScanned = 500

// State is where a ticket is in its life.
type State = model.TicketState

// The states of a ticket.
const (
	Waiting   = model.TicketWaiting
	Claimed   = model.TicketClaimed
	Done      = model.TicketDone
	Failed    = model.TicketFailed
	Cancelled = model.TicketCancelled
)

// states pairs each state with its stored letter.
var states = []struct {
	state  State
	letter string
}{{Waiting, "w"}, {Claimed, "c"}, {Done, "d"}, {Failed, "f"}, {Cancelled, "x"}}

// heldBackLetters are the stored states of a waiting ticket that is delayed, or blocked by its group.
var heldBackLetters = []string{"t", "b"}

func isFinished(s State) bool { return s == Done || s == Failed || s == Cancelled }

func letterOf(s State) (string, error) {
	for _, pair := range states {
		if pair.state == s {
			return pair.letter, nil
		}
	}
	return "", fault.Field("state", "must be waiting, claimed, done, failed or cancelled")
}

// Ticket is one numbered piece of work. [model.Ticket] has the fields.
type Ticket = model.Ticket

func raw(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return json.RawMessage(text)
}

func readTicket(f codec.Fields) Ticket {
	v := ticketscript.ReadTicketView(f)
	t := Ticket{
		ID:           idOf(v.Prefix, v.Number, v.Width),
		Number:       codec.ParseInt(v.Number),
		Queue:        v.Queue,
		Group:        v.Group,
		Error:        v.Failure,
		NotBefore:    v.NotBefore,
		Parent:       v.Body.Parent,
		Labels:       v.Body.Labels,
		Payload:      raw(v.Body.Payload),
		Result:       raw(v.Result),
		Attempts:     int(v.Attempts),
		Worker:       v.Worker,
		ClaimedUntil: v.Deadline,
		CreatedAt:    v.Body.CreatedAt,
		UpdatedAt:    v.UpdatedAt,
		TraceParent:  v.Body.TraceParent,
	}
	for _, pair := range states {
		if pair.letter == v.State {
			t.State = pair.state
		}
	}
	if slices.Contains(heldBackLetters, v.State) {
		t.State = Waiting
	}
	return t
}

func idOf(prefix, number string, width int64) string {
	return prefix + strings.Repeat("0", max(int(width)-len(number), 0)) + number
}

// splitID keeps any leading zeros, which the script allows only in a sequence that pads.
func splitID(id string) (prefix, number string, err error) {
	prefix = strings.TrimRight(id, "0123456789")
	number = id[len(prefix):]
	if unpadded(number) == "" || len(number) > maxDigits || check.Text("id", prefix, maxPrefixBytes) != nil {
		return "", "", fault.Field("id", "%.40q is not a prefix and a number of up to 12 digits, such as T7", id)
	}
	return prefix, number, nil
}

func unpadded(number string) string { return strings.TrimLeft(number, "0") }

// Ticket returns one ticket.
func (i *Issuer) Ticket(ctx context.Context, sequence, id string) (t Ticket, err error) {
	ctx, span := traceTicket(ctx, "ticket.Ticket", sequence, id)
	defer span.End(&err)
	prefix, number, err := splitID(id)
	scope, err := i.scope(sequence, err)
	if err != nil {
		return Ticket{}, err
	}
	reply, err := read(ctx, scope, func(tidyFirst bool) codec.Step {
		return ticketscript.Ticket{TidyFirst: tidyFirst, Prefix: prefix, Number: number}.Step()
	})
	return readTicket(reply.Part()), err
}

// Await returns a ticket once it is done, failed or cancelled, or as it is when the wait has passed.
func (i *Issuer) Await(ctx context.Context, sequence, id string, wait time.Duration) (t Ticket, err error) {
	ctx, span := traceTicket(ctx, "ticket.Await", sequence, id)
	defer span.End(&err)
	if err := check.Wait(wait); err != nil {
		return Ticket{}, err
	}
	_, number, err := splitID(id)
	scope, err := i.scope(sequence, err)
	if err != nil {
		return Ticket{}, err
	}
	poll := engine.LongPoll{Wait: wait, Probe: engine.ChangedAmong(whichHaveFinished), Subject: unpadded(number)}
	err = scope.Poll(ctx, poll, func() (_ engine.Seen, err error) {
		t, err = i.Ticket(ctx, sequence, id)
		return engine.Seen{Done: isFinished(t.State)}, err
	})
	if err != nil {
		return Ticket{}, err
	}
	return t, nil
}

func whichHaveFinished(numbers []string) codec.Step {
	return ticketscript.Finished{Numbers: numbers}.Step()
}

// Filter selects tickets. Empty fields select all. Group, Parent or Label together
// with another field thins out each page instead of filling it.
type Filter struct {
	State                State
	Queue, Parent, Label string
	Group                string
}

func (f Filter) validate() error {
	return cmp.Or(
		check.Optional("queue", f.Queue, check.MaxNameBytes),
		check.Optional("parent", f.Parent, check.MaxTextBytes),
		check.Optional("label", f.Label, check.MaxTextBytes),
		check.Optional("group", f.Group, check.MaxTextBytes),
	)
}

// Query selects a page of tickets.
type Query struct {
	Sequence string
	Filter
	Cursor string
	Limit  int // 100 by default, 1,000 at most; a page also ends at 500 tickets or 1 MiB
}

// Tickets lists tickets in number order.
func (i *Issuer) Tickets(ctx context.Context, q Query) (page store.Page[Ticket], err error) {
	ctx, span := trace(ctx, "ticket.Tickets", q.Sequence)
	defer span.End(&err)
	limit, err := check.Limit(q.Limit)
	after, letter := cmp.Or(q.Cursor, "0"), ""
	if _, badCursor := strconv.ParseUint(after, 10, 40); badCursor != nil {
		err = fault.Field("cursor", "did not come from this list")
	} else if err == nil && q.State != "" {
		letter, err = letterOf(q.State)
	}
	scope, err := i.scope(q.Sequence, err, q.validate())
	if err != nil {
		return store.Page[Ticket]{}, err
	}
	reply, err := read(ctx, scope, func(tidyFirst bool) codec.Step {
		return ticketscript.Tickets{
			TidyFirst: tidyFirst, After: codec.ParseInt(after), Limit: int64(min(limit, maxScanned)),
			State: letter, Queue: q.Queue, Parent: q.Parent, Label: q.Label, Group: q.Group,
		}.Step()
	})
	next := reply.Text()
	return store.Page[Ticket]{Next: next, Items: codec.Items(reply, readTicket)}, err
}
