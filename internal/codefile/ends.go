package codefile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

const takeAnyway = "; verbatim=true takes every row"

// judgeEnds finds the header, the titles above it, and the rows at either end that are unlike the codes.
func (c *Codes) judgeEnds(first, last []table.Row) error {
	if c.settings.Verbatim {
		c.takeAsGiven(first)
		return nil
	}
	body := c.bodyOf(slices.Concat(first, last))
	top, bottom := c.oddEndsOf(body)
	odd, core := body[:top], body[top:len(body)-bottom]
	codes := likenessOf(c.cellsOf(core))
	for _, row := range body[len(body)-bottom:] {
		c.rejected[row.Line] = quote(c.codeIn(row)) + " is unlike the codes above it, and may be a total or a note" +
			takeAnyway
	}
	c.noteOtherColumns(core, codes)
	if c.settings.hasNoHeader() {
		return nil
	}
	if c.Header.Line == 0 {
		if err := c.findHeader(first, odd, core, codes); err != nil {
			return err
		}
	}
	for _, row := range odd {
		// One code below is too little to tell against a cell with a digit, which headings seldom have.
		mayBeCode := len(core) == 1 && traitsOf(c.codeIn(row))&digit != 0
		if row.Line > c.Header.Line && !mayBeCode {
			c.rejected[row.Line] = quote(c.codeIn(row)) +
				" is unlike the codes below it, and may be a second heading" + takeAnyway
		}
	}
	c.judgeAboveHeader(first, codes)
	return nil
}

// noteOtherColumns is for codes that are laid out side by side.
func (c *Codes) noteOtherColumns(core []table.Row, codes likeness) {
	if len(core) < 2 || codes.length < longCode {
		return
	}
	for index := range core[0].Cells {
		other := likenessOf([]string{core[0].Cell(index), core[1].Cell(index)})
		if index != c.Column && other.length == codes.length && other.any&^codes.any == 0 {
			c.Notes = append(c.Notes, fmt.Sprintf("column %d was not read, though it looks like codes too", index+1))
			return
		}
	}
}

func (c *Codes) takeAsGiven(first []table.Row) {
	if c.Header.Line == 0 && c.settings.hasHeader() {
		c.Header, _ = shape(first)
	}
	for _, row := range first {
		if row.Line < c.Header.Line {
			c.Titles = append(c.Titles, row)
		}
	}
}

// bodyOf leaves out the rows that are known to be no codes, as they would make the codes look
// dissimilar. Rare ones stay if they are at the top, where they may be the header.
func (c *Codes) bodyOf(rows []table.Row) (body []table.Row) {
	isAtTop := true
	for _, row := range rows {
		code := c.codeIn(row)
		if row.Line <= c.Header.Line || len(code) > maxJudgedBytes || c.flawOf(row, code) != "" {
			continue
		}
		isRare := c.census.doubts(code)
		isAtTop = isAtTop && isRare
		if isAtTop || !isRare {
			body = append(body, row)
		}
	}
	return body
}

// maxJudgedBytes is twice the longest code.
const maxJudgedBytes = 256

func (c *Codes) cellsOf(rows []table.Row) []string {
	cells := make([]string, len(rows))
	for n, row := range rows {
		cells[n] = c.codeIn(row)
	}
	return cells
}

func (c *Codes) oddEndsOf(body []table.Row) (top, bottom int) {
	top, bottom = oddEnds(c.cellsOf(body), maxOddRows, maxOddRows)
	for top+bottom < len(body) && c.census.doubts(c.codeIn(body[top])) {
		top++
	}
	if top+bottom == len(body) {
		return top, bottom
	}
	rest := body[top : len(body)-bottom]
	if c.Header.Line == 0 && c.mayBeHeader(rest[0], rest[1:], top == 0) {
		top++
		rest = rest[1:]
	}
	last := len(rest) - 1
	if last > 0 && (breaksNumbers(rest[last], rest[:last]) || c.addsUp(rest[last], rest[:last])) {
		bottom++
	}
	return top, bottom
}

// mayBeHeader is for a row whose own cell does not stand out.
func (c *Codes) mayBeHeader(row table.Row, below []table.Row, isFirst bool) bool {
	isNoWord := func(cell string) bool { return cell != "" && !isWord(cell) }
	hasOnlyWords := row.Filled() > 1 && !slices.ContainsFunc(row.Cells, isNoWord)
	return isCommonHeading(c.codeIn(row)) || breaksNumbers(row, below) || isFirst && hasOnlyWords
}

// addsUp reports whether a row has a word for its code, and in another column the sum of the rows above.
func (c *Codes) addsUp(row table.Row, above []table.Row) bool {
	if len(above) < 3 || !isWord(c.codeIn(row)) {
		return false
	}
	for index, cell := range row.Cells {
		total, err := strconv.Atoi(cell)
		if err != nil || total == 0 {
			continue
		}
		for _, other := range above {
			amount, _ := strconv.Atoi(other.Cell(index))
			total -= amount
		}
		if total == 0 {
			return true
		}
	}
	return false
}

// breaksNumbers reports whether a row has a word in a column where several others have only numbers.
func breaksNumbers(row table.Row, others []table.Row) bool {
	for index, cell := range row.Cells {
		hasNoNumber := func(other table.Row) bool { return traitsOf(other.Cell(index)) != digit }
		if len(others) > 1 && isWord(cell) && !slices.ContainsFunc(others, hasNoNumber) {
			return true
		}
	}
	return false
}

// findHeader is for a column that was not found by its heading. odd has the doubtful rows above the core.
func (c *Codes) findHeader(first, odd, core []table.Row, codes likeness) error {
	if c.settings.Header == nil {
		if len(odd) == 0 {
			return nil
		}
		row := odd[len(odd)-1]
		return fault.Field("header",
			"is needed: line %d, %s, may be a heading or a code; give header=true or header=false",
			row.Line, quote(c.codeIn(row)))
	}
	c.Header = c.chooseHeader(first, odd, core, codes)
	return nil
}

// chooseHeader takes the last row above the codes that is surely none, or else the first that may be the header.
func (c *Codes) chooseHeader(first, odd, core []table.Row, codes likeness) table.Row {
	var header table.Row
	for _, row := range first {
		if len(core) > 0 && row.Line >= core[0].Line {
			break
		}
		isOdd := slices.ContainsFunc(odd, func(r table.Row) bool { return r.Line == row.Line })
		if header.Line == 0 || !isOdd || c.isSurelyNoCode(row, core, codes) || row.Filled() > header.Filled() {
			header = row
		}
	}
	if len(core) == 0 {
		return header
	}
	// A lone cell above fuller rows is a title, unless it heads a column of numbers or the next row is plainly data.
	next := core[0]
	headsNothing := c.codeIn(header) == "" && !breaksNumbers(header, core)
	isTitle := header.Filled() == 1 && next.Filled() > 1 && (headsNothing || isWord(c.codeIn(next)))
	if header.Line == 0 || isTitle {
		return next
	}
	return header
}

func (c *Codes) isSurelyNoCode(row table.Row, core []table.Row, codes likeness) bool {
	cell := c.codeIn(row)
	return codes.doubtOf(cell) == muchDoubt || isCommonHeading(cell) || breaksNumbers(row, core)
}

// judgeAboveHeader skips titles, and rejects what looks like a code.
func (c *Codes) judgeAboveHeader(first []table.Row, codes likeness) {
	for _, row := range first {
		if row.Line >= c.Header.Line {
			return
		}
		cell := c.codeIn(row)
		isTitle := row.Filled() < min(c.Header.Filled(), 2) || c.rejectionOf(row, cell) != "" ||
			codes.doubtOf(cell) != noDoubt
		if isTitle {
			c.Titles = append(c.Titles, row)
			continue
		}
		c.rejected[row.Line] = fmt.Sprintf("%s looks like a code, but is above the header on line %d", quote(cell),
			c.Header.Line)
	}
}
