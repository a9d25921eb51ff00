package ticket

import (
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/store"
)

// purgedState is that of an end mark. No ticket has it.
const purgedState State = "purged"

// endMark is the last row of an export, where the tickets alone would not show the highest number given out.
type endMark struct {
	// row is zero if the export needs none.
	row       Ticket
	isWritten bool
}

func endMarkOf(s Sequence, filter Filter) endMark {
	if filter != (Filter{}) || s.Purged+s.Gaps == 0 {
		return endMark{}
	}
	highest := s.Next - 1
	id := idOf(s.Prefix, codec.Int(highest), int64(s.Digits))
	return endMark{row: Ticket{ID: id, Number: highest, State: purgedState}}
}

// follow takes each page of an export, and returns its rows.
func (m *endMark) follow(page store.Page[Ticket]) []Ticket {
	if n := len(page.Items); n > 0 && page.Items[n-1].Number >= m.row.Number {
		m.row = Ticket{}
	}
	if page.Next != "" || m.row.Number == 0 {
		return page.Items
	}
	m.isWritten = true
	return append(page.Items, m.row)
}

// isEndMark tells one from another system's ticket that has the same word for its state.
func (r *record) isEndMark() bool {
	return r.State == purgedState && r.Queue == "" && len(r.Payload) == 0 && r.CreatedAt.IsZero()
}
