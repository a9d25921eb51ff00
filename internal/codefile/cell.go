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
	noValue = regexp.MustCompile(`^(#(#+|[A-Z/0]+[?!]|N/A)|` +
		`[(<\[]?(NULL|[Nn]ull|None|NaN|nan|nil|undefined|N/A|n/a|NA|TRUE|FALSE)[)>\]]?|\\N)$`)
	// What a word processor or a chat puts before each item of a list. U+F0B7 is Word's bullet.
	listMarker = regexp.MustCompile(`^((\d{1,7}[.)]|[a-z][.)]|\(\d{1,7}\)|[-*+>–—]( \[[ xX]])?|[→⇒\p{So}]\x{FE0F}?)` +
		`[\s\p{Zs}]+|[•◦▪▫‣·・●○■□▶►※①-⑳\x{F0B7}][\s\p{Zs}]*)`)
	// These could be part of a code, so they count only where each row has the next number, or the same dash.
	countedMarker = regexp.MustCompile(`^(?:(?:#|No\.? ?|[\[(])?(\d{1,7})(?:[.)\]、．）]\s*|\s+(?:[-–:]\s+)?)|[-*])`)
	wrapped       = regexp.MustCompile("^(?:\\*\\*(.+)\\*\\*|`(.+)`|['‘’“](.+?)['’”]?)$")
	remark        = regexp.MustCompile(`: | [-–—] |\s[(\[（]`)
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
	if mayHaveMarker && !date.MatchString(cell) {
		cell = cell[len(listMarker.FindString(cell)):]
	}
	if !strings.ContainsAny(cell, "*`'‘’“") {
		return cell
	}
	if inner := wrapped.FindStringSubmatch(cell); inner != nil {
		return inner[1] + inner[2] + inner[3]
	}
	return cell
}

// areCounted reports whether most cells start with countedMarker, and its numbers count up by one.
func areCounted(cells []string) bool {
	marked, last := 0, 0
	for _, cell := range cells {
		marker := countedMarker.FindStringSubmatch(cell)
		if marker == nil {
			continue
		}
		number, err := strconv.Atoi(marker[1])
		if err == nil && marked > 0 && number != last+1 || date.MatchString(cell) || mangledNumber.MatchString(cell) {
			return false
		}
		last = number
		marked++
	}
	return marked > 1 && 2*marked > len(cells)
}

// groupLength returns the length of the parts between a cell's spaces, if there are several and they are all of one.
func groupLength(code string) int {
	if parts := strings.Fields(code); len(parts) > 1 {
		return likenessOf(parts).length
	}
	return 0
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
	case own&space == 0:
		return ""
	case groupLength(code) >= longCode && own&digit != 0:
		flaw = "looks like several codes; give each a row"
	case remark.MatchString(code), strings.Count(code, " ") > 1 && own&lower != 0 && groupLength(code) == 0:
		flaw = "looks like a note, or a code with one"
	default:
		return ""
	}
	return quote(code) + " " + flaw
}

func quote(cell string) string { return strconv.Quote(table.Row{Cells: []string{cell}}.Excerpt()) }
