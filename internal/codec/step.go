// Package codec is the text in which Go and the scripts talk: steps go to Redis, and replies come back.
package codec

import (
	"strconv"
	"strings"
	"time"
)

// The separators, from the outermost to the innermost. Users' text never holds a control character.
const (
	StepSeparator  = "\x1c"
	PartSeparator  = "\x1d"
	ListSeparator  = "\x1e"
	FieldSeparator = "\x1f"
)

// BatchWeight bounds the summed [Step.Weight] of a batch, which keeps a script near a millisecond.
const BatchWeight = 128

// Step is one call of a Lua step.
type Step struct {
	Name string
	Args []string
	// Weight is the step's share of a batch, in units of one plain step. Zero means one.
	Weight int
	// Shared, if set, lets neighbouring steps that agree in that many leading arguments be sent as one run.
	Shared int
	// Urgent marks a step that gives something back or keeps it alive. It goes
	// ahead of other steps, and is never turned away because of them.
	Urgent bool
	// Renews marks a step that only keeps something alive, and is safe to run twice.
	// It does not wait for the grace after a restart or a failover.
	Renews bool
}

// WithWeight returns the step with another weight.
func (s Step) WithWeight(weight int) Step {
	s.Weight = weight
	return s
}

// Int formats an argument.
func Int[T int | int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// Bool formats an argument.
func Bool(b bool) string {
	if b {
		return "1"
	}
	return "0"
}

// Duration formats an argument, rounding up to whole milliseconds.
func Duration(d time.Duration) string { return Int((d + time.Millisecond - 1).Milliseconds()) }

// Time formats an argument.
func Time(t time.Time) string {
	if t.IsZero() {
		return "0"
	}
	return Int(t.UnixMilli())
}

// List formats an argument.
func List(items []string) string { return strings.Join(items, ListSeparator) }

// JoinWords returns a text that is equal for equal arguments, and for no others.
func JoinWords(args []string) string { return strings.Join(args, StepSeparator) }

// Nullable formats an argument that may be absent.
func Nullable[T any](value *T, format func(T) string) string {
	if value == nil {
		return ""
	}
	return format(*value)
}

// NullableText is [Nullable] for a text. One that is given starts with "=", as it may be empty.
func NullableText(text *string) string {
	if text == nil {
		return ""
	}
	return "=" + *text
}
