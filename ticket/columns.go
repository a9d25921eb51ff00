package ticket

import (
	"regexp"
	"slices"
	"strings"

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
	// isHeadedAsNumber is set for a name such as invoice_number, which says that it could have the ids.
	isHeadedAsNumber bool
}

var (
	// These are in the form that table.Fold gives. They count only if no column has the field's own name.
	stateHeadings  = []string{"status", "상태", "状態", "状态", "ステータス"}
	ticketHeadings = []string{"ticket", "ticket#", "ticketid", "ticketno", "ticketnumber", "티켓", "티켓번호"}
	numberHeadings = []string{"number", "no", "#", "번호", "番号", "编号"}
	numberName     = regexp.MustCompile(`^(ticket|invoice)(id)?$|.(no|#)$|(number|nummer|번호|番号|编号)$`)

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
			c.isHeadedAsNumber = numberName.MatchString(folded[n])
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

// assign gives a field to the column at a place. Any other that had it becomes a member of the payload.
func assign(columns []column, place int, field string) {
	if other := placeOf(columns, field); other >= 0 {
		columns[other].field = ""
	}
	columns[place].field = field
}

func placeOf(columns []column, field string) int {
	return slices.IndexFunc(columns, func(c column) bool { return c.field == field })
}
