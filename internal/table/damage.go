package table

import (
	"regexp"
	"strings"
	"unicode"
)

// IsNull reports whether a cell is what a database or a program writes for no value.
func IsNull(cell string) bool {
	switch cell {
	case "NULL", "Null", "null", "(NULL)", "(null)", "<NULL>", "<null>", "[NULL]", "[null]", `\N`,
		"<nil>", "(nil)", "<NA>", "None", "nil", "undefined", "NaN", "nan", "NaT", "N/A", "n/a":
		return true
	}
	return false
}

var spreadsheetError = regexp.MustCompile(`^#(#+|[¡¿]?[\p{Lu}/0]+[?!]|N/[AD]|NV|Н/Д)$`)

// IsError reports whether a cell is what a spreadsheet shows in place of a value, such as #REF!, in any language.
func IsError(cell string) bool {
	return strings.HasPrefix(cell, "#") && spreadsheetError.MatchString(cell)
}

const (
	month = `(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)`
	year  = `(19|20|21)\d\d`
	clock = `\d\d?:\d\d(:\d\d)?`

	pasteAgain = "; format the column as text and paste the codes again"
)

// What spreadsheets make of codes that look like numbers or dates.
var (
	mangledNumber = regexp.MustCompile(
		`^(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]-?\d+|\d+[.,]0+|\d{1,3}(,\d{3})+(\.\d+)?)$`)
	date = regexp.MustCompile(`^(\d\d?-` + month + `(-\d\d(\d\d)?)?|` + month + `-\d\d|\d\d?/\d\d?/\d\d(\d\d)?|` +
		year + `(-|/|\. ?|[년年] ?)(0?\d|1[0-2])(-|/|\. ?|[월月] ?)[0-3]?\d[.일日]?|[0-3]?\d[-.][0-3]?\d[-.]` + year + `|` +
		`\d\d?[월月] ?\d\d?[일日]|` + clock + `)([T ]` + clock + `.*)?$`)
)

// Mangling says what a spreadsheet seems to have made of a code, or returns "".
func Mangling(code string, kind Kind) string {
	// Most codes are spared the patterns. Only a date such as Mar-12 starts with a letter.
	mayMatch := code != "" && (code[0] <= '9' || len(code) == len("Mar-12")) && strings.ContainsFunc(code, isSeparator)
	switch {
	case kind == LongNumber:
		return "is a number of over 15 digits, of which a spreadsheet loses the last" + pasteAgain
	case kind == Fraction, mayMatch && mangledNumber.MatchString(code):
		return "is a number that a spreadsheet has reformatted" + pasteAgain
	case kind == Date, mayMatch && date.MatchString(code):
		return "is a date, which a spreadsheet may have made of a code" + pasteAgain
	case IsNull(code), IsError(code), code == "TRUE", code == "FALSE", code == "NA":
		return "stands for an error or a missing value"
	}
	return ""
}

// isSeparator is true of one character at least in each of those numbers and dates.
func isSeparator(r rune) bool { return r < '0' || r == ':' || r > unicode.MaxASCII }
