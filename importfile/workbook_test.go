package importfile

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

func saved(t *testing.T, fill func(*excelize.File)) []byte {
	book := excelize.NewFile()
	fill(book)
	buffer, err := book.WriteToBuffer()
	require.NoError(t, err)
	return buffer.Bytes()
}

func zipped(parts map[string]string) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for name, content := range parts {
		entry, _ := archive.Create(name)
		_, _ = entry.Write([]byte(content))
	}
	_ = archive.Close()
	return buffer.Bytes()
}

// written is a workbook as other programs write one: with prefixes, absolute paths and few references.
func written(rows string, more map[string]string) []byte {
	parts := map[string]string{
		"_rels/.rels": `<Relationships><Relationship Id="1" Type="a/officeDocument" Target="/xl/workbook.xml"/>` +
			`</Relationships>`,
		"xl/workbook.xml": `<x:workbook><x:sheets><x:sheet name="S" r:id="1"/></x:sheets></x:workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="a/worksheet" Target="Sheet.xml"/>` +
			`<Relationship Id="2" Type="a/sharedStrings" Target="strings.xml"/>` +
			`<Relationship Id="3" Type="a/styles" Target="styles.xml"/></Relationships>`,
		"xl/sheet.xml":  `<x:worksheet><x:sheetData>` + rows + `</x:sheetData></x:worksheet>`,
		"xl/styles.xml": `<styleSheet/>`,
	}
	maps.Copy(parts, more)
	return zipped(parts)
}

func readAll(content []byte, options table.Options) (rows []table.Row, notes []string, _ error) {
	file, err := open(bytes.NewReader(content), options)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	for row, err := range file.Rows() {
		if err != nil {
			return nil, nil, err
		}
		rows = append(rows, row)
	}
	return rows, file.Notes(), nil
}

func TestACellIsItsValueUnlessItsFormatSpellsIt(t *testing.T) {
	noon := time.Date(2030, 3, 12, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		value  any
		format string
		want   string
		kind   table.Kind
	}{
		{1234.56, "#,##0", "1234.56", table.Fraction},
		{1234.56, "0", "1234.56", table.Fraction},
		{1234567, `"₩"#,##0`, "1234567", table.Text},
		{1234567, "0.00E+00", "1234567", table.Text},
		{0.30000000000000004, "0%", "0.3", table.Fraction},
		{6932170000123, "General", "6932170000123", table.Text},
		{123, "00000", "00123", table.Text},
		{1234567, "00000", "1234567", table.Text},
		{1012345678, `000\-0000\-0000`, "010-1234-5678", table.Text},
		{7, `"DAY-"000`, "DAY-007", table.Text},
		{12345678, `"C"#`, "C12345678", table.Text},
		{12345678, `####\-####`, "1234-5678", table.Text},
		{noon, `yyyy\-mm\-dd"T"hh:mm:ss"Z"`, "2030-03-12T12:00:00Z", table.Date},
		{7, "0_ ", "7", table.Text},
		{"007", `"A-"@`, "A-007", table.Text},
		{"1234567890123450", "General", "1234567890123450", table.Text},
		{1234567890123450, "0", "1234567890123450", table.LongNumber},
		{noon, "d-mmm", "2030-03-12 12:00:00", table.Date},
		{noon.Truncate(24 * time.Hour), `yyyy"년" m"월"`, "2030-03-12", table.Date},
		{0.5, "h:mm", "12:00", table.Date},
		{true, "General", "TRUE", table.Text},
	} {
		rows, _, err := readAll(saved(t, func(book *excelize.File) {
			style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &c.format})
			require.NoError(t, book.SetCellValue("Sheet1", "B3", c.value))
			require.NoError(t, book.SetCellStyle("Sheet1", "B3", "B3", style))
		}), table.Options{})
		require.NoError(t, err, c)
		assert.Equal(t, []string{"", c.want}, rows[0].Cells, c)
		assert.Equal(t, c.kind, rows[0].Kind(1), c)
		assert.Equal(t, 3, rows[0].Line)
	}
}

func TestAWorkbookAsOtherProgramsWriteIt(t *testing.T) {
	shared := `<sst><si><t>a</t></si><si/><si><r><t>漢</t></r><r><t xml:space="preserve">字 _x005F_x0031_</t></r>` +
		`<rPh><t>カンジ</t></rPh></si></sst>`
	rows, notes, err := readAll(written(`
		<x:row><x:c t="s"><x:v>2</x:v></x:c><x:c t="s"><x:v>1</x:v></x:c>
			<x:c t="inlineStr"><x:is><x:t>&lt;b</x:t></x:is></x:c></x:row>
		<x:row r="5" hidden="1"><x:c r="B5" t="str"><x:f>A1</x:f><x:v>c</x:v></x:c>
			<x:c t="e"><x:v>#N/A</x:v></x:c></x:row>
		<x:row><x:c><x:f>A1</x:f><x:v/></x:c></x:row>`, map[string]string{"xl/strings.xml": shared}), table.Options{})
	require.NoError(t, err)
	assert.Equal(t, []table.Row{{Line: 1, Cells: []string{"漢字 _x0031_", "", "<b"}},
		{Line: 5, Cells: []string{"", "c", "#N/A"}, Hidden: true}}, rows)
	assert.Regexp(t, `hidden .*: 1, from line 5.*no saved value .*: 1, from line 6`, fmt.Sprint(notes))
}

func TestACellIsStruckByItsFontOrByThatOfAnyRun(t *testing.T) {
	const plain, struck = `<r><rPr><strike val="0"/></rPr><t>a</t></r>`, `<r><rPr><strike/></rPr><t>b</t></r>`
	rows, _, err := readAll(written(`<row>
		<c s="0"><v>1</v></c><c s="1"><v>2</v></c><c t="s"><v>0</v></c><c t="s"><v>1</v></c>
		<c t="inlineStr"><is>`+plain+`</is></c><c t="inlineStr"><is>`+struck+plain+`</is></c></row>`,
		map[string]string{
			"xl/strings.xml": `<sst><si>` + plain + `</si><si>` + plain + struck + `</si></sst>`,
			"xl/styles.xml": `<styleSheet><fonts><font><strike val="false"/></font><font><strike/></font></fonts>` +
				`<cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs></styleSheet>`,
		}), table.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"1", "2", "a", "ab", "a", "ba"}, rows[0].Cells)
	assert.Equal(t, []table.Kind{table.Text, table.Struck, table.Text, table.Struck, table.Text, table.Struck},
		rows[0].Kinds)
}

func TestAPlaceholderForAFormulasResultIsNoValue(t *testing.T) {
	book := `<workbook><sheet name="S" r:id="1"/><calcPr fullCalcOnLoad="1"/></workbook>`
	content := written(`<row><c><v>0</v></c><c><f>A1</f><v>0</v></c></row>`,
		map[string]string{"xl/workbook.xml": book})
	rows, notes, err := readAll(content, table.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"0"}, rows[0].Cells)
	assert.Contains(t, notes[0], "no saved value")
}

func TestOtherSheetsAreNamed(t *testing.T) {
	content := saved(t, func(book *excelize.File) {
		for sheet, cell := range map[string]string{"Sheet1": "code", "More": "B2", "Old": "code", "Empty": ""} {
			_, _ = book.NewSheet(sheet)
			_ = book.SetCellValue(sheet, "A1", cell)
		}
		_ = book.SetSheetVisible("Old", false)
	})
	_, notes, err := readAll(content, table.Options{Heading: "code"})
	require.NoError(t, err)
	assert.Regexp(t, `only the sheet "Sheet1" was read; these also have data: \[("More" "Old"|"Old" "More")]`,
		notes[0])
	_, _, err = readAll(content, table.Options{})
	assert.ErrorContains(t, err, "sheet is needed")
}

func TestAnotherFormatIsRefusedByName(t *testing.T) {
	for content, name := range map[string]string{
		`{\rtf1\ansi AB12\par}`:                                    "RTF",
		"\ufeff\r\n<html xmlns:x=\"a\">\n<td>AB12</td>":            "HTML",
		"<TABLE border=1><tr><td>AB12":                             "HTML",
		"<!DOCTYPE html>":                                          "HTML",
		"<?xml version=\"1.0\"?>\n<Workbook>":                      "XML",
		"MIME-Version: 1.0\nAB12":                                  "MHTML",
		"%PDF-1.7\n\xe2\xe3":                                       "PDF",
		"\x1f\x8b\x08":                                             "gzip",
		"[\n  \"AB12\"\n]":                                         "JSON",
		string(zipped(map[string]string{"word/document.xml": ""})): "Word",
		string(zipped(map[string]string{"mimetype": ""})):          ".ods",
		string(zipped(map[string]string{"codes.csv": "AB12"})):     "a zip file but not",
	} {
		_, _, err := readAll([]byte(content), table.Options{})
		require.ErrorContains(t, err, name)
	}
}

func TestWhatWouldTakeTooMuchMemoryIsRefused(t *testing.T) {
	long := map[string]string{"xl/strings.xml": "<sst><si><t>" + strings.Repeat("x", 1<<20) + "</t></si></sst>"}
	many := map[string]string{}
	for n := range 60_000 {
		many[fmt.Sprintf("%040d", n)] = ""
	}
	for cause, content := range map[string][]byte{
		"is empty":          bytes.Repeat([]byte(strings.Repeat(",", 1<<20)+"\n"), 3),
		"16384 cells or":    []byte("code,note\n" + "A" + strings.Repeat(",", 20_000)),
		"or 2097152 bytes":  []byte("code,note\n" + strings.Repeat(`"`+strings.Repeat("x", 1<<20)+"\n\",", 3)),
		"more than 16384":   written(`<row><c r="ZZZZ1"><v>1</v></c></row>`, nil),
		"line 1: is longer": written("<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, 3)+"</row>", long),
		"not a readable":    written(`<row r="`+strings.Repeat("1", maxTokenBytes+1<<16)+`"/>`, nil),
		"zip file but not":  written("<row><c><v>1</v></c></row>", many),
	} {
		_, _, err := readAll(content, table.Options{Heading: "code"})
		require.ErrorContains(t, err, cause)
	}
}

// Any XML gives rows in line order, or an error that blames the input.
func FuzzAnyWorkbook(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" s="0"><v>7</v></c><c t="s"><v>0</v></c></row>`, `<sst><si><t>a</t></si></sst>`,
		`"A"000`)
	f.Add(`<row><c t="inlineStr"><is><t>a</t></is></c><c><v>0.5</v></c></row>`, ``, `[h]:mm;@`)
	f.Fuzz(func(t *testing.T, rows, shared, format string) {
		styles := `<styleSheet><numFmts><numFmt numFmtId="200" formatCode='` + format + `'/></numFmts>` +
			`<cellXfs><xf numFmtId="200"/></cellXfs></styleSheet>`
		read, _, err := readAll(written(rows, map[string]string{"xl/strings.xml": shared, "xl/styles.xml": styles}),
			table.Options{})
		if err != nil {
			require.NotErrorIs(t, fault.From(err), fault.Internal)
		}
		line := 0
		for _, row := range read {
			require.Greater(t, row.Line, line)
			require.False(t, table.Blank(row.Cells))
			line = row.Line
		}
	})
}
