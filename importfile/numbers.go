package importfile

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/firstcome-go/firstcome/internal/table"
)

const (
	// exactDigits is how many digits a spreadsheet keeps of a number.
	exactDigits = 15
	// maxDrawnFormats bounds the unusual formats in use, each of which excelize then keeps.
	maxDrawnFormats = 1000
)

// numberFormat is what a format does to a value, as far as that matters here.
type numberFormat struct {
	code   string
	isDate bool
	// spells is set if it makes a whole number into a name, as 00000 and "A-"000 do. Other formats
	// round or group, so that what they show is less than the value.
	spells bool
	// wrapsText is set if it adds to a text.
	wrapsText bool
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^]]*]`)
	spellingFormat = regexp.MustCompile(`^[-+()/: ]*[#0][-+()/: #0]*$`)
	zonedFormat    = regexp.MustCompile(`(Z|UTC|\+\d\d:?\d\d)"?$`)
	elapsedFormat  = regexp.MustCompile(`(?i)\[(h+|m+|s+)]`)
)

func parseFormat(code string) numberFormat {
	bare := strings.ReplaceAll(strings.ToLower(formatLiterals.ReplaceAllString(code, "")), "general", "0")
	positive, _, _ := strings.Cut(bare, ";")
	return numberFormat{
		code:      code,
		isDate:    strings.ContainsAny(positive, "ymdhs") || elapsedFormat.MatchString(code),
		spells:    spellingFormat.MatchString(positive) && !strings.EqualFold(code, "general"),
		wrapsText: strings.Contains(positive, "@") && code != "@",
	}
}

// text returns a text as it is shown.
func (s *styles) text(value string, format numberFormat) (string, error) {
	if !format.wrapsText || value == "" {
		return value, nil
	}
	const placeholder = "\ufffc"
	shown, err := s.draw(format.code, func(sheet, cell string) error {
		return s.scratch.SetCellStr(sheet, cell, placeholder)
	})
	return strings.Replace(shown, placeholder, value, 1), err
}

// number returns a number's whole value, except where its format spells it or makes it a date.
func (s *styles) number(stored string, format numberFormat) (string, table.Kind, error) {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return stored, table.Text, nil
	}
	if format.isDate {
		return s.date(value, format)
	}
	if math.Abs(value) >= math.Pow10(exactDigits) {
		return stored, table.LongNumber, nil
	}
	// A spreadsheet stores 0.1+0.2 as 0.30000000000000004, and shows no more than these digits.
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', exactDigits-1, 64), 64)
	plain := strconv.FormatFloat(value, 'f', -1, 64)
	switch {
	case value != math.Trunc(value):
		return plain, table.Fraction, nil
	case !format.spells || value < 0 || value == 0 && !strings.Contains(format.code, "0"):
		return plain, table.Text, nil
	case strings.Trim(format.code, "0") == "":
		return format.code[min(len(plain), len(format.code)):] + plain, table.Text, nil
	}
	shown, err := s.drawNumber(value, format)
	return shown, table.Text, err
}

// date writes the year first whatever the format, which may have dropped it or could be read in two orders.
// A time of day, a length of time and a time with a zone are left as they are shown.
func (s *styles) date(value float64, format numberFormat) (string, table.Kind, error) {
	moment, err := excelize.ExcelDateToTime(value, s.date1904)
	if err != nil || value < 1 || elapsedFormat.MatchString(format.code) || zonedFormat.MatchString(format.code) {
		shown, err := s.drawNumber(value, format)
		return shown, table.Date, err
	}
	if value == math.Trunc(value) {
		return moment.Format(time.DateOnly), table.Date, nil
	}
	return moment.Format(time.DateTime), table.Date, nil
}

func (s *styles) drawNumber(value float64, format numberFormat) (string, error) {
	return s.draw(format.code, func(sheet, cell string) error {
		return s.scratch.SetCellFloat(sheet, cell, value, -1, 64)
	})
}

func (s *styles) draw(code string, put func(sheet, cell string) error) (shown string, err error) {
	defer func() {
		if recover() != nil { // the format comes from the file
			err = errWorkbook
		}
	}()
	const sheet, cell = "Sheet1", "A1"
	if s.scratch == nil {
		s.scratch = excelize.NewFile()
		s.drawn = map[string]int{}
	}
	style, known := s.drawn[code]
	if !known {
		style, err = s.scratch.NewStyle(&excelize.Style{CustomNumFmt: &code})
		s.drawn[code] = style
	}
	if err != nil || len(s.drawn) > maxDrawnFormats || put(sheet, cell) != nil {
		return "", errWorkbook
	}
	if err := s.scratch.SetCellStyle(sheet, cell, cell, style); err != nil {
		return "", errWorkbook
	}
	return s.scratch.GetCellValue(sheet, cell)
}
