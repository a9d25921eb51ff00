package codec

import (
	"strconv"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// Kind is the word that starts a reply which is not a refusal.
type Kind string

// The kinds of reply. lua/core/store/reply.lua writes them.
const (
	OK Kind = "ok"
	// Brief is a success that leaves out what the caller already knows.
	Brief Kind = "brief"
	// Replayed repeats the reply to an earlier request with the same idempotency key.
	Replayed Kind = "replayed"
	// Queued means that the caller has a place in a line, and goes on waiting.
	Queued Kind = "queued"
	// Again means that the script had housekeeping to do first, so the caller should ask again.
	Again Kind = "again"
)

// Reply is what a step answered, other than a refusal: its kind, and then parts.
type Reply struct {
	Kind Kind
	rest string
}

// ParseReply reads one step's reply. A refusal comes back as a [*fault.Error].
func ParseReply(text string) (Reply, error) {
	word, rest, _ := strings.Cut(text, PartSeparator)
	reply := Reply{Kind: Kind(word), rest: rest}
	switch reply.Kind {
	case OK, Brief, Replayed, Queued, Again:
		return reply, nil
	}
	return Reply{}, readRefusal(word, reply)
}

func readRefusal(code string, details Reply) error {
	sentinel := fault.Lookup(code)
	if sentinel == nil {
		return fault.New(fault.Internal, "a script gave the unknown reply %.20q", code)
	}
	refusal := &fault.Error{Code: sentinel.Code, Message: details.Text()}
	if refusal.Message == "" {
		refusal.Message = sentinel.Message
	}
	subject := details.Text()
	if sentinel == fault.Invalid {
		refusal.Field = subject
	} else if subject != "" {
		refusal.Campaign = subject
		refusal.Message = "campaign " + strconv.Quote(subject) + ": " + refusal.Message
		times := details.Part()
		refusal.OpensAt = times.Time()
		refusal.Now = times.Time()
		refusal.NextOpensAt = times.Time()
	}
	return refusal
}

// Replayed reports whether the reply's kind is [Replayed].
func (r *Reply) Replayed() bool { return r.Kind == Replayed }

// Queued reports whether the reply's kind is [Queued].
func (r *Reply) Queued() bool { return r.Kind == Queued }

// More reports whether any part is left.
func (r *Reply) More() bool { return r.rest != "" }

// Text consumes the next part, whole.
func (r *Reply) Text() (text string) {
	text, r.rest, _ = strings.Cut(r.rest, PartSeparator)
	return text
}

// Int consumes a part that is one whole number.
func (r *Reply) Int() int64 { return ParseInt(r.Text()) }

// Part consumes the next part, to be read field by field.
func (r *Reply) Part() Fields { return FieldsOf(r.Text()) }

// Items reads each remaining part of a reply as one item.
func Items[T any](reply Reply, read func(Fields) T) []T {
	if !reply.More() {
		return nil
	}
	items := make([]T, 0, strings.Count(reply.rest, PartSeparator)+1)
	for reply.More() {
		items = append(items, read(reply.Part()))
	}
	return items
}
