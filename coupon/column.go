package coupon

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

const codeHeading = "code"

var (
	headingWords = regexp.MustCompile(`(?i)(^|[ _#-])((coupon|promo|voucher|gift)?codes?|coupons?|vouchers?|serials?|pins?)($|[ _:#])|코드|쿠폰|번호`)
	// What spreadsheets make of codes that look like numbers, dates or formulas.
	mangledNumber = regexp.MustCompile(`^(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]-?\d+|\d+[.,]0+|\d{1,3}(,\d{3})+(\.\d+)?)$`)
	mangledDate   = regexp.MustCompile(`^(\d{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(-\d\d)?|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-\d\d|\d{1,2}/\d{1,2}/\d{4})$`)
	errorValue    = regexp.MustCompile(`^#(#+|N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!)$`)
)

// codeColumn is where a file's codes are.
type codeColumn struct {
	index      int
	heading    string
	headerLine int
	width      int // of the header, if there is one
}

// findColumn never guesses: where a file could be read in two ways, it says which setting decides.
func findColumn(file *table.File, name string, header *bool) (codeColumn, error) {
	rows, err := file.Sample()
	switch {
	case err != nil:
		return codeColumn{}, err
	case file.JSONLines:
		return codeColumn{}, fault.Field("file", "is JSON; codes come as text, CSV or xlsx")
	case len(rows) == 0:
		return codeColumn{}, fault.Field("file", "is empty")
	}
	heading := cmp.Or(name, codeHeading)
	if at := slices.IndexFunc(rows, func(r table.Row) bool { return r.Find(heading) >= 0 }); at >= 0 && (header == nil || *header) {
		return headedColumn(rows[at], heading)
	}
	top, filled := shape(rows)
	column := codeColumn{index: columnIndex(name)}
	switch {
	case name == "" && len(filled) == 1:
		column.index = filled[0]
	case name == "":
		return column, fault.Field("column", "is needed, as none is headed %q; the candidates are %.60q", codeHeading, top.Cells)
	case !slices.Contains(filled, column.index):
		return column, fault.Field("column", "%q was not found; the candidates are %.60q", name, top.Cells)
	}
	if header == nil && looksLikeHeading(top.Cell(column.index), rows[len(rows)-1].Cell(column.index)) {
		return column, fault.Field("header", "is needed: line %d, %.60q, may be a heading or a code", top.Line, top.Cell(column.index))
	}
	if header != nil && *header {
		column.heading, column.headerLine, column.width = top.Cell(column.index), top.Line, len(top.Cells)
	}
	return column, nil
}

func headedColumn(row table.Row, heading string) (codeColumn, error) {
	index := row.Find(heading)
	if (table.Row{Cells: row.Cells[index+1:]}).Find(heading) >= 0 {
		return codeColumn{}, fault.Field("column", "is needed as a number, with header=true: several are headed %q", heading)
	}
	return codeColumn{index: index, heading: heading, headerLine: row.Line, width: len(row.Cells)}, nil
}

// shape returns the first of the fullest rows, which skips a title, and the columns that hold anything.
func shape(rows []table.Row) (top table.Row, filled []int) {
	most := 0
	for _, row := range rows {
		count := 0
		for index, cell := range row.Cells {
			if cell != "" {
				count++
				if !slices.Contains(filled, index) {
					filled = append(filled, index)
				}
			}
		}
		if count > most {
			top, most = row, count
		}
	}
	return top, filled
}

func columnIndex(name string) int {
	if number, err := strconv.Atoi(name); err == nil {
		return number - 1
	}
	if len(name) == 1 {
		return int(strings.ToUpper(name)[0]) - 'A'
	}
	return -1
}

func looksLikeHeading(cell, later string) bool {
	return headingWords.MatchString(cell) && !strings.ContainsAny(cell, "0123456789") || strings.Contains(cell, " ") && !strings.Contains(later, " ")
}

// read returns a row's code and its key, or the reason why it has none.
func (c codeColumn) read(row table.Row) (code, key, reason string) {
	code = row.Cell(c.index)
	key, err := codeKey(code)
	switch {
	case err != nil:
		reason = fault.From(err).Message
	case row.Unsplit:
		reason = "the line has a delimiter, unlike most; if it is one code, quote it or give delimiter=none"
	case c.width > 0 && strings.Join(row.Cells[min(c.width, len(row.Cells)):], "") != "":
		reason = "the row has more cells than the header, so its columns may have shifted"
	case strings.EqualFold(code, c.heading):
		reason = "the header is repeated"
	case !strings.ContainsFunc(code, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		reason = strconv.Quote(code) + " has no letter or digit"
	case strings.ContainsAny(code, ".,+") && mangledNumber.MatchString(code):
		reason = strconv.Quote(code) + " is a number that a spreadsheet has reformatted; format the column as text and paste the codes again"
	case len(code) <= 10 && strings.ContainsAny(code, "-/#") && (mangledDate.MatchString(code) || errorValue.MatchString(code)):
		reason = strconv.Quote(code) + " is a date or error that a spreadsheet has made; format the column as text and paste the codes again"
	case strings.Contains(code, ": ") || strings.Count(code, " ") > 1 && code != strings.ToUpper(code):
		reason = strconv.Quote(code) + " looks like a note, not a code"
	}
	return code, key, reason
}
