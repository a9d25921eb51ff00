// Package codefile finds the codes in a table, and writes them out. It changes no code and drops none on a guess.
// A row that a spreadsheet has damaged is rejected by its line. Any other doubt stops the import, with both readings
// and the setting that decides.
package codefile

import (
	"cmp"
	"iter"

	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// Settings are those of coupon.ImportRequest.
type Settings struct {
	Column, Delimiter string
	Header            *bool
	Verbatim, SkipOdd bool
}

// Codes is a file that has been read to its end once, and leaves no doubt.
type Codes struct {
	// Column is the index of the codes' column.
	Column int
	// Header has no line if there is none.
	Header table.Row
	// Rows counts all of the file's.
	Rows int

	file     *table.File
	settings Settings
	width    int // of a typical row
	// numbering is the index of a column that counts the rows, starting at firstNumber; or -1.
	numbering, firstNumber int

	census    census
	first     Entry // of those in the census
	oddShapes map[shape]doubt
	// With neither of these, the second reading is spared the checks.
	hasRejected, hasOdd bool
}

// Entry is a row other than the header.
type Entry struct {
	Line int
	Code string
	// Rejection is why the row has no usable code, or "".
	Rejection string
	// Skipped is the start of the text of a title or an odd row, or "".
	Skipped string

	doubt       doubt
	shape       shape
	digitPlaces uint64
}

// Read works out where the codes are.
func Read(file *table.File, settings Settings) (*Codes, error) {
	if file.JSONLines {
		readAsCodes(file)
	}
	first, err := file.Sample()
	if err != nil {
		return nil, err
	}
	c := &Codes{file: file, settings: settings, census: census{counts: map[shape]int{}}}
	if err := c.locate(first); err != nil {
		return nil, err
	}
	if err := c.readToEnd(); err != nil {
		return nil, err
	}
	c.settings.Verbatim = settings.Verbatim || file.IsVerbatim
	c.judge()
	for _, row := range first {
		c.hasOdd = c.hasOdd || row.Line < c.Header.Line && !c.isTitle(row)
	}
	if c.hasOdd && !c.settings.Verbatim && !settings.SkipOdd {
		err = c.askAboutOddRows(first[0].Line)
	}
	return c, err
}

func (c *Codes) readToEnd() error {
	var ruler ruler
	number := c.firstNumber
	for row, err := range c.file.Rows() {
		if err != nil {
			return err
		}
		c.Rows++
		if row.Line <= c.Header.Line {
			continue
		}
		if c.settings.Column == "" && c.hasMoreThanACode(row, number) {
			return c.askForColumn([]table.Row{row})
		}
		number++
		c.count(c.check(row, &ruler))
	}
	return nil
}

func (c *Codes) codeIn(row table.Row) string { return typed.Trim(row.Cell(c.Column)) }

// check finds what can be known of a row by itself. It gives a shape to one that is neither rejected nor odd.
func (c *Codes) check(row table.Row, ruler *ruler) Entry {
	entry := Entry{Line: row.Line, Code: c.codeIn(row)}
	own, digitPlaces := traitsOf(entry.Code)
	if c.file.Sheet != "" {
		own &^= zeros // a workbook says whether it is a number
	}
	if entry.Rejection = c.rejectionOf(row, entry.Code, own); entry.Rejection != "" {
		return entry
	}
	if entry.doubt = c.doubtOf(row, entry.Code, own); entry.doubt == "" {
		entry.shape = ruler.shapeOf(entry.Code, own)
		entry.digitPlaces = digitPlaces
	}
	return entry
}

func (c *Codes) count(entry Entry) {
	switch {
	case entry.Rejection != "":
		c.hasRejected = true
	case entry.doubt != "":
		c.hasOdd = true
	default:
		c.census.add(entry.shape, entry.digitPlaces)
		if c.first.Line == 0 {
			c.first = entry
		}
	}
}

// judge compares the rows, once all have been counted.
func (c *Codes) judge() {
	c.oddShapes = c.census.oddShapes()
	c.first.doubt = c.oddShapes[c.first.shape]
	if c.first.doubt == "" && c.mayStartWithHeading() && c.census.mayBeHeading(c.first.shape) {
		c.first.doubt = word
	}
	c.hasOdd = c.hasOdd || len(c.oddShapes) > 0 || c.first.doubt != ""
	if c.Header.Cells == nil && c.settings.Header != nil {
		c.first.doubt = "" // the caller says that it is a code
	}
}

// Entries reads the file again.
func (c *Codes) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		var ruler ruler
		for row, err := range c.file.Rows() {
			if (err != nil || row.Line != c.Header.Line) && !yield(c.entryOf(row, &ruler), err) {
				return
			}
		}
	}
}

func (c *Codes) entryOf(row table.Row, ruler *ruler) Entry {
	entry := Entry{Line: row.Line, Code: c.codeIn(row)}
	switch isAbove := row.Line < c.Header.Line; {
	case isAbove && c.isTitle(row):
		entry.Skipped = row.Excerpt()
	case c.settings.Verbatim && entry.Code != "":
	case isAbove:
		entry.doubt = aboveHeader
	case c.hasOdd || c.hasRejected:
		entry = c.check(row, ruler)
		entry.doubt = cmp.Or(entry.doubt, c.oddShapes[entry.shape])
		if row.Line == c.first.Line {
			entry.doubt = c.first.doubt
		}
	}
	if entry.doubt != "" {
		entry.Skipped = row.Excerpt()
	}
	return entry
}
