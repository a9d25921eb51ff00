package ticket

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/store"
)

// DefaultQueue is the queue of requests that name none.
const DefaultQueue = "default"

// maxScanned is how many tickets one script looks at for a page.
const maxScanned = 500

// State is where a ticket is in its life.
type State string

// The states of a ticket.
const (
	Waiting   State = "waiting"
	Claimed   State = "claimed"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// states pairs each state with its stored letter.
var states = []struct {
	state  State
	letter string
}{{Waiting, "w"}, {Claimed, "c"}, {Done, "d"}, {Failed, "f"}, {Cancelled, "x"}}

func (s State) letter() (string, error) {
	for _, pair := range states {
		if pair.state == s {
			return pair.letter, nil
		}
	}
	return "", fault.Field("state", "must be waiting, claimed, done, failed or cancelled")
}

// Ticket is one numbered piece of work. Its JSON is that of the HTTP API and of exports.
type Ticket struct {
	ID      string          `json:"id"`
	Number  int64           `json:"number"`
	State   State           `json:"state"`
	Queue   string          `json:"queue"`
	Parent  string          `json:"parent,omitzero"`
	Labels  []string        `json:"labels,omitempty"`
	Payload json.RawMessage `json:"payload,omitzero"`
	Result  json.RawMessage `json:"result,omitzero"`
	// Attempts counts its claims, less those that were released.
	Attempts int `json:"attempts"`
	// Worker made its latest claim.
	Worker       string    `json:"worker,omitzero"`
	ClaimedUntil time.Time `json:"claimed_until,omitzero"`
	CreatedAt    time.Time `json:"created_at"`
	UpdatedAt    time.Time `json:"updated_at"`
}

func raw(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return json.RawMessage(text)
}

func readTicket(f codec.Fields) Ticket {
	v := ticketscript.ReadTicketView(f)
	t := Ticket{
		ID:           v.Prefix + v.Number,
		Number:       codec.ParseInt(v.Number),
		Queue:        v.Queue,
		Parent:       v.Body.Parent,
		Labels:       v.Body.Labels,
		Payload:      raw(v.Body.Payload),
		Result:       raw(v.Result),
		Attempts:     int(v.Attempts),
		Worker:       v.Worker,
		ClaimedUntil: v.Deadline,
		CreatedAt:    v.Body.CreatedAt,
		UpdatedAt:    v.UpdatedAt,
	}
	for _, pair := range states {
		if pair.letter == v.State {
			t.State = pair.state
		}
	}
	return t
}

func splitID(id string) (prefix, number string, err error) {
	prefix = strings.TrimRight(id, "0123456789")
	number = id[len(prefix):]
	if number == "" || number[0] == '0' || len(number) > 12 || check.Text("id", prefix, maxPrefixBytes) != nil {
		return "", "", fault.Field("id", "%.40q is not a prefix and a number of up to 12 digits with no leading zero, such as T7", id)
	}
	return prefix, number, nil
}

// Ticket returns one ticket.
func (i *Issuer) Ticket(ctx context.Context, sequence, id string) (Ticket, error) {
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

// Filter selects tickets. Empty fields select all. Parent or Label together
// with another field thins out each page instead of filling it.
type Filter struct {
	State                State
	Queue, Parent, Label string
}

// Query selects a page of tickets.
type Query struct {
	Sequence string
	Filter
	Cursor string
	Limit  int // 100 by default, 1,000 at most; a page also ends at 500 tickets or 1 MiB
}

// Tickets lists tickets in number order.
func (i *Issuer) Tickets(ctx context.Context, q Query) (store.Page[Ticket], error) {
	limit, err := check.Limit(q.Limit)
	after, letter := cmp.Or(q.Cursor, "0"), ""
	if _, badCursor := strconv.ParseUint(after, 10, 40); badCursor != nil {
		err = fault.Field("cursor", "did not come from this list")
	} else if err == nil && q.State != "" {
		letter, err = q.State.letter()
	}
	scope, err := i.scope(q.Sequence, err, check.Optional("queue", q.Queue, check.MaxNameBytes),
		check.Optional("parent", q.Parent, check.MaxTextBytes), check.Optional("label", q.Label, check.MaxTextBytes))
	if err != nil {
		return store.Page[Ticket]{}, err
	}
	reply, err := read(ctx, scope, func(tidyFirst bool) codec.Step {
		return ticketscript.Tickets{
			TidyFirst: tidyFirst, After: codec.ParseInt(after), Limit: int64(min(limit, maxScanned)),
			State: letter, Queue: q.Queue, Parent: q.Parent, Label: q.Label,
		}.Step()
	})
	next := reply.Text()
	return store.Page[Ticket]{Next: next, Items: codec.Items(reply, readTicket)}, err
}
