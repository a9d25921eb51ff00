//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
)

type ticketCommands struct {
	remote
	Init     ticketInit   `cmd:"" help:"Create a sequence."`
	Update   ticketUpdate `cmd:"" help:"Change a sequence's attempts or backoff."`
	Delete   ticketDelete `cmd:"" help:"Delete a sequence with all its tickets."`
	Create   ticketCreate `cmd:"" help:"Create the next ticket."`
	List     ticketList   `cmd:"" help:"List tickets in number order."`
	Show     ticketShow   `cmd:"" help:"Show a ticket, or a sequence's counts."`
	Claim    ticketClaim  `cmd:"" help:"Take the lowest-numbered waiting ticket; exits with 4 if there is none."`
	Complete ticketAction `cmd:"" help:"Finish a claimed ticket."`
	Fail     ticketAction `cmd:"" help:"Give up an attempt."`
	Release  ticketAction `cmd:"" help:"Return a claimed ticket without spending an attempt."`
	Extend   ticketAction `cmd:"" help:"Make a claim last until its TTL from now."`
	Cancel   ticketAction `cmd:"" help:"End a waiting or claimed ticket."`
	Retry    ticketRetry  `cmd:"" help:"Have a failed ticket, or many, wait again."`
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

var ticketColumns = columns[wire.Ticket]{
	"TICKET\tSTATE\tQUEUE\tATTEMPTS\tWORKER\tCREATED\tGROUP\tNOT BEFORE\tERROR\tPAYLOAD", ticketRow,
}

func ticketRow(t wire.Ticket) string {
	oneLine := strings.Join(strings.Fields(t.Error), " ")
	return fmt.Sprintf("%s\t%s\t%s\t%d\t%s\t%s\t%s\t%s\t%.60s\t%.80s", t.ID, t.State, t.Queue, t.Attempts, t.Worker,
		localTime(t.CreatedAt), t.Group, localTime(t.NotBefore), oneLine, t.Payload)
}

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

type ticketCreate struct {
	sequenceArg
	Queue       string        `type:"name" env:"-" help:"The queue."`
	Payload     jsonText      `env:"-" placeholder:"JSON" help:"What the worker gets."`
	Parent      string        `type:"name" env:"-" help:"For look-up."`
	Label       []string      `type:"name" env:"-" sep:"none" help:"For look-up; repeat it for several."`
	Fingerprint []string      `env:"-" sep:"none" help:"Same content, same ticket; repeat it for each part."`
	Group       string        `type:"name" env:"-" help:"Work on this group's tickets one at a time, in order."`
	Delay       time.Duration `env:"-" xor:"when" help:"How long before it can be claimed."`
	NotBefore   time.Time     `env:"-" xor:"when" placeholder:"TIME" help:"The earliest that it can be claimed."`
	keyFlag
}

func (t *ticketCreate) Run(s *session) error {
	req := wire.TicketRequest{
		Queue: t.Queue, Payload: t.Payload.value(), Parent: t.Parent, Labels: t.Label, Fingerprint: t.Fingerprint,
		Group: t.Group, Delay: wire.Duration(t.Delay), NotBefore: t.NotBefore,
	}
	return s.printTicket(valueOf(s.CreateTicket(s, t.Sequence, req, t.option())))
}

type filterFlags struct {
	State  string `type:"name" env:"-" help:"waiting, claimed, done, failed or cancelled."`
	Queue  string `type:"name" env:"-" help:"Only this queue."`
	Parent string `type:"name" env:"-" help:"Only with this parent."`
	Label  string `type:"name" env:"-" help:"Only with this label."`
	Group  string `type:"name" env:"-" help:"Only in this group."`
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
	Ticket string        `type:"name" arg:"" optional:"" help:"The ticket's id."`
	Wait   time.Duration `env:"-" help:"How long to wait for the ticket to finish."`
}

func (t *ticketShow) Run(s *session) error {
	if t.Ticket != "" {
		return s.printTicket(s.AwaitTicket(s, t.Sequence, t.Ticket, t.Wait))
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
	req := wire.ClaimRequest{
		Queue: t.Queue, Worker: t.Worker, TTL: new(wire.Duration(t.TTL)), Wait: wire.Duration(t.Wait),
	}
	claim, err := valueOf(s.Claim(s, t.Sequence, req, t.option()))
	if err == nil && claim == nil {
		return exitError{errors.New("no ticket is waiting; add --wait to wait for one"), exitAbsent}
	}
	return printOne(s.jsonFlag, columns[*wire.Claim]{"TICKET\tCLAIM\tTTL\tPAYLOAD", func(c *wire.Claim) string {
		return fmt.Sprintf("%s\t%s\t%s\t%s", c.Ticket.ID, c.Claim, c.TTL, c.Ticket.Payload)
	}}, claim, err)
}

type ticketAction struct {
	sequenceArg
	Ticket string        `type:"name" arg:"" help:"The ticket's id."`
	Claim  string        `help:"The claim's secret; cancel needs none."`
	Result jsonText      `env:"-" placeholder:"JSON" help:"What to keep on the ticket."`
	Error  string        `env:"-" help:"For fail: what went wrong, such as a traceback."`
	Final  bool          `env:"-" help:"For fail: allow no more attempts."`
	Delay  time.Duration `env:"-" help:"For fail and release: how long before it can be claimed again."`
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
	action := wire.TicketAction{
		Claim: t.Claim, Result: t.Result.value(), Error: t.Error, Final: t.Final, Delay: wire.Duration(t.Delay),
	}
	return s.printTicket(valueOf(act(s, t.Sequence, t.Ticket, action, t.option())))
}

type ticketRetry struct {
	sequenceArg
	Ticket string `type:"name" arg:"" optional:"" help:"The ticket's id."`
	All    bool   `env:"-" help:"Every failed ticket, or those that the other flags select."`
	filterFlags
	keyFlag
}

func (t *ticketRetry) Run(s *session) error {
	isMany := t.All || t.filterFlags != filterFlags{}
	if isMany == (t.Ticket != "") || cmp.Or(t.State, "failed") != "failed" {
		return usageError("give a ticket's id, or else --all or flags that select among the failed ones")
	}
	if !isMany {
		return s.printTicket(valueOf(s.RetryTicket(s, t.Sequence, t.Ticket, t.option())))
	}
	req := wire.RetryRequest{Queue: t.Queue, Parent: t.Parent, Label: t.Label, Group: t.Group}
	result, err := valueOf(s.RetryTickets(s, t.Sequence, req, t.option()))
	count := func(r wire.Retry) string { return fmt.Sprint(r.Retried, " retried") }
	return printOne(s.jsonFlag, columns[wire.Retry]{"", count}, result, err)
}

type layoutFlags struct {
	Delimiter string `env:"-" help:"One character, or tab."`
	Columns   string `env:"-" help:"Names for the cells of a file, in place of any header, such as id,queue,note,-."`
	States    string `env:"-" help:"The file's words for states, such as open:waiting,closed:done, or :done for none."`
}

type ticketImport struct {
	sequenceArg
	fileFlags
	layoutFlags
}

func (t *ticketImport) Run(s *session) error {
	var report wire.TicketImport
	err := upload(t.File, func(file io.ReadSeeker) (err error) {
		req := client.TicketImport{
			Layout: client.Layout(t.layoutFlags), Encoding: t.Encoding, Sheet: t.Sheet, DryRun: t.DryRun,
		}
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
	Records   bool          `env:"-" help:"Also those created as done with a fingerprint, such as invoice numbers."`
	yesFlag
}

func (t *ticketPurge) Run(s *session) error {
	if err := t.confirm("This removes finished tickets for good.", t.Sequence); err != nil {
		return err
	}
	req := wire.PurgeRequest{Before: time.Now().Add(-t.OlderThan), Records: t.Records}
	result, err := s.PurgeTickets(s, t.Sequence, req)
	row := func(p wire.Purge) string { return fmt.Sprint(p.Purged, " purged") }
	return printOne(s.jsonFlag, columns[wire.Purge]{"", row}, result.Value, err)
}

type ticketAudit struct{ sequenceArg }

func (t *ticketAudit) Run(s *session) error { return s.printAudit(s.AuditSequence(s, t.Sequence)) }
