package codefile

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/firstcome-go/firstcome/internal/table"
)

const (
	month = `(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)`
	year  = `(19|20|21)\d\d`
	clock = `\d\d?:\d\d(:\d\d)?`

	pasteAgain = "; format the column as text and paste the codes again"
)

var (
	// What spreadsheets make of codes that look like numbers, dates or formulas.
	mangledNumber = regexp.MustCompile(
		`^(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]-?\d+|\d+[.,]0+|\d{1,3}(,\d{3})+(\.\d+)?)$`)
	date = regexp.MustCompile(`^(\d\d?-` + month + `(-\d\d(\d\d)?)?|` + month + `-\d\d|\d\d?/\d\d?/\d\d(\d\d)?|` +
		year + `(-|/|\. ?|[년年] ?)(0?\d|1[0-2])(-|/|\. ?|[월月] ?)[0-3]?\d[.일日]?|[0-3]?\d[-.][0-3]?\d[-.]` + year + `|` +
		`\d\d?[월月] ?\d\d?[일日]|` + clock + `)([T ]` + clock + `.*)?$`)
	// What spreadsheets, databases and programs write for no value.
	noValue = regexp.MustCompile(`^(#(#+|[A-Z/0]+[?!]|N/A)|[(<\[]?(NULL|[Nn]ull|None|NaN|nan|nil|undefined|N/A|n/a|NA)[)>\]]?|\\N)$`)
	// What a word processor or a chat puts before each item of a list. U+F0B7 is Word's bullet.
	listMarker = regexp.MustCompile(`^((\d{1,7}[.)]|\(\d{1,7}\)|[-*+>–—])[\s\p{Zs}]+|[•◦▪▫‣·・●○■□▶►※①-⑳\x{F0B7}][\s\p{Zs}]*)`)
)

// isPlain is true of most codes, which then need none of the patterns.
func isPlain(text string) bool {
	const longestNoValue = len("undefined")
	hasDigit := false
	for i := range len(text) {
		c := text[i]
		isDigit := c >= '0' && c <= '9'
		if !isDigit && (c|0x20 < 'a' || c|0x20 > 'z') {
			return false
		}
		hasDigit = hasDigit || isDigit
	}
	return hasDigit || len(text) > longestNoValue
}

// tidy removes a list's marker, and the characters that nobody can see or type.
func tidy(cell string) string {
	if isPlain(cell) {
		return cell
	}
	cell = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, cell)
	mayHaveMarker := strings.ContainsFunc(cell, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
	if !mayHaveMarker || date.MatchString(cell) {
		return cell
	}
	return cell[len(listMarker.FindString(cell)):]
}

// flawOf says why a cell is no code, whatever the other cells are. It returns "" if it may be one.
func flawOf(code string, kind table.Kind) string {
	if kind == table.Text && isPlain(code) {
		return ""
	}
	var flaw string
	switch own := traitsOf(code); {
	case kind == table.LongNumber:
		flaw = "is a number of over 15 digits, of which a spreadsheet loses the last" + pasteAgain
	case kind == table.Fraction, own&mark != 0 && mangledNumber.MatchString(code):
		flaw = "is a number that a spreadsheet has reformatted" + pasteAgain
	case kind == table.Date, own&digit != 0 && date.MatchString(code):
		flaw = "is a date, which a spreadsheet may have made of a code" + pasteAgain
	case (own&digit == 0 || own&mark != 0) && noValue.MatchString(code):
		flaw = "stands for an error or a missing value"
	case own&(letter|digit) == 0:
		flaw = "has no letter or digit"
	case strings.Contains(code, ": "), strings.Count(code, " ") > 1 && code != strings.ToUpper(code):
		flaw = "looks like a note, not a code"
	default:
		return ""
	}
	return quote(code) + " " + flaw
}

func quote(cell string) string { return strconv.Quote(table.Row{Cells: []string{cell}}.Excerpt()) }
