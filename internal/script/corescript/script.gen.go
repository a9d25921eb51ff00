// Code generated from internal/schema. DO NOT EDIT.

// Package corescript builds the steps of lua/core, and reads their replies.
package corescript

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// Verify holds the arguments of lua/core/steps/verify.lua.
type Verify struct {
}

// Step encodes the call.
func (v Verify) Step() codec.Step {
	return codec.Step{
		Name: "verify",
		Args: []string{},
	}
}

// Stop holds the arguments of lua/core/steps/stop.lua.
type Stop struct {
	Cause string
}

// Step encodes the call.
func (v Stop) Step() codec.Step {
	return codec.Step{
		Name:   "stop",
		Weight: codec.BatchWeight,
		Args: []string{
			v.Cause,
		},
	}
}

// Accept holds the arguments of lua/core/steps/accept.lua.
type Accept struct {
	Next int64
}

// Step encodes the call.
func (v Accept) Step() codec.Step {
	return codec.Step{
		Name:   "accept",
		Weight: codec.BatchWeight,
		Args: []string{
			codec.Int(v.Next),
		},
	}
}

// Recall holds the arguments of lua/core/steps/recall.lua.
type Recall struct {
	Receipt string
}

// Step encodes the call.
func (v Recall) Step() codec.Step {
	return codec.Step{
		Name: "recall",
		Args: []string{
			v.Receipt,
		},
	}
}

// Remember holds the arguments of lua/core/steps/remember.lua.
type Remember struct {
	Receipt string
	Result  string
}

// Step encodes the call.
func (v Remember) Step() codec.Step {
	return codec.Step{
		Name: "remember",
		Args: []string{
			v.Receipt,
			v.Result,
		},
	}
}

// Beat holds the arguments of lua/core/steps/beat.lua.
type Beat struct {
	Stamp         int64
	PreviousStamp int64
	WakeCursor    string
	Active        bool
	Closing       bool
	Placed        string
	Departed      string
	ListCursor    string
}

// Step encodes the call.
func (v Beat) Step() codec.Step {
	return codec.Step{
		Name: "beat",
		Args: []string{
			codec.Int(v.Stamp),
			codec.Int(v.PreviousStamp),
			v.WakeCursor,
			codec.Bool(v.Active),
			codec.Bool(v.Closing),
			v.Placed,
			v.Departed,
			v.ListCursor,
		},
	}
}

// Resume holds the arguments of lua/core/steps/resume.lua.
type Resume struct {
	Grace int64
}

// Step encodes the call.
func (v Resume) Step() codec.Step {
	return codec.Step{
		Name: "resume",
		Args: []string{
			codec.Int(v.Grace),
		},
	}
}

// Tick holds the arguments of lua/core/steps/tick.lua.
type Tick struct {
}

// Step encodes the call.
func (v Tick) Step() codec.Step {
	return codec.Step{
		Name: "tick",
		Args: []string{},
	}
}

// Loss holds the arguments of lua/core/reads/loss.lua.
type Loss struct {
}

// Step encodes the call.
func (v Loss) Step() codec.Step {
	return codec.Step{
		Name: "loss",
		Args: []string{},
	}
}

// Kept holds the arguments of lua/core/reads/kept.lua.
type Kept struct {
	Epoch string
	Point int64
}

// Step encodes the call.
func (v Kept) Step() codec.Step {
	return codec.Step{
		Name: "kept",
		Args: []string{
			v.Epoch,
			codec.Int(v.Point),
		},
	}
}

// QueuedView is a waiter's place.
type QueuedView struct {
	Position int64
	Number   string
	Mark     string
	Key      string
	DueIn    time.Duration
	MustPoll bool
}

// ReadQueuedView reads a QueuedView.
func ReadQueuedView(f codec.Fields) (v QueuedView) {
	v.Position = f.Int()
	v.Number = f.Text()
	v.Mark = f.Text()
	v.Key = f.Text()
	v.DueIn = f.Duration()
	v.MustPoll = f.Bool()
	return v
}

// ChangesView is what has changed since a point in a scope's history.
type ChangesView struct {
	Through  int64
	More     bool
	Due      bool
	All      bool
	Subjects []string
}

// ReadChangesView reads a ChangesView.
func ReadChangesView(f codec.Fields) (v ChangesView) {
	v.Through = f.Int()
	v.More = f.Bool()
	v.Due = f.Bool()
	v.All = f.Bool()
	v.Subjects = f.List()
	return v
}

// BeatView is the answer to a heartbeat.
type BeatView struct {
	Intact          bool
	Grace           int64
	DueIn           time.Duration
	PlacedChecked   int64
	DepartedChecked int64
	Woken           int64
	WakeCursor      string
	ListCursor      string
}

// ReadBeatView reads a BeatView.
func ReadBeatView(f codec.Fields) (v BeatView) {
	v.Intact = f.Bool()
	v.Grace = f.Int()
	v.DueIn = f.Duration()
	v.PlacedChecked = f.Int()
	v.DepartedChecked = f.Int()
	v.Woken = f.Int()
	v.WakeCursor = f.Text()
	v.ListCursor = f.Text()
	return v
}

// PositionView is how far a scope's history had come: see lua/core/store/history.lua.
type PositionView struct {
	Epoch string
	Point int64
	Next  int64
}

// ReadPositionView reads a PositionView.
func ReadPositionView(f codec.Fields) (v PositionView) {
	v.Epoch = f.Text()
	v.Point = f.Int()
	v.Next = f.Int()
	return v
}

// SkipView is where a sequence goes on after a loss, and how many numbers it has skipped.
type SkipView struct {
	Next    int64
	Skipped int64
}

// ReadSkipView reads a SkipView.
func ReadSkipView(f codec.Fields) (v SkipView) {
	v.Next = f.Int()
	v.Skipped = f.Int()
	return v
}

// NotesInput is what a process says of a batch that is not an ordinary one.
type NotesInput struct {
	IsResent  bool
	IsInGrace bool
	Epoch     string
	Point     int64
	Next      int64
}

// Fields returns the text of each field.
func (v NotesInput) Fields() []string {
	return []string{
		codec.Bool(v.IsResent),
		codec.Bool(v.IsInGrace),
		v.Epoch,
		codec.Int(v.Point),
		codec.Int(v.Next),
	}
}

// LossRecord is why a scope is stopped, and what it is known to have lost.
type LossRecord struct {
	Cause     string
	NoticedAt time.Time
	KeptUntil int64
	LostUntil int64
	Next      int64
}

// ReadLossRecord reads a LossRecord.
func ReadLossRecord(f codec.Fields) (v LossRecord) {
	v.Cause = f.Text()
	v.NoticedAt = f.Time()
	v.KeptUntil = f.Int()
	v.LostUntil = f.Int()
	v.Next = f.Int()
	return v
}
