package ticket

import (
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// findColumns works out a table's columns, and where its header is.
func (l *ledger) findColumns(first []table.Row, given []string) error {
	if len(given) > 0 {
		l.columns = columnsOf(given)
		l.findHeaderAbove(first, placeOf(l.columns, "id"))
		return nil
	}
	at, id := l.findHeader(first)
	if at < 0 {
		return fault.Field("columns", "is needed, as no header shows which column has the ids; "+
			"name every column in order, as in columns=id,state,note")
	}
	l.header = first[at]
	if problem := repeatedName(l.header.Cells); problem != "" {
		return table.Problem(l.header.Line, "the header %s; rename one in the file, "+
			"or name every column in order, with - for one to skip, as in columns=id,state,note,-", problem)
	}
	l.columns = columnsOf(l.header.Cells)
	assign(l.columns, id, "id")
	for _, above := range first[:at] {
		if l.isPrefixedID(above.Cell(id)) {
			return table.Problem(above.Line, "is a ticket, but the header comes later, on line %d", l.header.Line)
		}
	}
	l.titles = first[:at]
	return nil
}

// findHeaderAbove is for columns that were given. The file may have a header even so, with titles above it.
func (l *ledger) findHeaderAbove(first []table.Row, id int) {
	for at, row := range first {
		if number, _ := l.numberOf(row.Cell(id)); number > 0 {
			return
		}
		// A ticket whose id is mistyped must not pass for the header. It has a digit there, or a state.
		state := row.Cell(placeOf(l.columns, "state"))
		hasState := state != "" && l.states[stateWord(state)] != ""
		isHeader := row.Cell(id) != "" && !strings.ContainsAny(row.Cell(id), digits) && !hasState
		if isHeader && (row.Filled() > 1 || len(l.columns) == 1 || at == 0) {
			l.header = row
			l.titles = first[:at]
		}
		if row.Filled() > 1 {
			return
		}
	}
}

// findHeader returns the places of the header and of the ids' column, or -1.
func (l *ledger) findHeader(first []table.Row) (at, id int) {
	if at := slices.IndexFunc(first, func(r table.Row) bool { return r.Find("id") >= 0 }); at >= 0 {
		return at, l.chooseIDs(first[at], first[at+1:])
	}
	for at := range len(first) - 1 {
		header, below := first[at], first[at+1:]
		if slices.ContainsFunc(header.Cells, l.isPrefixedID) {
			return -1, -1
		}
		if id := l.chooseIDs(header, below); id >= 0 && !below[0].Exceeds(len(header.Cells)) {
			return at, id
		}
	}
	return -1, -1
}

// idColumns sorts a table's columns by what says that they could have the ids.
type idColumns struct {
	// headed are called id, or else ticket.
	headed []int
	// prefixed have an id with the sequence's prefix. Those that are full have one in every row.
	prefixed, full []int
	// numbered have bare numbers, under a heading that fits. Rivals have them where a table usually has its key.
	numbered, rivals []int
}

// chooseIDs returns the place of the ids' column, or -1. The prefix outranks the heading "id", which
// is often the key of its row, beside the number that people know.
func (l *ledger) chooseIDs(header table.Row, below []table.Row) int {
	c := l.sortColumns(header, below)
	switch {
	case len(c.headed) == 1 && (header.Find("id") < 0 || slices.Contains(c.prefixed, c.headed[0])):
		return c.headed[0]
	case len(c.full) == 1 && len(l.prefixedNumbers(below, c.full[0])) == len(below):
		return c.full[0]
	case len(c.headed) == 1:
		return c.headed[0]
	}
	others := slices.Concat(c.prefixed, c.numbered)
	if len(others) != 1 || len(c.headed)+len(c.rivals) > 0 {
		return -1
	}
	if number, _ := l.numberOf(below[0].Cell(others[0])); number == 0 {
		return -1 // this is a title, and the header comes later
	}
	return others[0]
}

func (l *ledger) sortColumns(header table.Row, below []table.Row) (c idColumns) {
	id := header.Find("id")
	for n, heading := range header.Cells {
		folded := table.Fold(heading)
		isTaken := slices.Contains(foldedOwnColumns, folded) || strings.HasPrefix(heading, memberMark)
		mayBeData := id < 0 && strings.ContainsAny(heading, digits)
		if n != id && (heading == "" || isTaken || mayBeData) {
			continue
		}
		if n == id || id < 0 && slices.Contains(ticketHeadings, folded) {
			c.headed = append(c.headed, n)
		}
		lacksPrefix := func(row table.Row) bool { return !l.isPrefixedID(row.Cell(n)) }
		switch {
		case len(l.prefixedNumbers(below, n)) > 0:
			c.prefixed = append(c.prefixed, n)
			if !slices.ContainsFunc(below, lacksPrefix) && !strings.HasPrefix(folded, "parent") {
				c.full = append(c.full, n)
			}
		case len(below) == 0 || !l.isBareID(below[0].Cell(n)):
		case slices.Contains(numberHeadings, folded):
			c.numbered = append(c.numbered, n)
		case n == 0 || strings.HasSuffix(folded, "id") || strings.HasSuffix(folded, "번호"):
			c.rivals = append(c.rivals, n)
		}
	}
	return c
}

// prefixedNumbers returns the set of those that a column has with the sequence's prefix.
func (l *ledger) prefixedNumbers(rows []table.Row, column int) map[int64]bool {
	numbers := map[int64]bool{}
	for _, row := range rows {
		if number, isBare := l.numberOf(row.Cell(column)); number > 0 && !isBare {
			numbers[number] = true
		}
	}
	return numbers
}

// chooseStates is for a file with no column named state. It returns the only one that has words which the caller
// mapped, or -1.
func (l *ledger) chooseStates(below []table.Row) int {
	var found []int
	for n, c := range l.columns {
		hasMappedWord := func(row table.Row) bool { return row.Cell(n) != "" && l.mapped[stateWord(row.Cell(n))] != "" }
		if c.field == "" && !c.declared && slices.ContainsFunc(below, hasMappedWord) {
			found = append(found, n)
		}
	}
	if len(found) != 1 || placeOf(l.columns, "state") >= 0 {
		return -1
	}
	return found[0]
}

// chooseMembers finds the ids and the states of JSON Lines as in a table, whose header is the first line's names.
func (l *ledger) chooseMembers(first []table.Row) {
	top, _ := membersOf(first[0].Cells[0]) // a bad line is reported when it is read as a ticket
	l.nameColumns(top)
	places := map[string]int{}
	for at, name := range l.names {
		places[name] = at
	}
	below := make([]table.Row, len(first))
	for n, row := range first {
		below[n].Cells = make([]string, len(top))
		members, _ := membersOf(row.Cells[0])
		for _, m := range members {
			if at, isKnown := places[m.name]; isKnown {
				below[n].Cells[at] = m.text()
			}
		}
	}
	l.chosenMembers = map[string]string{}
	hasPrefix := func(at int) bool { return len(l.prefixedNumbers(below, at)) > 0 }
	if id := l.chooseIDs(table.Row{Cells: l.names}, below); hasPrefix(id) && !hasPrefix(placeOf(l.columns, "id")) {
		l.chosenMembers[l.names[id]] = "id"
	}
	if state := l.chooseStates(below); state >= 0 {
		l.chosenMembers[l.names[state]] = "state"
	}
	l.names = nil
}
