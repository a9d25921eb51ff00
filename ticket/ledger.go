package ticket

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/table"
)

const digits = "0123456789"

// ledger reads a file's rows as tickets.
type ledger struct {
	file   *table.File
	prefix string
	states map[string]State // by stateWord
	// columns are those of a table, or of the latest row of JSON Lines, whose members were called names.
	columns []column
	names   []string
	header  table.Row // with no line if there is none
	titles  []table.Row
	// isExport is set for a table that an export wrote, in which the spaces around a name are part of it.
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
	// isEndMark is set if it is no ticket, and has only a number.
	isEndMark bool
}

// stateWord ignores case, width, and the way in which macOS divides Korean syllables.
func stateWord(word string) string { return strings.ToLower(norm.NFKC.String(strings.TrimSpace(word))) }

func newLedger(file *table.File, layout Layout, prefix string) (*ledger, error) {
	l := &ledger{file: file, prefix: prefix, states: map[string]State{"": Waiting, "canceled": Cancelled}}
	for _, own := range states {
		l.states[string(own.state)] = own.state
	}
	mapped := map[string]State{}
	for word, state := range layout.States {
		mapped[stateWord(word)] = state
	}
	maps.Copy(l.states, mapped)
	if file.JSONLines && len(layout.Columns) > 0 {
		return nil, fault.Field("columns", "do not apply to JSON Lines, whose members have their own names")
	}
	first, err := file.Sample()
	if err != nil || file.JSONLines {
		return l, err
	}
	if err := l.findColumns(first, layout.Columns); err != nil {
		return nil, err
	}
	l.isExport = hasAll(l.header.Cells, exportSignature)
	if placeOf(l.columns, "state") < 0 {
		delete(mapped, "")
		l.findStates(first, mapped)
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

// numberOf reads an id. Its prefix may be missing or in another case, and its number may have leading zeros.
func (l *ledger) numberOf(id string) (number int64, isBare bool, _ error) {
	plain := width.Fold.String(id)
	prefix := strings.TrimRight(plain, digits)
	significant := strings.TrimLeft(plain[len(prefix):], "0")
	isOurs := prefix == "" || strings.EqualFold(prefix, width.Fold.String(l.prefix))
	if !isOurs || significant == "" || len(significant) > len(codec.Int(maxNumber)) {
		return 0, false, fmt.Errorf("id %.40q is not like %s7, with a number from 1 to %d; "+
			"if the file has another prefix, create the sequence with that", id, l.prefix, maxNumber)
	}
	return codec.ParseInt(significant), prefix == "", nil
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
	number, isBare, err := l.numberOf(r.ID)
	if err != nil {
		return entry{}, err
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
	input, err := r.input(number)
	return entry{line: row.Line, row: input, state: r.State, isBare: isBare, isLone: row.Filled() == 1,
		hasState: hasState}, err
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

func (l *ledger) parseCells(row table.Row, r *record) error {
	// Spreadsheets drop or add empty cells at the end of a row, but ledgers do not.
	isShort := len(row.Cells) < len(l.columns) && l.header.Line == 0 && l.file.Sheet == ""
	if isShort || row.Exceeds(len(l.columns)) {
		return fmt.Errorf("has %d cells, but there are %d columns; a cell may hold the delimiter, "+
			"or the delimiter may be another", len(row.Cells), len(l.columns))
	}
	hasState := row.Cell(l.noteStateColumn()) != ""
	for n, c := range l.columns {
		cell := row.Cell(n)
		var err error
		switch {
		case c.field == "error", l.isExport && (c.field == "queue" || c.field == "parent"):
			err = r.set(c, row.Exact(n))
		case c.field != "":
			err = r.set(c, cell)
		case c.name == "" && cell != "":
			err = fmt.Errorf("has %.40q in a column with no name", cell)
		case c.name != "":
			quoted, _ := jsontext.AppendQuote(nil, cell)
			r.addMember(c.name, quoted)
			err = l.checkIsNoState(c, cell, hasState)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// exportedOnly are in an export's JSON, and mean nothing to an import.
var exportedOnly = []string{"number", "worker", "claimed_until"}

func (l *ledger) parseJSON(row table.Row, r *record) error {
	members, err := membersOf(row.Cells[0])
	if err != nil {
		return fmt.Errorf("is not a ticket in JSON: %w", err)
	}
	l.nameColumns(members)
	state := l.noteStateColumn()
	hasState := state >= 0 && members[state].text() != ""
	for n, c := range l.columns {
		m := members[n]
		switch {
		case slices.Contains(exportedOnly, m.name):
		case c.field != "" && c.field != skipped:
			err = r.setJSON(c, m)
		default:
			r.addMember(c.name, m.value)
			err = l.checkIsNoState(c, m.text(), hasState)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *ledger) nameColumns(members []member) {
	if slices.EqualFunc(members, l.names, func(m member, name string) bool { return m.name == name }) {
		return
	}
	l.names = l.names[:0]
	for _, m := range members {
		l.names = append(l.names, m.name)
	}
	l.columns = fieldsOf(l.names, hasAll(l.names, exportSignature))
	// Unlike a header, an object may have both "ID" and "id".
	for n := range l.columns {
		if c := &l.columns[n]; c.field != c.name && slices.Contains(l.names, c.field) {
			c.field = ""
		}
	}
}

// noteStateColumn returns its place, or -1.
func (l *ledger) noteStateColumn() int {
	at := placeOf(l.columns, "state")
	if at >= 0 {
		l.stateColumn = l.columns[at].name
	}
	return at
}

// maxStateBytes spares long cells the work of stateWord.
const maxStateBytes = 128

// checkIsNoState keeps finished tickets from coming back as work because their states' column has another name.
func (l *ledger) checkIsNoState(c column, cell string, hasState bool) error {
	if hasState || c.declared || cell == "" || len(cell) > maxStateBytes {
		return nil
	}
	isFinished := func(word string) bool {
		return slices.Contains([]State{Done, Failed, Cancelled}, l.states[stateWord(word)])
	}
	isNo := slices.Contains([]string{"false", "no", "n", "0"}, strings.ToLower(cell))
	if !isFinished(cell) && (isNo || !isFinished(c.name)) {
		return nil
	}
	return fmt.Errorf("%.40q has %.40q, which may say that the ticket is finished; name that column state if so, "+
		"or %s%.40[1]s if not, in the file or in columns", c.name, cell, memberMark)
}
