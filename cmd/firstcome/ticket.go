//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
)

type ticketCommands struct {
	remote
	Init     ticketInit   `cmd:"" help:"Create a sequence."`
	Create   ticketCreate `cmd:"" help:"Create the next ticket."`
	List     ticketList   `cmd:"" help:"List tickets in number order."`
	Show     ticketShow   `cmd:"" help:"Show a ticket, or a sequence's counts."`
	Claim    ticketClaim  `cmd:"" help:"Take the lowest-numbered waiting ticket; exits with 4 if there is none."`
	Complete ticketAction `cmd:"" help:"Finish a claimed ticket."`
	Fail     ticketAction `cmd:"" help:"Give up an attempt."`
	Release  ticketAction `cmd:"" help:"Return a claimed ticket without spending an attempt."`
	Extend   ticketAction `cmd:"" help:"Give a claim its full time again."`
	Cancel   ticketAction `cmd:"" help:"End a waiting or claimed ticket."`
	Import   ticketImport `cmd:"" help:"Add a ledger's tickets under their own ids."`
	Export   ticketExport `cmd:"" help:"Write tickets out."`
	Purge    ticketPurge  `cmd:"" help:"Remove old finished tickets."`
	Audit    ticketAudit  `cmd:"" help:"Check for gaps, and that indexes agree."`
}

func (*ticketCommands) Help() string {
	return `Examples:

	firstcome ticket init orders
	firstcome ticket create orders --payload '{"sku":"A-17"}' --fingerprint A-17
	firstcome ticket claim orders --wait 1m --json
	firstcome ticket complete orders T1 --claim "$claim"`
}

var (
	ticketColumns = columns[wire.Ticket]{"TICKET\tSTATE\tQUEUE\tATTEMPTS\tWORKER\tCREATED\tPAYLOAD", func(t wire.Ticket) string {
		return fmt.Sprintf("%s\t%s\t%s\t%d\t%s\t%s\t%.80s", t.ID, t.State, t.Queue, t.Attempts, t.Worker, localTime(t.CreatedAt), t.Payload)
	}}
	sequenceColumns = columns[wire.Sequence]{"QUEUE\tWAITING\tCLAIMED\tDONE\tFAILED\tCANCELLED", func(s wire.Sequence) (text string) {
		for _, q := range append(s.Queues, wire.Queue{Name: "(all)", Counts: s.Counts}) {
			text += fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\n", q.Name, q.Counts.Waiting, q.Counts.Claimed, q.Counts.Done, q.Counts.Failed, q.Counts.Cancelled)
		}
		return text + fmt.Sprintf("The next ticket is %s%d.", s.Prefix, s.Next)
	}}
)

func (s *session) printTicket(t wire.Ticket, err error) error {
	return printOne(s.jsonFlag, ticketColumns, t, err)
}

type sequenceArg struct {
	Sequence string `type:"name" arg:"" help:"The sequence's id."`
}

// jsonText is a flag that must be JSON.
type jsonText string

func (j jsonText) Validate() error {
	if j != "" && !jsontext.Value(j).IsValid() {
		return errors.New(`must be JSON, such as '{"n":1}' or '"text"'`)
	}
	return nil
}

func (j jsonText) value() wire.JSON { return append(wire.JSON(nil), j...) }

type ticketInit struct {
	sequenceArg
	Prefix      string `env:"-" default:"T" help:"What every id starts with."`
	Start       int64  `env:"-" default:"1" help:"The first number."`
	MaxAttempts int    `env:"-" default:"3" help:"How many claims a ticket gets; 0 means no limit."`
}

func (t *ticketInit) Run(s *session) error {
	result, err := s.CreateSequence(s, t.Sequence, wire.SequenceSpec{Prefix: &t.Prefix, Start: &t.Start, MaxAttempts: &t.MaxAttempts})
	return printOne(s.jsonFlag, sequenceColumns, result.Value, err)
}

type ticketCreate struct {
	sequenceArg
	Queue       string   `type:"name" env:"-" help:"The queue."`
	Payload     jsonText `env:"-" placeholder:"JSON" help:"What the worker gets."`
	Parent      string   `type:"name" env:"-" help:"For look-up."`
	Label       []string `type:"name" env:"-" sep:"none" help:"For look-up; repeat it for several."`
	Fingerprint []string `env:"-" sep:"none" help:"Same content, same ticket; repeat it for each part."`
	keyFlag
}

func (t *ticketCreate) Run(s *session) error {
	req := wire.TicketRequest{Queue: t.Queue, Payload: t.Payload.value(), Parent: t.Parent, Labels: t.Label, Fingerprint: t.Fingerprint}
	return s.printTicket(valueOf(s.CreateTicket(s, t.Sequence, req, t.option())))
}

type filterFlags struct {
	State  string `type:"name" env:"-" help:"waiting, claimed, done, failed or cancelled."`
	Queue  string `type:"name" env:"-" help:"Only this queue."`
	Parent string `type:"name" env:"-" help:"Only with this parent."`
	Label  string `type:"name" env:"-" help:"Only with this label."`
}

type ticketList struct {
	sequenceArg
	filterFlags
}

func (t *ticketList) Run(s *session) error {
	return printList(s.jsonFlag, "No tickets.", ticketColumns, s.Tickets(s, t.Sequence, client.Filter(t.filterFlags)))
}

type ticketShow struct {
	sequenceArg
	Ticket string `type:"name" arg:"" optional:"" help:"The ticket's id."`
}

func (t *ticketShow) Run(s *session) error {
	if t.Ticket != "" {
		return s.printTicket(s.Ticket(s, t.Sequence, t.Ticket))
	}
	sequence, err := s.Sequence(s, t.Sequence)
	return printOne(s.jsonFlag, sequenceColumns, sequence, err)
}

type ticketClaim struct {
	sequenceArg
	Queue  string        `type:"name" env:"-" help:"The queue."`
	Worker string        `type:"name" env:"-" help:"A label for operators."`
	TTL    time.Duration `env:"-" default:"30s" help:"How long the claim lasts."`
	Wait   time.Duration `env:"-" help:"How long to wait for a ticket."`
	keyFlag
}

func (t *ticketClaim) Run(s *session) error {
	claim, err := valueOf(s.Claim(s, t.Sequence, wire.ClaimRequest{Queue: t.Queue, Worker: t.Worker, TTL: new(wire.Duration(t.TTL)), Wait: wire.Duration(t.Wait)}, t.option()))
	if err == nil && claim == nil {
		return exitError{errors.New("no ticket is waiting; add --wait to wait for one"), exitAbsent}
	}
	return printOne(s.jsonFlag, columns[*wire.Claim]{"TICKET\tCLAIM\tTTL\tPAYLOAD", func(c *wire.Claim) string {
		return fmt.Sprintf("%s\t%s\t%s\t%s", c.Ticket.ID, c.Claim, c.TTL, c.Ticket.Payload)
	}}, claim, err)
}

type ticketAction struct {
	sequenceArg
	Ticket string   `type:"name" arg:"" help:"The ticket's id."`
	Claim  string   `help:"The claim's secret; cancel needs none."`
	Result jsonText `env:"-" placeholder:"JSON" help:"What to keep on the ticket."`
	keyFlag
}

func (t *ticketAction) Run(s *session, command *kong.Context) error {
	act := s.CancelTicket
	switch command.Selected().Name {
	case "complete":
		act = s.CompleteTicket
	case "fail":
		act = s.FailTicket
	case "release":
		act = s.ReleaseTicket
	case "extend":
		act = s.ExtendTicket
	}
	return s.printTicket(valueOf(act(s, t.Sequence, t.Ticket, wire.TicketAction{Claim: t.Claim, Result: t.Result.value()}, t.option())))
}

type layoutFlags struct {
	Delimiter string `env:"-" help:"One character, or tab."`
	Columns   string `env:"-" help:"Names for the cells of a file, in place of any header, such as id,queue,note,-."`
	States    string `env:"-" help:"The file's words for states, such as open:waiting,closed:done."`
}

type ticketImport struct {
	sequenceArg
	fileFlags
	layoutFlags
}

func (t *ticketImport) Run(s *session) error {
	var report wire.TicketImport
	err := upload(t.File, func(file io.ReadSeeker) (err error) {
		req := client.TicketImport{Layout: client.Layout(t.layoutFlags), Encoding: t.Encoding, Sheet: t.Sheet, DryRun: t.DryRun}
		report, err = valueOf(s.ImportTickets(s, t.Sequence, file, req, t.option()))
		return err
	})
	return printOne(s.jsonFlag, columns[wire.TicketImport]{"", t.describeLedger}, report, err)
}

type ticketExport struct {
	sequenceArg
	outputFlag
	filterFlags
	layoutFlags
}

func (t *ticketExport) Run(s *session) error {
	if t.extension() == ".tsv" && t.Format == nil {
		t.Format = new("csv")
		t.Delimiter = cmp.Or(t.Delimiter, "tab")
	}
	return t.download(func(w io.Writer, format string) (int64, error) {
		return s.ExportTickets(s, w, t.Sequence, format, client.Filter(t.filterFlags), client.Layout(t.layoutFlags))
	})
}

type ticketPurge struct {
	sequenceArg
	OlderThan time.Duration `env:"-" required:"" help:"How long ago they must have finished, such as 30d."`
	yesFlag
}

func (t *ticketPurge) Run(s *session) error {
	if err := t.confirm("This removes finished tickets for good.", t.Sequence); err != nil {
		return err
	}
	result, err := s.PurgeTickets(s, t.Sequence, time.Now().Add(-t.OlderThan))
	return printOne(s.jsonFlag, columns[wire.Purge]{"", func(p wire.Purge) string { return fmt.Sprint(p.Purged, " purged") }}, result.Value, err)
}

type ticketAudit struct{ sequenceArg }

func (t *ticketAudit) Run(s *session) error { return s.printAudit(s.AuditSequence(s, t.Sequence)) }
