package migrate

import (
	"context"
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/lua"
)

// plan is how one kind of scope is converted.
type plan struct {
	// passes run in order, each to its end. The first is for the main hash.
	passes []pass
	// meta converts the record of that name. Its first field, the format, is set afterwards.
	meta func(old fields) fields
}

// pass rewrites one hash.
type pass struct {
	hash string
	// growth is how many more bytes a record may need, with its index entries, than it frees.
	growth int64
	// convert adds to a page the commands that store its records in the new format. A record for which it adds none
	// is dropped. It may read the hashes of earlier passes, and keys that no pass changes.
	convert func(context.Context, *page) error
}

var plans = map[string]plan{
	lua.Coupon.Kind: couponPlan,
	lua.Lock.Kind:   lockPlan,
	lua.Ticket.Kind: ticketPlan,
}

// eachRecord makes a pass's convert of a function that needs nothing but the record.
func eachRecord(convert func(*page, record)) func(context.Context, *page) error {
	return func(_ context.Context, p *page) error {
		for _, r := range p.records {
			convert(p, r)
		}
		return nil
	}
}

// fields is a stored record, taken apart.
type fields []string

func fieldsOf(text string) fields { return strings.Split(text, codec.FieldSeparator) }

func (f fields) String() string { return strings.Join(f, codec.FieldSeparator) }

// at returns a field, or "" if the record ends before it.
func (f fields) at(position int) string {
	if position >= len(f) {
		return ""
	}
	return f[position]
}

func unchanged(old fields) fields { return old }
