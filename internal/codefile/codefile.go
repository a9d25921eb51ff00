// Package codefile finds the codes in a table. It never guesses: a row that may not be a code is
// rejected by its line, and where the whole file could be read in two ways, it says which setting decides.
package codefile

import (
	"iter"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// Heading is that of the codes' column, unless another is given.
const Heading = "code"

// Settings are those of coupon.ImportRequest.
type Settings struct {
	Column   string
	Header   *bool
	Verbatim bool
}

func (s Settings) hasHeader() bool   { return s.Header != nil && *s.Header }
func (s Settings) hasNoHeader() bool { return s.Header != nil && !*s.Header }

// ExpectedHeading returns the cell that tells which delimiter or sheet is meant.
func (s Settings) ExpectedHeading() string {
	if s.Column == "" || positionOf(s.Column) >= 0 {
		return Heading
	}
	return s.Column
}

// Codes is a file that has been read to its end once.
type Codes struct {
	// Column is the index of the codes' column.
	Column int
	// Header has no line if there is none.
	Header table.Row
	// Titles are the rows above the header that are skipped.
	Titles []table.Row
	// Rows counts all of the file's.
	Rows int

	// Notes is as for the file.
	Notes []string

	file        *table.File
	census      census
	counted     bool // its cells start with countedMarker
	settings    Settings
	vouchedLine int            // the first, if the caller says that it is a code
	rejected    map[int]string // by line, the reasons that depend on other rows
}

// Read works out where the codes are.
func Read(file *table.File, settings Settings) (*Codes, error) {
	if file.JSONLines {
		return nil, fault.Field("file", "is JSON; codes come as text, CSV or xlsx")
	}
	first, err := file.Sample()
	if err != nil {
		return nil, err
	}
	c := &Codes{file: file, settings: settings, rejected: map[int]string{}}
	if c.Column, c.Header, err = findColumn(first, settings); err != nil {
		return nil, err
	}
	var cells []string
	for _, row := range first {
		cells = append(cells, row.Cell(c.Column))
	}
	c.counted = areCounted(cells)
	if settings.hasNoHeader() {
		c.vouchedLine = first[0].Line
	}
	last, err := c.readToEnd(first[len(first)-1].Line)
	if err != nil {
		return nil, err
	}
	c.census.close()
	c.Notes = file.Notes()
	return c, c.judgeEnds(first, last)
}

// readToEnd returns the last rows, of those after a line.
func (c *Codes) readToEnd(after int) ([]table.Row, error) {
	// A row can take 2 MiB, so few are kept.
	const kept = maxOddRows + manyAlike
	var ring [kept]table.Row
	later := 0
	for row, err := range c.file.Rows() {
		if err != nil {
			return nil, err
		}
		c.Rows++
		if row.Line > c.Header.Line {
			c.census.add(c.codeIn(row))
		}
		if row.Line > after {
			ring[later%kept] = row
			later++
		}
	}
	var last []table.Row
	for n := max(later-kept, 0); n < later; n++ {
		last = append(last, ring[n%kept])
	}
	return last, nil
}

// Entry is a row that is neither the header nor a title.
type Entry struct {
	Line int
	Code string
	// Rejection is why the row is left out, or "".
	Rejection string
}

// Entries reads the file again.
func (c *Codes) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for row, err := range c.file.Rows() {
			if err == nil && row.Line <= c.Header.Line && c.rejected[row.Line] == "" {
				continue
			}
			code := c.codeIn(row)
			if !yield(Entry{Line: row.Line, Code: code, Rejection: c.rejectionOf(row, code)}, err) {
				return
			}
		}
	}
}

func (c *Codes) codeIn(row table.Row) string {
	if c.settings.Verbatim {
		return row.Cell(c.Column)
	}
	cell := row.Cell(c.Column)
	if c.counted {
		cell = cell[len(countedMarker.FindString(cell)):]
	}
	return tidy(cell)
}

func (c *Codes) rejectionOf(row table.Row, code string) string {
	flaw := c.flawOf(row, code)
	if flaw == "" && !c.settings.Verbatim && row.Line != c.vouchedLine && c.census.doubts(code) {
		return quote(code) + " is unlike the other codes, and may be a heading, a total or a note" + takeAnyway
	}
	return flaw
}

func (c *Codes) flawOf(row table.Row, code string) string {
	switch {
	case c.rejected[row.Line] != "":
		return c.rejected[row.Line]
	case code == "":
		return "the row has no code: " + quote(row.Excerpt())
	case c.settings.Verbatim:
		return ""
	case row.Unsplit:
		return "the line has a delimiter, unlike most; if it is one code, quote it or give delimiter=none"
	case c.Header.Line > 0 && c.file.Sheet == "" && row.Exceeds(len(c.Header.Cells)):
		return "the row has more cells than the header, so its columns may have shifted"
	case strings.EqualFold(code, c.Header.Cell(c.Column)):
		return "the header is repeated"
	case strings.EqualFold(code, Heading) && !c.settings.hasNoHeader():
		return quote(code) + " is a heading"
	}
	return flawOf(code, row.Kind(c.Column))
}
