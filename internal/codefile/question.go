package codefile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

func (c *Codes) askForColumn(rows []table.Row) error {
	if len(rows) == 0 {
		return fault.Field("file", "has only a header")
	}
	return fault.Field("column", "is needed, as there is more than a code from line %d: %s. The rest may be mere "+
		"notes, or may matter, as a PIN or a mark of use does. Give column a heading or a number to take that "+
		"one and ignore the rest, or delimiter=none if each whole line is a code",
		rows[0].Line, c.describeColumns(rows))
}

// describeColumns shows the first value of each of the first columns.
func (c *Codes) describeColumns(rows []table.Row) string {
	const most = 20
	filled := filledColumns(rows)
	var described []string
	for _, index := range filled[:min(len(filled), most)] {
		name := strconv.Itoa(index + 1)
		if c.Header.Cell(index) != "" {
			name = quote(c.Header.Cell(index))
		}
		at := slices.IndexFunc(rows, func(row table.Row) bool { return row.Cell(index) != "" })
		described = append(described, fmt.Sprintf("column %s has %s", name, quote(rows[at].Cell(index))))
	}
	return strings.Join(described, ", ")
}

func askForHeader(line int, text, more string) error {
	return fault.Field("header", "is needed: line %d, %s, may be a heading or a code. "+
		"Give header=true or header=false%s", line, quote(text), more)
}

// askAboutOddRows returns nil if the only one is a first row that the caller has vouched for.
func (c *Codes) askAboutOddRows(firstLine int) error {
	var first Entry
	count, more := 0, ""
	for entry, err := range c.Entries() {
		if err != nil {
			return err
		}
		if entry.doubt != "" {
			first = cmp.Or(first, entry)
			count++
		}
	}
	if count == 0 {
		return nil
	}
	if count > 1 {
		more = fmt.Sprintf(". In all, %d rows are odd, which a dry run with skip_odd=true lists", count)
	}
	seemsHeading := hasNoDigit(first.Code) || first.doubt == word || first.doubt == otherLength
	if c.mayStartWithHeading() && first.Line == firstLine && seemsHeading {
		return askForHeader(first.Line, first.Code, more)
	}
	if strings.Contains(first.Code, " ") && c.file.Sheet == "" {
		more = ". To take one part of each line, give delimiter=space and column" + more
	}
	return fault.Field("verbatim", "or skip_odd is needed: line %d, %s, may be a code, or may %s. Correct the file, "+
		"or give verbatim=true to take odd rows as they are, or skip_odd=true to leave them out%s",
		first.Line, quote(first.Code), first.doubt, more)
}

func quote(cell string) string { return strconv.Quote(table.Row{Cells: []string{cell}}.Excerpt()) }
