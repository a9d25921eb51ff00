package ticket

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/internal/typed"
)

func (l *ledger) parseCells(row table.Row, r *record) error {
	// Spreadsheets drop or add empty cells at the end of a row, but ledgers do not.
	isShort := len(row.Cells) < len(l.columns) && l.header.Line == 0 && l.file.Sheet == ""
	if isShort || row.Exceeds(len(l.columns)) {
		return fmt.Errorf("has %d cells, but there are %d columns; a cell may hold the delimiter, "+
			"or the delimiter may be another", len(row.Cells), len(l.columns))
	}
	hasState := row.Cell(l.noteStateColumn()) != ""
	id := row.Cell(placeOf(l.columns, "id"))
	for n, c := range l.columns {
		cell := row.Cell(n)
		var err error
		switch {
		case c.field != "":
			err = l.setCell(r, row, n)
		case c.name == "" && cell != "":
			err = fmt.Errorf("has %.40q in a column with no name; name it in the file, "+
				"or skip it with a - in columns, as in columns=-,id,state", cell)
		case c.name != "":
			quoted, _ := jsontext.AppendQuote(nil, cell)
			r.addMember(c.name, quoted)
			err = cmp.Or(l.checkIsNoState(c, cell, hasState), l.checkIsNoID(c, cell, id))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setCell takes a cell of one of the ticket's own columns.
func (l *ledger) setCell(r *record, row table.Row, n int) error {
	c, cell := l.columns[n], row.Cell(n)
	isJSONNull := cell == "null" && (c.field == "payload" || c.field == "result")
	switch {
	case c.field == "id", c.field == "state", c.field == skipped, isJSONNull:
	case table.IsError(cell) && !l.isSingledOut(row, n):
		return fmt.Errorf("%.40q has %s, which is a spreadsheet's error; correct or empty that cell", c.name, cell)
	case table.IsNull(cell) && !l.isSingledOut(row, n):
		r.hasNull = true
		return nil
	case c.field == "error":
		cell = row.Exact(n)
	case c.field == "queue", c.field == "parent":
		if l.isExport || l.header.Line == 0 && l.isSingledOut(row, n) {
			cell = row.Exact(n)
		}
	}
	return r.set(c, cell)
}

// isSingledOut reports whether a cell has quotes in a file that, like an export, puts them only where they are needed.
func (l *ledger) isSingledOut(row table.Row, n int) bool {
	if row.Kind(n) != table.Quoted {
		return false
	}
	idNeedsQuotes := strings.ContainsAny(l.prefix, `"`+table.CommonDelimiters) || l.prefix != typed.Trim(l.prefix)
	return idNeedsQuotes || row.Kind(placeOf(l.columns, "id")) != table.Quoted
}

// exportedOnly are in an export's JSON, and mean nothing to an import.
var exportedOnly = []string{"number", "worker", "claimed_until"}

func (l *ledger) parseJSON(row table.Row, r *record) error {
	members, err := membersOf(row.Cells[0])
	if err != nil {
		return fmt.Errorf("is not a ticket in JSON, as every line must be: %w", err)
	}
	l.nameColumns(members)
	state := l.noteStateColumn()
	hasState := state >= 0 && members[state].text() != ""
	var id string
	if at := placeOf(l.columns, "id"); at >= 0 {
		id = members[at].text()
	}
	for n, c := range l.columns {
		m := members[n]
		switch {
		case c.field != "" && c.field != skipped:
			err = r.setJSON(c, m)
		case !l.isExport || !slices.Contains(exportedOnly, m.name):
			r.addMember(c.name, m.value)
			text := m.text()
			err = cmp.Or(l.checkIsNoState(c, text, hasState), l.checkIsNoID(c, text, id))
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
	l.isExport = hasAll(l.names, exportSignature)
	l.columns = fieldsOf(l.names, l.isExport)
	// Unlike a header, an object may have both "ID" and "id".
	for n := range l.columns {
		if c := &l.columns[n]; c.field != "" && c.field != c.name && slices.Contains(l.names, c.field) {
			c.field = ""
		}
	}
	for n, name := range l.names {
		if field := l.chosenMembers[name]; field != "" {
			assign(l.columns, n, field)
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

// checkIsNoID keeps a row's key from standing in for the number that was given out, which would be given again.
func (l *ledger) checkIsNoID(c column, cell, id string) error {
	if l.areColumnsGiven || c.declared || cell == id || strings.TrimRightFunc(cell, unicode.IsDigit) == cell {
		return nil
	}
	if !l.isBareID(id) {
		return nil
	}
	isOtherNumber := c.isHeadedAsNumber && l.isBareID(cell)
	// A prefix of one letter starts too many words to go by.
	unmarked := strings.TrimPrefix(cell, "#")
	startsAsID := len(l.prefix) > 1 && strings.HasPrefix(unmarked, l.prefix)
	if !isOtherNumber && !startsAsID && !l.isPrefixedID(unmarked) {
		return nil
	}
	return fmt.Errorf("the id may be %.40q, or the %.40q under %.40q; name that column id if so, "+
		"or %s%.40[3]s if not, in the file or in columns", id, cell, c.name, memberMark)
}
