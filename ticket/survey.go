package ticket

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// rowMark is a row in 8 bytes, so that 5 million fit in memory. Marks sort by number, and then in file order.
type rowMark uint64

// A number has 40 bits, a row's place 23, and whether its id was bare the last.
const placeBits = 23

func markOf(e entry, place int) rowMark {
	mark := rowMark(e.row.Number)<<(placeBits+1) | rowMark(place)<<1
	if e.isBare {
		mark |= 1
	}
	return mark
}

func (m rowMark) number() int64 { return int64(m >> (placeBits + 1)) }
func (m rowMark) place() int    { return int(m>>1) & (1<<placeBits - 1) }
func (m rowMark) isBare() bool  { return m&1 == 1 }

// survey is what one reading of a whole ledger finds.
type survey struct {
	// latest has the last row of each number, in order of number.
	latest []rowMark
	// states has each row's, by its place, as an index into the list of states. A superseded row's is -1.
	states []int8
	// unclearLine is the first that has a column which could give its state under another name, and unclearColumns
	// are all such. It is 0 if there is none.
	unclearLine    int
	unclearColumns []string
	stateless      int // rows
	withNulls      int // rows
	widest         int // the largest payload, in bytes
	order          groupOrder
}

func (s *survey) isSuperseded(place int) bool { return s.states[place] < 0 }

func surveyOf(ctx context.Context, l *ledger, sequence Sequence) (*survey, error) {
	queues := map[string]bool{}
	for _, q := range sequence.Queues {
		queues[q.Name] = true
	}
	s := &survey{}
	var marks []rowMark
	var last, beforeLast entry
	for e, err := range l.entries() {
		if err != nil {
			return nil, err
		}
		marks = append(marks, markOf(e, len(marks)))
		s.states = append(s.states, indexOf(e.state))
		beforeLast, last = last, e
		if !e.hasState {
			s.stateless++
		}
		if e.hasNull {
			s.withNulls++
		}
		if s.unclearLine == 0 && !e.hasState {
			s.noteUnclear(e.line, l.columns)
		}
		s.order.note(e)
		s.widest = max(s.widest, len(e.row.Payload)+1)
		if !queues[e.row.Queue] {
			queues[strings.Clone(e.row.Queue)] = true // or it would keep its whole line in memory
		}
		if len(queues) > maxQueues {
			return nil, table.Problem(e.line, "takes the sequence past %d queues", maxQueues)
		}
		if ctx.Err() != nil {
			return nil, fault.Ended(ctx)
		}
	}
	if last.isBare && last.isLone && beforeLast.line > 0 && !beforeLast.isLone {
		return nil, table.Problem(last.line,
			"has only a number; if that is a total, remove its row, or else give it its prefix")
	}
	return s, cmp.Or(l.checkMerges(), s.order.check(), s.keepLatest(marks, sequence.Prefix), s.checkStates(l))
}

// checkMerges refuses a value that a workbook shows for several tickets, and stores for only the first.
func (l *ledger) checkMerges() error {
	for n, c := range l.columns {
		if merge := l.file.MergedDown[n]; merge.Line > l.header.Line && c.field != skipped {
			return table.Problem(merge.Line, "%.40q has a merged cell, %s, whose value may be that of one row or of "+
				"all; unmerge the column, and give each row its own", c.name, merge.Range)
		}
	}
	return nil
}

func (s *survey) noteUnclear(line int, columns []column) {
	for _, c := range columns {
		if c.field == "result" || c.field == "" && c.name != "" && !c.declared {
			s.unclearLine = line
			s.unclearColumns = append(s.unclearColumns, c.name)
		}
	}
}

// checkStates keeps finished tickets from coming back as work because nothing is known to give their states.
func (s *survey) checkStates(l *ledger) error {
	_, hasDefault := l.mapped[""]
	switch {
	case s.stateless < len(s.states), len(s.states) == 0, hasDefault && len(l.mapped) == 1:
		return nil
	case len(l.mapped) > 0:
		return fault.Field("states",
			"is given, but it is not clear which column has them; name it state, in the file or in columns")
	case s.unclearLine == 0:
		return nil
	}
	return fault.Field("states", "is needed, as no column headed state gives one: the ticket on line %d may be "+
		"waiting, or %.400q may say that it is finished. Map such a column's words, as in "+
		"states=open:waiting,shipped:done, or give every ticket one state, as in states=:waiting",
		s.unclearLine, strings.Join(s.unclearColumns, ", "))
}

func indexOf(state State) int8 {
	for n, own := range states {
		if own.state == state {
			return int8(n)
		}
	}
	return -1
}

func (s *survey) keepLatest(marks []rowMark, prefix string) error {
	slices.Sort(marks)
	s.latest = marks[:0]
	for n, mark := range marks {
		if n == len(marks)-1 || marks[n+1].number() != mark.number() {
			s.latest = append(s.latest, mark)
			continue
		}
		// A count of the rows, below them, would otherwise replace a ticket.
		if marks[n+1].isBare() != mark.isBare() {
			return fault.Field("file", "has both %s%d and a bare %[2]d as ids; if that is a total, remove its row",
				prefix, mark.number())
		}
		s.states[mark.place()] = -1
	}
	return nil
}

// describe says how a ledger was read, once it has been surveyed.
func (s *survey) describe(l *ledger, r *ImportResult) {
	r.Rows = int64(len(s.states))
	r.Superseded = r.Rows - int64(len(s.latest))
	counts := []*int64{&r.Counts.Waiting, &r.Counts.Claimed, &r.Counts.Done, &r.Counts.Failed, &r.Counts.Cancelled}
	for _, mark := range s.latest {
		*counts[s.states[mark.place()]]++
	}
	r.HeaderLine = l.header.Line
	if at := placeOf(l.columns, "id"); at >= 0 {
		r.IDColumn = l.columns[at].name
	}
	r.StateColumn = l.stateColumn
	r.Sheet = l.file.Sheet
	r.Notes = l.file.Notes()
	for _, title := range l.titles {
		r.Skipped = append(r.Skipped, SkippedLine{Line: title.Line, Text: title.Excerpt()})
	}
	for _, c := range l.columns {
		if c.field == "" && !c.declared && isMarkedColumn(strings.ToLower(c.name)) {
			r.Notes = append(r.Notes, fmt.Sprintf("%s goes into the payload; name it %s%s if it is the ticket's own",
				c.name, ownMark, strings.ToLower(c.name)))
		}
	}
	if s.withNulls > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("rows in which a word such as NULL was read as empty: %d", s.withNulls))
	}
	if len(s.latest) == 0 {
		return
	}
	r.First = fmt.Sprint(l.prefix, s.latest[0].number())
	r.Last = fmt.Sprint(l.prefix, s.latest[len(s.latest)-1].number())
	if l.stateColumn == "" {
		r.Notes = append(r.Notes, "no column gives a state, so every ticket is "+string(l.states[""]))
	} else if s.stateless > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("rows with no state are %s: %d", l.states[""], s.stateless))
	}
}
