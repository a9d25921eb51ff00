package table

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/firstcome-go/firstcome/internal/typed"
)

// Row is a row that has something in it. Its cells are trimmed.
type Row struct {
	Line  int
	Cells []string
	// Hidden is set if a workbook hides the row, or filters it out.
	Hidden bool
	// Kinds are those of the cells, as far as the last that is not Text. Read them with [Row.Kind].
	Kinds []Kind
	// Untrimmed has, by their places, the cells that [Row.Exact] gives otherwise.
	Untrimmed map[int]string
}

// Kind is what a file says of a cell, beyond its text.
type Kind uint8

const (
	// Text is also any whole number that a spreadsheet keeps exactly.
	Text Kind = iota
	// Fraction is a number that is not whole.
	Fraction
	// LongNumber has more digits than a spreadsheet keeps, so its last ones may be wrong.
	LongNumber
	// Date is a date or a time of day.
	Date
	// Struck has a line through it, or through a part of it, whatever else it is.
	Struck
	// Quoted is between quotes, in a text file.
	Quoted
)

// Cell returns a cell, or "" if the row is shorter.
func (r Row) Cell(i int) string {
	if i < 0 || i >= len(r.Cells) {
		return ""
	}
	return r.Cells[i]
}

// Exact is [Row.Cell], but keeps the spaces and the kinds of line break that a text file has between a cell's quotes.
func (r Row) Exact(i int) string {
	if cell, differs := r.Untrimmed[i]; differs {
		return cell
	}
	return r.Cell(i)
}

// Kind returns a cell's kind.
func (r Row) Kind(i int) Kind {
	if i < 0 || i >= len(r.Kinds) {
		return Text
	}
	return r.Kinds[i]
}

// SetKind takes the cells from left to right.
func (r *Row) SetKind(i int, kind Kind) {
	if kind != Text {
		r.Kinds = append(r.Kinds, make([]Kind, i+1-len(r.Kinds))...)
		r.Kinds[i] = kind
	}
}

// Filled returns how many cells have something in them.
func (r Row) Filled() (count int) {
	for _, cell := range r.Cells {
		if cell != "" {
			count++
		}
	}
	return count
}

// Exceeds reports whether the row has anything after so many cells.
func (r Row) Exceeds(width int) bool { return !Blank(r.Cells[min(width, len(r.Cells)):]) }

// maxExcerptRunes is enough to recognise a row by.
const maxExcerptRunes = 80

// Excerpt returns the start of the row's text, for a report.
func (r Row) Excerpt() string {
	var text []rune
	for _, cell := range r.Cells {
		if cell != "" && len(text) > 0 {
			text = append(text, ',', ' ')
		}
		for _, letter := range cell {
			if len(text) >= maxExcerptRunes {
				return string(text) + "…"
			}
			text = append(text, letter)
		}
	}
	return string(text)
}

// Find returns the place of a heading, or -1. An exact match comes before one that only [Fold] makes.
func (r Row) Find(heading string) int {
	if heading == "" {
		return -1
	}
	exact := slices.IndexFunc(r.Cells, func(cell string) bool { return strings.EqualFold(cell, heading) })
	if exact >= 0 {
		return exact
	}
	folded := Fold(heading)
	return slices.IndexFunc(r.Cells, func(cell string) bool { return folded != "" && Fold(cell) == folded })
}

// maxHeadingBytes spares Fold the work of a payload.
const maxHeadingBytes = 1024

// Fold removes what differs between spellings of one heading: case, width, the way in which
// macOS divides letters, invisible characters, and the marks between and after words.
func Fold(heading string) string {
	if len(heading) > maxHeadingBytes {
		return heading
	}
	return strings.Map(func(r rune) rune {
		if typed.IsPadding(r) || strings.ContainsRune("_-.:*", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(heading))
}

// Blank reports whether all the cells are empty.
func Blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}
