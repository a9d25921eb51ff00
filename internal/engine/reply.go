package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// The separators of lua/lib/call.lua, from the outermost to the innermost.
const (
	stepSeparator  = "\x1c"
	PartSeparator  = "\x1d"
	ListSeparator  = "\x1e"
	FieldSeparator = "\x1f"
)

// Reply is what a step answered, other than a refusal.
type Reply struct {
	word, rest string
}

func parseReply(text string) (Reply, error) {
	var r Reply
	r.word, r.rest, _ = strings.Cut(text, PartSeparator)
	if r.word == "ok" || r.Replayed() || r.Queued() {
		return r, nil
	}
	kind := fault.Lookup(r.word)
	if kind == nil {
		return Reply{}, fault.New(fault.Internal, "a script gave the unknown reply %.20q", r.word)
	}
	refusal := &fault.Error{Code: kind.Code, Message: r.Part().rest}
	if refusal.Message == "" {
		refusal.Message = kind.Message
	}
	if subject := r.Part().rest; kind == fault.Invalid {
		refusal.Field = subject
	} else if subject != "" {
		refusal.Campaign = subject
		refusal.Message = "campaign " + strconv.Quote(subject) + ": " + refusal.Message
		times := r.Part()
		refusal.OpensAt, refusal.Now = times.Time(), times.Time()
	}
	return Reply{}, refusal
}

// Replayed reports whether the reply repeats that of an earlier request.
func (r *Reply) Replayed() bool { return r.word == "replayed" }

// Queued reports whether the caller has to go on waiting.
func (r *Reply) Queued() bool { return r.word == "queued" }

// More reports whether any part is left.
func (r *Reply) More() bool { return r.rest != "" }

// Part consumes the next part.
func (r *Reply) Part() Fields {
	var f Fields
	f.rest, r.rest, _ = strings.Cut(r.rest, PartSeparator)
	return f
}

// Fields reads a record from left to right. Absent fields read as zero values.
type Fields struct{ rest string }

// More reports whether any field is left.
func (f *Fields) More() bool { return f.rest != "" }

// Text consumes a field.
func (f *Fields) Text() (text string) {
	text, f.rest, _ = strings.Cut(f.rest, FieldSeparator)
	return text
}

// Skip consumes n fields.
func (f *Fields) Skip(n int) {
	for range n {
		f.Text()
	}
}

// Int consumes a whole number.
func (f *Fields) Int() int64 { return ParseInt(f.Text()) }

// Bool consumes 0 or 1.
func (f *Fields) Bool() bool { return f.Text() == "1" }

// Duration consumes a count of milliseconds.
func (f *Fields) Duration() time.Duration { return time.Duration(f.Int()) * time.Millisecond }

// Time consumes Unix milliseconds, where 0 is the zero time.
func (f *Fields) Time() time.Time {
	if ms := f.Int(); ms != 0 {
		return time.UnixMilli(ms).UTC()
	}
	return time.Time{}
}

// List consumes a list.
func (f *Fields) List() []string {
	if text := f.Text(); text != "" {
		return strings.Split(text, ListSeparator)
	}
	return nil
}

// ParseInt reads a number that a script wrote; anything else is 0.
func ParseInt(text string) int64 {
	if text == "" {
		return 0
	}
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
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

// digestBytes is the longest field that fits Redis's 16-byte allocation. At
// seven bits a byte it gives 98 bits.
const digestBytes = 14

// Digest condenses a list of strings. Lists that differ only in where they are
// divided differ in their digests. No byte of the result is a separator.
func Digest(parts ...string) string {
	input := make([]byte, 0, 256)
	for _, part := range parts {
		input = append(binary.AppendUvarint(input, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(input)
	for i := range digestBytes {
		sum[i] |= 0x80
	}
	return string(sum[:digestBytes])
}

// Receipt formats the receipt argument of lua/lib/temporary.lua for an
// idempotency key, which is scoped to path.
func Receipt(key string, path []string, request ...string) string {
	if key == "" {
		return ""
	}
	return Digest(append(path, key)...) + FieldSeparator + Digest(request...)
}
