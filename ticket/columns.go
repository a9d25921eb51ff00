package ticket

import (
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// memberMark starts the name of a column that is a member of the payload, whatever it is called or holds.
const memberMark = "payload."

// ownMark starts the name of one of markedColumns that is the ticket's own.
const ownMark = "ticket."

// column is what a cell of each row means.
type column struct {
	// name is the file's or the caller's. It is the member's, for a member of the payload.
	name string
	// field is one of ownColumns or markedColumns, skipped, or "" for a member of the payload.
	field string
	// declared is set if memberMark says that it is a member.
	declared bool
}

var (
	// These are in the form that table.Fold gives. They count only if no column has the field's own name.
	stateHeadings  = []string{"status", "상태", "状態", "状态", "ステータス"}
	ticketHeadings = []string{"ticket", "ticket#", "ticketid", "ticketno", "ticketnumber", "티켓", "티켓번호"}
	numberHeadings = []string{"number", "no", "#", "번호", "番号", "编号"}

	// exportSignature is the columns that every export has, in either format.
	exportSignature = []string{"id", "state", "queue", "attempts", "created_at", "updated_at"}

	foldedOwnColumns = func() (folded []string) {
		for _, name := range ownColumns {
			folded = append(folded, table.Fold(name))
		}
		return folded
	}()
)

func hasAll(names, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) })
}

// columnsOf is for a table. An export has all of markedColumns or none, so one alone is a person's addition.
func columnsOf(names []string) []column {
	return fieldsOf(names, hasAll(names, exportSignature) && hasAll(names, markedColumns))
}

// fieldsOf gives each field to its exact name, or else to one that is only spelled otherwise, such as "Created At".
func fieldsOf(names []string, isExport bool) []column {
	columns := make([]column, len(names))
	folded := make([]string, len(names))
	for n, name := range names {
		c := &columns[n]
		c.name, c.declared = strings.CutPrefix(name, memberMark)
		lower := strings.ToLower(name)
		unmarked, marked := strings.CutPrefix(lower, ownMark)
		switch {
		case name == skipped || slices.Contains(ownColumns, lower):
			c.field = lower
		case (marked || isExport && name == lower) && isMarkedColumn(unmarked):
			c.field = unmarked
		case !c.declared:
			folded[n] = table.Fold(name)
		}
	}
	for n, name := range folded {
		if own := slices.Index(foldedOwnColumns, name); own >= 0 && placeOf(columns, ownColumns[own]) < 0 {
			columns[n].field = ownColumns[own]
		}
	}
	for n, name := range folded {
		if slices.Contains(stateHeadings, name) && placeOf(columns, "state") < 0 {
			columns[n].field = "state"
		}
	}
	return columns
}

func isMarkedColumn(name string) bool { return slices.Contains(markedColumns, name) }

func placeOf(columns []column, field string) int {
	return slices.IndexFunc(columns, func(c column) bool { return c.field == field })
}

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
		return table.Problem(l.header.Line, "the header %s", problem)
	}
	l.columns = columnsOf(l.header.Cells)
	l.columns[id].field = "id"
	for _, above := range first[:at] {
		if l.hasPrefixedID(above, id) {
			return table.Problem(above.Line, "is a ticket, but the header comes later, on line %d", l.header.Line)
		}
	}
	l.titles = first[:at]
	return nil
}

// findHeaderAbove is for columns that were given. The file may have a header even so, with titles above it.
func (l *ledger) findHeaderAbove(first []table.Row, id int) {
	for at, row := range first {
		if _, _, err := l.numberOf(row.Cell(id)); err == nil {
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
		return at, first[at].Find("id")
	}
	for at := range len(first) - 1 {
		header, below := first[at], first[at+1:]
		for n := range header.Cells {
			if l.hasPrefixedID(header, n) {
				return -1, -1
			}
		}
		if id := l.chooseIDs(header, below); id >= 0 && !below[0].Exceeds(len(header.Cells)) {
			return at, id
		}
	}
	return -1, -1
}

// chooseIDs takes the column headed as tickets, or else the only one that could have the ids; or -1.
func (l *ledger) chooseIDs(header table.Row, below []table.Row) int {
	var sure, rivals, tickets []int
	for n, heading := range header.Cells {
		folded := table.Fold(heading)
		if heading == "" || strings.ContainsAny(heading, digits) || slices.Contains(foldedOwnColumns, folded) {
			continue
		}
		_, _, err := l.numberOf(below[0].Cell(n))
		hasAny := slices.ContainsFunc(below, func(r table.Row) bool { return l.hasPrefixedID(r, n) })
		switch isNumber := slices.Contains(numberHeadings, folded); {
		case slices.Contains(ticketHeadings, folded):
			tickets = append(tickets, n)
		case err == nil && (isNumber || l.hasPrefixedID(below[0], n)):
			sure = append(sure, n)
		case hasAny, err == nil && (n == 0 || strings.HasSuffix(folded, "id") || strings.HasSuffix(folded, "번호")):
			rivals = append(rivals, n)
		}
	}
	switch {
	case len(tickets) == 1:
		return tickets[0]
	case len(tickets)+len(rivals) == 0 && len(sure) == 1:
		return sure[0]
	}
	return -1
}

func (l *ledger) hasPrefixedID(row table.Row, column int) bool {
	_, isBare, err := l.numberOf(row.Cell(column))
	return err == nil && !isBare
}

// findStates is for a caller who mapped states, in a file with no column of that name. It takes the one that has them.
func (l *ledger) findStates(first []table.Row, mapped map[string]State) {
	var found []int
	for n, c := range l.columns {
		hasMappedWord := func(row table.Row) bool {
			return row.Line > l.header.Line && mapped[stateWord(row.Cell(n))] != ""
		}
		if c.field == "" && !c.declared && slices.ContainsFunc(first, hasMappedWord) {
			found = append(found, n)
		}
	}
	if len(found) == 1 {
		l.columns[found[0]].field = "state"
	}
}
