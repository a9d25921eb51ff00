//go:build unix

package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/oapi-codegen/nullable"

	"github.com/firstcome-go/firstcome/api/wire"
)

var sequenceColumns = columns[wire.Sequence]{
	"QUEUE\tWAITING\tCLAIMED\tDONE\tFAILED\tCANCELLED\tDELAYED\tBLOCKED", describeSequence,
}

func describeSequence(s wire.Sequence) string {
	all := wire.Queue{Name: "(all)", Counts: s.Counts}
	for _, q := range s.Queues {
		all.Delayed += q.Delayed
		all.Blocked += q.Blocked
	}
	var text strings.Builder
	for _, q := range append(s.Queues, all) {
		c := q.Counts
		fmt.Fprintf(&text, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%d\n",
			q.Name, c.Waiting, c.Claimed, c.Done, c.Failed, c.Cancelled, q.Delayed, q.Blocked)
	}
	backoff := "none"
	if s.Backoff.Initial > 0 {
		backoff = fmt.Sprint(s.Backoff.Initial, " to ", s.Backoff.Max)
	}
	fmt.Fprintf(&text, "The limit on attempts is %s, and the backoff %s.\n", limitOf(s.MaxAttempts), backoff)
	fmt.Fprintf(&text, "The next ticket is %s%0*d.", s.Prefix, s.Digits, s.Next)
	return text.String()
}

type backoffFlags struct {
	Backoff    *time.Duration `env:"-" placeholder:"1s" help:"The wait after a failure, which doubles; 0 is none."`
	MaxBackoff time.Duration  `env:"-" placeholder:"1h" help:"The longest that it grows to."`
}

// backoff returns nil if neither flag is given.
func (f backoffFlags) backoff() *wire.Backoff {
	if f == (backoffFlags{}) {
		return nil
	}
	return &wire.Backoff{Initial: wire.Duration(orZero(f.Backoff)), Max: wire.Duration(f.MaxBackoff)}
}

type ticketInit struct {
	sequenceArg
	Prefix      string `env:"-" default:"T" help:"What every id starts with."`
	Start       int64  `env:"-" default:"1" help:"The first number."`
	Digits      int    `env:"-" help:"Pad numbers with zeros to this many digits."`
	MaxAttempts int    `env:"-" default:"3" help:"How many claims a ticket gets; 0 means no limit."`
	backoffFlags
}

func (t *ticketInit) Run(s *session) error {
	result, err := s.CreateSequence(s, t.Sequence, wire.SequenceSpec{
		Prefix: &t.Prefix, Start: &t.Start, Digits: t.Digits, MaxAttempts: &t.MaxAttempts, Backoff: t.backoff(),
	})
	return printOne(s.jsonFlag, sequenceColumns, result.Value, err)
}

type ticketUpdate struct {
	sequenceArg
	MaxAttempts *int `env:"-" placeholder:"N" help:"How many claims a ticket gets; 0 means no limit."`
	backoffFlags
}

func (t *ticketUpdate) Run(s *session) error {
	update := wire.SequenceUpdate{MaxAttempts: t.MaxAttempts}
	if backoff := t.backoff(); backoff != nil {
		update.Backoff = nullable.NewNullableWithValue(*backoff)
	} else if t.MaxAttempts == nil {
		return usageError("give --max-attempts or --backoff")
	}
	sequence, err := s.UpdateSequence(s, t.Sequence, update)
	return printOne(s.jsonFlag, sequenceColumns, sequence, err)
}

type ticketDelete struct {
	sequenceArg
	yesFlag
}

func (t *ticketDelete) Run(s *session) error {
	sequence, err := s.Sequence(s, t.Sequence)
	if err != nil {
		return err
	}
	warning := fmt.Sprintf("This deletes %s for good, with %d unfinished tickets. A new one would reuse its numbers.",
		t.Sequence, sequence.Counts.Waiting+sequence.Counts.Claimed)
	if err := t.confirm(warning, t.Sequence); err != nil {
		return err
	}
	return s.DeleteSequence(s, t.Sequence)
}
