package codefile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// heading is that of the codes' column, unless another is given.
const heading = "code"

// ExpectedHeading returns the cell that marks the header, and so tells which delimiter or sheet is meant.
func (s Settings) ExpectedHeading() string {
	if s.Column == "" || positionOf(s.Column) >= 0 {
		return heading
	}
	return s.Column
}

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

// locate finds the header and the codes' column in a file's first rows.
func (c *Codes) locate(first []table.Row) error {
	name, position := c.settings.ExpectedHeading(), positionOf(c.settings.Column)
	exists := slices.Contains(filledColumns(first), position)
	if !exists && first[0].Find(c.settings.Column) >= 0 {
		name = c.settings.Column // a heading, such as 2030
	}
	c.Header = c.findHeader(first, name)
	body := slices.DeleteFunc(slices.Clone(first), func(row table.Row) bool { return row.Line <= c.Header.Line })
	c.Column = c.Header.Find(name)
	c.numbering, c.firstNumber = c.findNumbering(body)
	c.width = len(first[len(first)/2].Cells)
	switch {
	case exists:
		return c.takePosition(position, first[0])
	case c.settings.Column != "" && c.Header.Find(c.settings.Column) < 0:
		return fault.Field("column", "%q was not found; %s", c.settings.Column, c.describeColumns(first))
	case c.Column < 0:
		return c.takeOnlyColumn(body)
	}
	if twin := (table.Row{Cells: c.Header.Cells[c.Column+1:]}).Find(name); twin >= 0 {
		return fault.Field("column", "is needed as a number: line %d has the heading %q twice; "+
			"give column=%d or column=%d, with header=true", c.Header.Line, name, c.Column+1, c.Column+twin+2)
	}
	return nil
}

func (c *Codes) findHeader(first []table.Row, name string) table.Row {
	named := slices.IndexFunc(first, func(row table.Row) bool { return row.Find(name) >= 0 })
	wider := slices.IndexFunc(first, func(row table.Row) bool { return row.Exceeds(1) })
	switch given := c.settings.Header; {
	case c.file.JSONLines:
		return table.Row{Cells: []string{heading}}
	case given == nil && named < 0, given != nil && !*given:
		return table.Row{}
	case named >= 0:
		return first[named]
	case wider >= 0 && hasNoDigit(first[wider].Cells...): // so any lone cells above it are titles
		return first[wider]
	}
	return first[0]
}

func (c *Codes) mayStartWithHeading() bool { return c.Header.Cells == nil && c.settings.Header == nil }

func hasNoDigit(cells ...string) bool {
	return !strings.ContainsFunc(strings.Join(cells, ""), unicode.IsDigit)
}

func (c *Codes) takePosition(position int, top table.Row) error {
	c.Column = position
	if headed := c.Header.Find(c.settings.Column); headed >= 0 && headed != position {
		return fault.Field("column", "%s is both the heading of column %d and the name of column %d; "+
			"give a number in place of a letter, or a letter in place of a number",
			c.settings.Column, headed+1, position+1)
	}
	if c.mayStartWithHeading() && top.Filled() > 1 && hasNoDigit(top.Cells...) {
		return askForHeader(top.Line, top.Excerpt(), "")
	}
	return nil
}

func (c *Codes) takeOnlyColumn(body []table.Row) error {
	filled := filledColumns(body)
	if len(filled) > 1 {
		filled = slices.DeleteFunc(filled, func(index int) bool { return index == c.numbering })
	}
	if len(filled) != 1 {
		return c.askForColumn(body)
	}
	c.Column = filled[0]
	return nil
}

func filledColumns(rows []table.Row) (filled []int) {
	for _, row := range rows {
		for index, cell := range row.Cells {
			if cell != "" {
				filled = append(filled, index)
			}
		}
	}
	slices.Sort(filled)
	return slices.Compact(filled)
}

// findNumbering finds a column that counts the rows from 1, or from 0 with no heading.
// Numbers that start elsewhere could be serial numbers, which a shopper needs.
func (c *Codes) findNumbering(body []table.Row) (index, start int) {
	for _, index := range filledColumns(body) {
		start := rowNumberOf(body[0].Cell(index))
		isFirstColumn := index == 0 && (start == 1 || start == 0 && c.Header.Cell(0) == "")
		isLaterColumn := body[0].Cell(index) == "1" && len(body) > 2 // it could more easily be a count or a PIN
		goesOn := len(body) > 1 && rowNumberOf(body[1].Cell(index)) == start+1
		if (isFirstColumn || isLaterColumn) && goesOn && index != c.Column {
			return index, start
		}
	}
	return -1, 0
}

// rowNumberOf also reads 7.0, and a list's "7." or "(7)". It returns -1 for anything else.
func rowNumberOf(cell string) int {
	number, err := strconv.Atoi(strings.Trim(strings.TrimSuffix(cell, ".0"), "#.()[]"))
	if err != nil {
		return -1
	}
	return number
}

func (c *Codes) hasMoreThanACode(row table.Row, number int) bool {
	for index, cell := range row.Cells {
		if index != c.Column && cell != "" && (index != c.numbering || rowNumberOf(cell) != number) {
			return c.codeIn(row) != "" && !c.isHeading(c.codeIn(row))
		}
	}
	return false
}

func (c *Codes) isHeading(code string) bool { return strings.EqualFold(code, c.Header.Cell(c.Column)) }
