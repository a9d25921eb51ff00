// Code generated from internal/schema. DO NOT EDIT.

// Package ticketscript builds the steps of lua/ticket, and reads their replies.
package ticketscript

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// Create holds the arguments of lua/ticket/steps/create.lua.
type Create struct {
	State       string
	Queue       string
	Parent      string
	Labels      []string
	Payload     string
	Fingerprint string
	Key         string
	Request     string
	Life        time.Duration
	Hold        string
}

// Step encodes the call.
func (v Create) Step() codec.Step {
	return codec.Step{
		Name: "create",
		Args: []string{
			v.State,
			v.Queue,
			v.Parent,
			codec.List(v.Labels),
			v.Payload,
			v.Fingerprint,
			v.Key,
			v.Request,
			codec.Duration(v.Life),
			v.Hold,
		},
	}
}

// Claim holds the arguments of lua/ticket/steps/claim.lua.
type Claim struct {
	Phase       string
	Secret      string
	Queue       string
	Worker      string
	TTL         time.Duration
	Wait        time.Duration
	Receipt     string
	Number      string
	Granted     string
	Provisional bool
}

// Step encodes the call.
func (v Claim) Step() codec.Step {
	return codec.Step{
		Name:   "claim",
		Weight: 2,
		Args: []string{
			v.Phase,
			v.Secret,
			v.Queue,
			v.Worker,
			codec.Duration(v.TTL),
			codec.Duration(v.Wait),
			v.Receipt,
			v.Number,
			v.Granted,
			codec.Bool(v.Provisional),
		},
	}
}

// Checkin holds the arguments of lua/ticket/steps/checkin.lua.
type Checkin struct {
	Numbers []string
	Claims  []string
}

// Step encodes the call.
func (v Checkin) Step() codec.Step {
	return codec.Step{
		Name:   "checkin",
		Urgent: true,
		Renews: true,
		Args: []string{
			codec.List(v.Numbers),
			codec.List(v.Claims),
		},
	}
}

// Finish holds the arguments of lua/ticket/steps/finish.lua.
type Finish struct {
	Verb    string
	Prefix  string
	Number  string
	Claim   string
	Result  string
	Receipt string
	Failure string
	Delay   time.Duration
	Final   bool
}

// Step encodes the call.
func (v Finish) Step() codec.Step {
	return codec.Step{
		Name:   "finish",
		Urgent: true,
		Args: []string{
			v.Verb,
			v.Prefix,
			v.Number,
			v.Claim,
			v.Result,
			v.Receipt,
			v.Failure,
			codec.Duration(v.Delay),
			codec.Bool(v.Final),
		},
	}
}

// Extend holds the arguments of lua/ticket/steps/extend.lua.
type Extend struct {
	Prefix  string
	Number  string
	Claim   string
	TTL     time.Duration
	AtLeast time.Duration
}

// Step encodes the call.
func (v Extend) Step() codec.Step {
	return codec.Step{
		Name:   "extend",
		Weight: 2,
		Urgent: true,
		Renews: true,
		Args: []string{
			v.Prefix,
			v.Number,
			v.Claim,
			codec.Duration(v.TTL),
			codec.Duration(v.AtLeast),
		},
	}
}

// Tidy holds the arguments of lua/ticket/steps/tidy.lua.
type Tidy struct {
}

// Step encodes the call.
func (v Tidy) Step() codec.Step {
	return codec.Step{
		Name: "tidy",
		Args: []string{},
	}
}

// Init holds the arguments of lua/ticket/steps/init.lua.
type Init struct {
	Prefix       string
	Start        int64
	MaxAttempts  int64
	Width        int64
	FirstBackoff time.Duration
	MaxBackoff   time.Duration
}

// Step encodes the call.
func (v Init) Step() codec.Step {
	return codec.Step{
		Name: "init",
		Args: []string{
			v.Prefix,
			codec.Int(v.Start),
			codec.Int(v.MaxAttempts),
			codec.Int(v.Width),
			codec.Duration(v.FirstBackoff),
			codec.Duration(v.MaxBackoff),
		},
	}
}

// Configure holds the arguments of lua/ticket/steps/configure.lua.
type Configure struct {
	MaxAttempts  *int64
	FirstBackoff *time.Duration
	MaxBackoff   time.Duration
	Receipt      string
}

// Step encodes the call.
func (v Configure) Step() codec.Step {
	return codec.Step{
		Name: "configure",
		Args: []string{
			codec.Nullable(v.MaxAttempts, codec.Int),
			codec.Nullable(v.FirstBackoff, codec.Duration),
			codec.Duration(v.MaxBackoff),
			v.Receipt,
		},
	}
}

// Destroy holds the arguments of lua/ticket/steps/destroy.lua.
type Destroy struct {
	Receipt string
}

// Step encodes the call.
func (v Destroy) Step() codec.Step {
	return codec.Step{
		Name:   "destroy",
		Weight: codec.BatchWeight,
		Args: []string{
			v.Receipt,
		},
	}
}

// Revive holds the arguments of lua/ticket/steps/revive.lua.
type Revive struct {
	Queue   string
	Parent  string
	Label   string
	Group   string
	Limit   int64
	Receipt string
}

// Step encodes the call.
func (v Revive) Step() codec.Step {
	return codec.Step{
		Name:   "revive",
		Weight: codec.BatchWeight,
		Args: []string{
			v.Queue,
			v.Parent,
			v.Label,
			v.Group,
			codec.Int(v.Limit),
			v.Receipt,
		},
	}
}

// Register holds the arguments of lua/ticket/steps/register.lua.
type Register struct {
	Name   string
	Remove bool
}

// Step encodes the call.
func (v Register) Step() codec.Step {
	return codec.Step{
		Name: "register",
		Args: []string{
			v.Name,
			codec.Bool(v.Remove),
		},
	}
}

// Occupy holds the arguments of lua/ticket/steps/occupy.lua.
type Occupy struct {
	File string
	Run  string
	TTL  time.Duration
}

// Step encodes the call.
func (v Occupy) Step() codec.Step {
	return codec.Step{
		Name: "occupy",
		Args: []string{
			v.File,
			v.Run,
			codec.Duration(v.TTL),
		},
	}
}

// Vacate holds the arguments of lua/ticket/steps/vacate.lua.
type Vacate struct {
	File     string
	Run      string
	Complete bool
}

// Step encodes the call.
func (v Vacate) Step() codec.Step {
	return codec.Step{
		Name: "vacate",
		Args: []string{
			v.File,
			v.Run,
			codec.Bool(v.Complete),
		},
	}
}

// Allot holds the arguments of lua/ticket/steps/allot.lua.
type Allot struct {
	Lowest  int64
	Highest int64
	Unused  int64
}

// Step encodes the call.
func (v Allot) Step() codec.Step {
	return codec.Step{
		Name: "allot",
		Args: []string{
			codec.Int(v.Lowest),
			codec.Int(v.Highest),
			codec.Int(v.Unused),
		},
	}
}

// Import holds the arguments of lua/ticket/steps/import.lua.
type Import struct {
	Rows string
}

// Step encodes the call.
func (v Import) Step() codec.Step {
	return codec.Step{
		Name:   "import",
		Weight: codec.BatchWeight,
		Args: []string{
			v.Rows,
		},
	}
}

// Purge holds the arguments of lua/ticket/steps/purge.lua.
type Purge struct {
	State   string
	After   int64
	Limit   int64
	Before  time.Time
	Records bool
}

// Step encodes the call.
func (v Purge) Step() codec.Step {
	return codec.Step{
		Name:   "purge",
		Weight: codec.BatchWeight,
		Args: []string{
			v.State,
			codec.Int(v.After),
			codec.Int(v.Limit),
			codec.Time(v.Before),
			codec.Bool(v.Records),
		},
	}
}

// Sequence holds the arguments of lua/ticket/reads/sequence.lua.
type Sequence struct {
	TidyFirst bool
}

// Step encodes the call.
func (v Sequence) Step() codec.Step {
	return codec.Step{
		Name: "sequence",
		Args: []string{
			codec.Bool(v.TidyFirst),
		},
	}
}

// Ticket holds the arguments of lua/ticket/reads/ticket.lua.
type Ticket struct {
	TidyFirst bool
	Prefix    string
	Number    string
}

// Step encodes the call.
func (v Ticket) Step() codec.Step {
	return codec.Step{
		Name: "ticket",
		Args: []string{
			codec.Bool(v.TidyFirst),
			v.Prefix,
			v.Number,
		},
	}
}

// Tickets holds the arguments of lua/ticket/reads/tickets.lua.
type Tickets struct {
	TidyFirst bool
	After     int64
	Limit     int64
	State     string
	Queue     string
	Parent    string
	Label     string
	Group     string
}

// Step encodes the call.
func (v Tickets) Step() codec.Step {
	return codec.Step{
		Name: "tickets",
		Args: []string{
			codec.Bool(v.TidyFirst),
			codec.Int(v.After),
			codec.Int(v.Limit),
			v.State,
			v.Queue,
			v.Parent,
			v.Label,
			v.Group,
		},
	}
}

// Finished holds the arguments of lua/ticket/reads/finished.lua.
type Finished struct {
	Numbers []string
}

// Step encodes the call.
func (v Finished) Step() codec.Step {
	return codec.Step{
		Name: "finished",
		Args: []string{
			codec.List(v.Numbers),
		},
	}
}

// Registered holds the arguments of lua/ticket/reads/registered.lua.
type Registered struct {
	After string
	Limit int64
}

// Step encodes the call.
func (v Registered) Step() codec.Step {
	return codec.Step{
		Name: "registered",
		Args: []string{
			v.After,
			codec.Int(v.Limit),
		},
	}
}

// Probe holds the arguments of lua/ticket/reads/probe.lua.
type Probe struct {
	Numbers []string
	Digests []string
}

// Step encodes the call.
func (v Probe) Step() codec.Step {
	return codec.Step{
		Name: "probe",
		Args: []string{
			codec.List(v.Numbers),
			codec.List(v.Digests),
		},
	}
}

// Totals holds the arguments of lua/ticket/reads/totals.lua.
type Totals struct {
}

// Step encodes the call.
func (v Totals) Step() codec.Step {
	return codec.Step{
		Name: "totals",
		Args: []string{},
	}
}

// Examine holds the arguments of lua/ticket/reads/examine.lua.
type Examine struct {
	State string
	After int64
	Limit int64
}

// Step encodes the call.
func (v Examine) Step() codec.Step {
	return codec.Step{
		Name: "examine",
		Args: []string{
			v.State,
			codec.Int(v.After),
			codec.Int(v.Limit),
		},
	}
}

// BodyRecord is what never changes in a ticket.
type BodyRecord struct {
	Origin      string
	Key         string
	Fingerprint string
	CreatedAt   time.Time
	Parent      string
	Labels      []string
	Payload     string
	TraceParent string
}

// ReadBodyRecord reads a BodyRecord.
func ReadBodyRecord(f codec.Fields) (v BodyRecord) {
	v.Origin = f.Text()
	v.Key = f.Text()
	v.Fingerprint = f.Text()
	v.CreatedAt = f.Time()
	v.Parent = f.Text()
	v.Labels = f.List()
	v.Payload = f.Text()
	v.TraceParent = f.Text()
	return v
}

// RowInput is one ticket of an imported ledger.
type RowInput struct {
	Number    int64
	State     string
	Queue     string
	Attempts  int64
	UpdatedAt time.Time
	Result    string
	Digest    string
	CreatedAt time.Time
	Parent    string
	Labels    []string
	Payload   string
	Group     string
	NotBefore time.Time
	Failure   string
}

// Fields returns the text of each field.
func (v RowInput) Fields() []string {
	return []string{
		codec.Int(v.Number),
		v.State,
		v.Queue,
		codec.Int(v.Attempts),
		codec.Time(v.UpdatedAt),
		v.Result,
		v.Digest,
		codec.Time(v.CreatedAt),
		v.Parent,
		codec.List(v.Labels),
		v.Payload,
		v.Group,
		codec.Time(v.NotBefore),
		v.Failure,
	}
}

// HoldInput is what holds a new ticket back.
type HoldInput struct {
	Group     string
	Delay     time.Duration
	NotBefore time.Time
}

// Fields returns the text of each field.
func (v HoldInput) Fields() []string {
	return []string{
		v.Group,
		codec.Duration(v.Delay),
		codec.Time(v.NotBefore),
	}
}

// TicketView is a ticket.
type TicketView struct {
	Prefix    string
	Number    string
	Width     int64
	State     string
	Queue     string
	Attempts  int64
	Worker    string
	Deadline  time.Time
	UpdatedAt time.Time
	Result    string
	Group     string
	NotBefore time.Time
	Failure   string
	Body      BodyRecord
}

// ReadTicketView reads a TicketView.
func ReadTicketView(f codec.Fields) (v TicketView) {
	v.Prefix = f.Text()
	v.Number = f.Text()
	v.Width = f.Int()
	v.State = f.Text()
	v.Queue = f.Text()
	v.Attempts = f.Int()
	v.Worker = f.Text()
	v.Deadline = f.Time()
	v.UpdatedAt = f.Time()
	v.Result = f.Text()
	v.Group = f.Text()
	v.NotBefore = f.Time()
	v.Failure = f.Text()
	v.Body = ReadBodyRecord(f)
	return v
}

// BriefView is a new ticket, less what its request says.
type BriefView struct {
	Prefix    string
	Number    string
	CreatedAt time.Time
	Width     int64
}

// ReadBriefView reads a BriefView.
func ReadBriefView(f codec.Fields) (v BriefView) {
	v.Prefix = f.Text()
	v.Number = f.Text()
	v.CreatedAt = f.Time()
	v.Width = f.Int()
	return v
}

// ClaimView is a claim.
type ClaimView struct {
	Secret       string
	Left         time.Duration
	TTL          time.Duration
	CheckInFirst bool
}

// ReadClaimView reads a ClaimView.
func ReadClaimView(f codec.Fields) (v ClaimView) {
	v.Secret = f.Text()
	v.Left = f.Duration()
	v.TTL = f.Duration()
	v.CheckInFirst = f.Bool()
	return v
}

// SequenceView is a sequence's settings and counters.
type SequenceView struct {
	Prefix       string
	Start        int64
	MaxAttempts  int64
	CreatedAt    time.Time
	Next         int64
	Gaps         int64
	Purged       int64
	Width        int64
	FirstBackoff time.Duration
	MaxBackoff   time.Duration
}

// ReadSequenceView reads a SequenceView.
func ReadSequenceView(f codec.Fields) (v SequenceView) {
	v.Prefix = f.Text()
	v.Start = f.Int()
	v.MaxAttempts = f.Int()
	v.CreatedAt = f.Time()
	v.Next = f.Int()
	v.Gaps = f.Int()
	v.Purged = f.Int()
	v.Width = f.Int()
	v.FirstBackoff = f.Duration()
	v.MaxBackoff = f.Duration()
	return v
}

// QueueView is a queue's waiting claims, and its tickets in each state.
type QueueView struct {
	Name    string
	Workers int64
	W       int64
	C       int64
	D       int64
	F       int64
	X       int64
	T       int64
	B       int64
}

// ReadQueueView reads a QueueView.
func ReadQueueView(f codec.Fields) (v QueueView) {
	v.Name = f.Text()
	v.Workers = f.Int()
	v.W = f.Int()
	v.C = f.Int()
	v.D = f.Int()
	v.F = f.Int()
	v.X = f.Int()
	v.T = f.Int()
	v.B = f.Int()
	return v
}

// ImportedView is what became of some rows of a ledger.
type ImportedView struct {
	Added     int64
	Unchanged int64
	Purged    int64
}

// ReadImportedView reads a ImportedView.
func ReadImportedView(f codec.Fields) (v ImportedView) {
	v.Added = f.Int()
	v.Unchanged = f.Int()
	v.Purged = f.Int()
	return v
}

// StretchView is how many tickets a step of long work handled, and the last that it looked at.
type StretchView struct {
	Count int64
	Last  int64
}

// ReadStretchView reads a StretchView.
func ReadStretchView(f codec.Fields) (v StretchView) {
	v.Count = f.Int()
	v.Last = f.Int()
	return v
}
