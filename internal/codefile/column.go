package codefile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// positionOf reads a column's number or letter as an index. It returns -1 for anything else.
func positionOf(name string) int {
	if number, err := strconv.Atoi(name); err == nil {
		return max(number, 0) - 1
	}
	if upper := strings.ToUpper(name); len(upper) == 1 && upper >= "A" && upper <= "Z" {
		return int(upper[0] - 'A')
	}
	return -1
}

// shape returns the first of the fullest rows, which skips a title, and the columns that hold anything.
func shape(rows []table.Row) (top table.Row, filled []int) {
	var isFilled []bool
	for _, row := range rows {
		if row.Filled() > top.Filled() {
			top = row
		}
		isFilled = append(isFilled, make([]bool, max(len(row.Cells)-len(isFilled), 0))...)
		for index, cell := range row.Cells {
			isFilled[index] = isFilled[index] || cell != ""
		}
	}
	for index, is := range isFilled {
		if is {
			filled = append(filled, index)
		}
	}
	return top, filled
}

// findColumn returns the index of the codes' column, and its header if the column was found by that.
func findColumn(rows []table.Row, settings Settings) (index int, header table.Row, _ error) {
	top, filled := shape(rows)
	name := settings.Column
	// Any row may hold a 2 or a B, so only a header can give those another meaning than a position.
	if position := positionOf(name); position >= 0 {
		return findByPosition(position, top, filled, settings)
	}
	heading := cmp.Or(name, Heading)
	at := slices.IndexFunc(rows, func(r table.Row) bool { return r.Find(heading) >= 0 })
	// Even then a heading on the first row is one, or the advice to take a rejected row would issue the heading too.
	takesEveryRow := at > 0 && settings.Verbatim && name == "" && len(filled) == 1 && !settings.hasHeader()
	switch {
	case at >= 0 && !settings.hasNoHeader() && !takesEveryRow:
		return findByHeading(rows[at], heading)
	case name == "" && len(filled) == 1:
		return filled[0], table.Row{}, nil
	case name == "":
		return 0, header, fault.Field("column", "is needed, as none is headed %q; the candidates are %s", Heading,
			candidates(top))
	}
	return 0, header, errNoColumn(name, top)
}

func findByPosition(position int, top table.Row, filled []int, settings Settings) (int, table.Row, error) {
	name := settings.Column
	headed := top.Find(name)
	isNumber := traitsOf(name)&digit != 0
	exists := slices.Contains(filled, position)
	isHeading := headed >= 0 && !settings.hasNoHeader()
	switch {
	case isHeading && isNumber && exists && headed != position && settings.hasHeader():
		return 0, top, fault.Field("column", "%s is both a heading and the number of another column; give a letter",
			name)
	case isHeading && (!isNumber || !exists):
		return findByHeading(top, name)
	case exists:
		return position, table.Row{}, nil
	}
	return 0, top, errNoColumn(name, top)
}

func findByHeading(header table.Row, heading string) (int, table.Row, error) {
	index := header.Find(heading)
	isSame := func(cell string) bool { return strings.EqualFold(cell, header.Cells[index]) }
	if slices.ContainsFunc(header.Cells[index+1:], isSame) {
		return 0, header, fault.Field("column", "is needed as a number, with header=true: several are headed %q",
			heading)
	}
	return index, header, nil
}

func errNoColumn(name string, top table.Row) error {
	return fault.Field("column", "%q was not found; the candidates are %s", name, candidates(top))
}

func candidates(top table.Row) string {
	const most = 50
	var quoted []string
	for _, cell := range top.Cells[:min(len(top.Cells), most)] {
		quoted = append(quoted, quote(cell))
	}
	return "[" + strings.Join(quoted, " ") + "]"
}
