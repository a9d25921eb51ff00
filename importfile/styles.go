package importfile

import (
	"cmp"
	"encoding/xml"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// A spreadsheet allows 65,490 styles, and formats of 255 characters.
const (
	maxStyles      = 1 << 17
	maxFormatBytes = 1024
)

// styles turns the values of a workbook's cells into text.
type styles struct {
	all      []style
	date1904 bool
	// scratch is an empty workbook, in which excelize draws a value in an unusual format.
	scratch *excelize.File
	drawn   map[string]int // the scratch workbook's style for each format
}

// style is how a cell is shown, as far as that changes what it means.
type style struct {
	format   numberFormat
	isStruck bool
}

func (s *styles) read(x *xmlPart) error {
	var formats map[int]numberFormat
	var struckFonts map[int]bool
	x.each(func(section xml.StartElement) {
		switch section.Name.Local {
		case "numFmts":
			formats = readFormats(x)
		case "fonts":
			struckFonts = readStruckFonts(x)
		case "cellXfs":
			s.readStyles(x, formats, struckFonts)
		}
	})
	return x.err
}

func readFormats(x *xmlPart) map[int]numberFormat {
	formats := map[int]numberFormat{}
	size := 0
	x.each(func(element xml.StartElement) {
		id, _ := strconv.Atoi(attribute(element, "numFmtId"))
		code := attribute(element, "formatCode")
		size += len(code)
		if len(code) > maxFormatBytes || size > maxDirectoryBytes || len(formats) > maxStyles {
			x.err = errWorkbook
			return
		}
		formats[id] = parseFormat(code)
	})
	return formats
}

func readStruckFonts(x *xmlPart) map[int]bool {
	struck := map[int]bool{}
	font := -1
	x.each(func(element xml.StartElement) {
		if element.Name.Local == "font" {
			font++
		}
		if isStrike(element) {
			struck[font] = true
		}
		if font > maxStyles {
			x.err = errWorkbook
		}
	})
	return struck
}

func isStrike(element xml.StartElement) bool {
	return element.Name.Local == "strike" && isTrue(cmp.Or(attribute(element, "val"), "true"))
}

func (s *styles) readStyles(x *xmlPart, formats map[int]numberFormat, struckFonts map[int]bool) {
	x.each(func(element xml.StartElement) {
		if element.Name.Local != "xf" {
			return
		}
		id, _ := strconv.Atoi(attribute(element, "numFmtId"))
		format, isCustom := formats[id]
		if !isCustom && isBuiltInDate(id) {
			format = numberFormat{code: "hh:mm:ss", isDate: true}
		}
		font, _ := strconv.Atoi(attribute(element, "fontId"))
		s.all = append(s.all, style{format: format, isStruck: struckFonts[font]})
		if len(s.all) > maxStyles {
			x.err = errWorkbook
		}
	})
}

// isBuiltInDate covers those of every locale.
func isBuiltInDate(id int) bool {
	return id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58 ||
		id >= 71 && id <= 81
}

func (s *styles) styleOf(index string) style {
	n, err := strconv.Atoi(cmp.Or(index, "0"))
	if err != nil || n < 0 || n >= len(s.all) {
		return style{}
	}
	return s.all[n]
}
