package ticket

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/internal/typed"
)

const digits = "0123456789"

// ledger reads a file's rows as tickets.
type ledger struct {
	file   *table.File
	prefix string
	// plainPrefix is as it is in an id that has been trimmed, and folded to ordinary width.
	plainPrefix string
	// Both are by stateWord. mapped has the caller's, and states has those and the states' own names.
	mapped, states map[string]State
	// columns are those of a table, or of the latest row of JSON Lines, whose members were called names.
	columns []column
	names   []string
	// chosenMembers has, by their names, the fields of the members of JSON Lines that were found by their values.
	chosenMembers map[string]string
	// areColumnsGiven is set if the caller named them.
	areColumnsGiven bool
	header          table.Row // with no line if there is none
	titles          []table.Row
	// isExport is set for a table, or the latest row of JSON Lines, that has the names of an export.
	isExport bool
	// stateColumn is the name of what gave a state, once a row has been read that has one.
	stateColumn string
	// endMark is the highest number of the end marks that have been read, or 0.
	endMark int64
}

// entry is a checked row.
type entry struct {
	line  int
	row   ticketscript.RowInput
	state State
	// isBare is set if its id had no prefix.
	isBare bool
	// isLone is set if its row has nothing but its id, and hasState if it has a state.
	isLone, hasState bool
	// hasNull is set if a cell such as NULL was read as empty.
	hasNull bool
	// isEndMark is set if it is no ticket, and has only a number.
	isEndMark bool
}

// stateWord ignores case, width, and the way in which macOS divides Korean syllables.
func stateWord(word string) string { return strings.ToLower(norm.NFKC.String(strings.TrimSpace(word))) }

func newLedger(file *table.File, layout Layout, prefix string) (*ledger, error) {
	l := &ledger{file: file, prefix: prefix, states: map[string]State{"": Waiting, "canceled": Cancelled}}
	l.plainPrefix = width.Fold.String(strings.TrimLeftFunc(prefix, typed.IsPadding))
	for _, own := range states {
		l.states[string(own.state)] = own.state
	}
	l.mapped = map[string]State{}
	for word, state := range layout.States {
		l.mapped[stateWord(word)] = state
	}
	maps.Copy(l.states, l.mapped)
	l.areColumnsGiven = len(layout.Columns) > 0
	if file.JSONLines && l.areColumnsGiven {
		return nil, fault.Field("columns", "do not apply to JSON Lines, whose members have their own names")
	}
	first, err := file.Sample()
	if err != nil {
		return nil, err
	}
	if file.JSONLines {
		l.chooseMembers(first)
		return l, nil
	}
	if err := l.findColumns(first, layout.Columns); err != nil {
		return nil, err
	}
	l.isExport = hasAll(l.header.Cells, exportSignature)
	below := first
	if l.header.Line > 0 {
		below = first[len(l.titles)+1:]
	}
	if state := l.chooseStates(below); state >= 0 {
		assign(l.columns, state, "state")
	}
	return l, nil
}

func (l *ledger) entries() iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for row, err := range l.file.Rows() {
			if err != nil {
				yield(entry{}, err)
				return
			}
			if row.Line <= l.header.Line {
				continue
			}
			e, err := l.read(row)
			if err != nil {
				yield(entry{}, problemOn(row.Line, err))
				return
			}
			if e.isEndMark {
				l.endMark = max(l.endMark, e.row.Number)
			} else if !yield(e, nil) {
				return
			}
		}
	}
}

func problemOn(line int, err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return table.Problem(line, "%s", known.Message)
	}
	return table.Problem(line, "%v", err)
}

// maxIDBytes leaves room for a prefix and a number in full-width letters, and spares longer cells the work.
const maxIDBytes = 256

// numberOf reads an id, or returns 0. Its prefix may be missing or in another case, and its number may have
// leading zeros.
func (l *ledger) numberOf(id string) (number int64, isBare bool) {
	if len(id) > maxIDBytes {
		return 0, false
	}
	rest := width.Fold.String(id)
	size := len(l.plainPrefix)
	isBare = len(rest) <= size || !strings.EqualFold(rest[:size], l.plainPrefix)
	if !isBare {
		rest = rest[size:]
	}
	rest = strings.TrimLeft(rest, "0")
	if rest == "" || len(rest) > maxDigits || strings.Trim(rest, digits) != "" {
		return 0, false
	}
	return codec.ParseInt(rest), isBare
}

func (l *ledger) isPrefixedID(cell string) bool {
	number, isBare := l.numberOf(cell)
	return number > 0 && !isBare
}

func (l *ledger) isBareID(cell string) bool {
	_, isBare := l.numberOf(cell)
	return isBare
}

func (l *ledger) read(row table.Row) (entry, error) {
	parse := l.parseCells
	if l.file.JSONLines {
		parse = l.parseJSON
	}
	var r record
	if err := parse(row, &r); err != nil {
		return entry{}, err
	}
	number, isBare := l.numberOf(typed.Trim(r.ID))
	if number == 0 {
		return entry{}, fmt.Errorf("id %.40q is not like %s7, with a number from 1 to %d; "+
			"remove the row if it is no ticket, or create the sequence anew if the file has another prefix",
			r.ID, l.prefix, maxNumber)
	}
	state, known := l.states[stateWord(string(r.State))]
	if !known && r.isEndMark() {
		return entry{row: ticketscript.RowInput{Number: number}, isEndMark: true}, nil
	}
	if !known {
		return entry{}, fmt.Errorf("state %.40q is not mapped; add it to states, "+
			"as in states=%.40[1]s:STATE, where STATE "+
			"is waiting, done, failed or cancelled; "+
			"or if %q holds no states, name that column %s%[2]s", r.State, l.stateColumn, memberMark)
	}
	hasState := r.State != ""
	r.State = state
	if state == Claimed { // as if its claim had been released
		r.State = Waiting
		r.Attempts = max(r.Attempts-1, 0)
	}
	if r.State == Waiting && slices.Contains(row.Kinds, table.Struck) {
		return entry{}, fmt.Errorf("%.40q has text that is struck through, so it may be waiting or finished; "+
			"give it a state such as cancelled, or take the line off its text", r.ID)
	}
	input, err := r.input(number)
	return entry{
		line: row.Line, row: input, state: r.State,
		isBare: isBare, isLone: row.Filled() == 1, hasState: hasState, hasNull: r.hasNull,
	}, err
}

func (r *record) input(number int64) (ticketscript.RowInput, error) {
	foldErr := r.foldOthers()
	letter, err := normalise(&r.Ticket)
	err = cmp.Or(foldErr, err, checkJSON("result", r.Result), check.Range("attempts", r.Attempts, 0, 1<<31-1),
		check.Time("created_at", r.CreatedAt), check.Time("updated_at", r.UpdatedAt), check.Failure(r.Error))
	input := ticketscript.RowInput{
		Number: number, State: letter, Queue: r.Queue, Attempts: int64(r.Attempts),
		UpdatedAt: r.UpdatedAt, Result: string(r.Result), CreatedAt: r.CreatedAt,
		Parent: r.Parent, Labels: r.Labels, Payload: string(r.Payload),
		Group: r.Group, NotBefore: r.NotBefore, Failure: r.Error,
	}
	// The digest is stored, and covers the last three fields only if one of them is set.
	fields := input.Fields()
	if r.Group == "" && r.NotBefore.IsZero() && r.Error == "" {
		fields = fields[:len(fields)-len(markedColumns)]
	}
	input.Digest = digest.Of(fields...)
	return input, err
}
