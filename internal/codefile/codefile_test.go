package codefile_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/codefile"
	"github.com/firstcome-go/firstcome/internal/table"
)

const (
	batch = "AB12CD34\nEF56GH78\nJK90LM12\n"
	three = "AB12CD34|EF56GH78|JK90LM12"
)

var (
	none     = codefile.Settings{}
	headed   = codefile.Settings{Header: new(true)}
	headless = codefile.Settings{Header: new(false)}
	verbatim = codefile.Settings{Verbatim: true}
	skipOdd  = codefile.Settings{SkipOdd: true}
)

func column(name string) codefile.Settings { return codefile.Settings{Column: name} }

func entriesOf(text string, settings codefile.Settings) (entries []codefile.Entry, _ *codefile.Codes, _ error) {
	options := table.Options{Heading: settings.ExpectedHeading(), Delimiter: settings.Delimiter}
	file, err := importfile.Rows(strings.NewReader(text))(options)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	codes, err := codefile.Read(file, settings)
	if err != nil {
		return nil, nil, err
	}
	for entry, err := range codes.Entries() {
		if err != nil {
			return nil, nil, err
		}
		entries = append(entries, entry)
	}
	return entries, codes, nil
}

// read returns the codes, with "!" and its line for a rejected row and "~" for a skipped one; or else the error.
func read(text string, settings codefile.Settings) string {
	entries, _, err := entriesOf(text, settings)
	if err != nil {
		return err.Error()
	}
	var found []string
	for _, entry := range entries {
		switch {
		case entry.Skipped != "":
			found = append(found, fmt.Sprint("~", entry.Line))
		case entry.Rejection != "":
			found = append(found, fmt.Sprint("!", entry.Line))
		default:
			found = append(found, entry.Code)
		}
	}
	return strings.Join(found, "|")
}

func lines(codes string) string { return strings.ReplaceAll(codes, "|", "\n") + "\n" }

// askAbout is the start of the question about an odd row.
func askAbout(line int, text string) string {
	return fmt.Sprintf("verbatim or skip_odd is needed: line %d, %q, may be a code, or may ", line, text)
}

func TestAnotherColumnStopsTheImportUntilOneIsChosen(t *testing.T) {
	for file, want := range map[string]string{
		"Code,Status\nQX71KD20,Redeemed":                  `column "Status" has "Redeemed"`,
		"code,pin,amount\nQX71KD20,4821,25":               `column "pin" has "4821", column "amount" has "25"`,
		"Code,Product,Voucher code\nSKU1,Mug,QX71KD20":    `column "Voucher code" has "QX71KD20"`,
		"code;使用済\nQX71KD20;1":                            `column "使用済" has "1"`,
		"code,used\nQX71KD20,0\nZP82LE31,1":               `column "used" has "0"`,
		"code,used\nQX71KD20,1\nZP82LE31,":                `column "used" has "1"`,
		"used,code\n0,QX71KD20\n1,ZP82LE31":               `column "used" has "0"`,
		"used,code\n1,QX71KD20":                           `column "used" has "1"`,
		"code,uses\nQX71KD20,1\nZP82LE31,2":               `column "uses" has "1"`,
		"code,pin\nA1,0001\nB2,0002\nC3,0003":             `column "pin" has "0001"`,
		"card,code\n6001,QX71KD20\n6002,ZP82LE31":         `column "card" has "6001"`,
		"no,code\n1,QX71KD20\n2,ZP82LE31\n9,MN93RT42":     `from line 4: column "no" has "9"`,
		"QX71KD20\t4821\nZP82LE31\t9911":                  `column 1 has "QX71KD20", column 2 has "4821"`,
		"code,\n" + strings.Repeat(batch, 40) + "Z9,gone": `from line 122: column "code" has "Z9", column 2 has "gone"`,
	} {
		for _, settings := range []codefile.Settings{none, verbatim, skipOdd} {
			assert.Regexp(t, "^invalid: column is needed", read(file, settings))
			assert.Contains(t, read(file, settings), want)
		}
	}
	assert.Equal(t, "QX71KD20", read("code,pin,amount\nQX71KD20,4821,25", column("code")))
	for _, name := range []string{"voucher_code", "3", "c"} {
		assert.Equal(t, "QX71KD20", read("Code,Product,Voucher code\nSKU1,Mug,QX71KD20", column(name)))
	}
	assert.Equal(t, "A1;B2|C3;D4", read("code\nA1;B2\nC3;D4", codefile.Settings{Delimiter: "none"}))
}

func TestRowNumbersAndEmptyColumnsNeedNoSetting(t *testing.T) {
	for _, c := range []struct{ header, row string }{
		{"no,code\n", "%d,%s\n"}, {"code,no\n", "%[2]s,%[1]d\n"}, {"", "%d.\t%s\n"}, {"", "%03d;%s;;\n"},
		{"#,code,note\n", "%d.0,%s,\n"},
	} {
		file := c.header
		for n, code := range strings.Fields(batch) {
			file += fmt.Sprintf(c.row, n+1, code)
		}
		assert.Equal(t, three, read(file, none), file)
	}
	assert.Equal(t, "A1|B2", read(",code\n0,A1\n1,B2", none))
	assert.Equal(t, "A1|B2", read("No,PIN\n1,A1\n2,B2", headed))
}

func TestACleanListIsImportedWhole(t *testing.T) {
	for _, list := range []string{
		"1001 4829 7731|1002 9911 2045", "1001 4829 7731 112|1002 9911 2045 907", "abcd efgh ijkl",
		"-QX71KD20|-ZP82LE31|-MN93RT42", "#1AB|#2CD|#3EF", "+Q1|+Z2", "1-AAA|2-BBB|3-CCC", "100.AB.7|101.CD.8",
		"WELCOME|SAVE10|FREESHIP", "SAVE10|SAVE20|FREESHIP", "WELCOME", "welcome|save10|freeship", "$5OFF|$10OFF",
		"FREESHIP|VIP-7|BLACKFRIDAY2030|SAVE10|HELLO", "Welcome|Save10|FreeShip", "SPRING|SUMMER|FALL",
		"A7|A8|A9|A10", "PROMO-1|PROMO-2|PROMO-3|PROMO-4|PROMO-10", "봄세일|여름세일|가을맞이세일", "00123|123|12E45|Z9",
		three + "|A1|B2|C3", three + "|ab12cd35", "ALICE10|BOB10|CAROL10|JOSÉ10", "A/B+C?|a_b=c|x%y&z!",
	} {
		assert.Equal(t, list, read(lines(list), none))
		assert.Equal(t, list, read("code\n"+lines(list), none))
		assert.Equal(t, list, read("Coupon\n"+lines(list), headed))
		assert.Equal(t, list, read("code\n"+lines(list), skipOdd))
	}
}

func TestOnlyWhatIsAroundACodeIsRemoved(t *testing.T) {
	for _, padded := range []string{
		"\u200eAB12", "AB12\u200f", "\u202aAB12\u202c", "\u2060AB12", "\u3000AB12 ", `" AB12"`, `=" AB12"`,
	} {
		assert.Equal(t, "AB12|CD34", read(padded+"\nCD34", none), "%q", padded)
	}
}

func TestAMarkerAPriceOrAMaskStopsTheImportWhetherOneRowHasItOrAll(t *testing.T) {
	for reading, forms := range map[string][]string{
		"be partly masked": {
			"************4821", "AB12••••", "…4821", "XXXX4821", "xxxx-xxxx-4821", "XXX-XXX-48",
		},
		"end with a price":           {"QX71KD20 $25", "QX71KD20:$25", "QX71KD20 25 €", "QX71KD20/₩5000", "$25"},
		"start with a list's marker": {"1. AB12", "12)AB12", "1:AB12", "• AB12", "•AB12", "- AB12", "① AB12"},
		"have other text in it": {
			"1 AB12CD34", "QX71KD20 25 EUR", "QX71KD20 5000원", "QX71KD20 4821", "AB12CD34 EF56GH78", "✅ AB12",
			"AB12 (used)", "1001\u00a04829",
		},
		"have a stray sign": {
			"'00123", "`AB12`", "**AB12**", "“AB12”", "[1]AB12", "1、AB12", "AB\u200b12", "AB\u00ad12", "CD–34",
			"~~AB12~~", "A\u0336B\u03361\u0336", "AB\ufffd12",
		},
	} {
		for _, odd := range forms {
			assert.Contains(t, read(odd+"\n"+odd, none), askAbout(1, odd)+reading)
			file := "code\n" + batch + odd + "\n" + batch
			assert.Contains(t, read(file, none), askAbout(5, odd)+reading)
			assert.Equal(t, three+"|"+odd+"|"+three, read(file, verbatim))
			assert.Equal(t, three+"|~5|"+three, read(file, skipOdd))
		}
	}
}

func TestASpaceAsTheDelimiterTakesAPartOfEachLine(t *testing.T) {
	assert.Contains(t, read("1. AB12\n2. CD34", none), "delimiter=space")
	assert.Equal(t, "AB12|CD34", read("1. AB12\n2. CD34", codefile.Settings{Delimiter: "space"}))
	assert.Equal(t, "AB12|CD34", read("code\nAB12 $25\nCD34 $5", codefile.Settings{Delimiter: "space", Column: "1"}))
	assert.Equal(t, "AB12|CD34", read("code\n• AB12\n• CD34", codefile.Settings{Delimiter: "space", Column: "2"}))
}

func TestACodeIsNotCutAtADelimiterOnAGuess(t *testing.T) {
	assert.Contains(t, read(batch+"ZP82,E31", none), askAbout(4, "ZP82,E31")+"be several cells")
	assert.Contains(t, read(`"QX71KD20,4821"`, none), askAbout(1, "QX71KD20,4821")+"be several cells")
	assert.Equal(t, three+"|ZP82,E31", read(batch+"ZP82,E31", codefile.Settings{Delimiter: "none"}))
	bySpaces := codefile.Settings{Delimiter: "space", Column: "2"}
	assert.Contains(t, read("Portal 2 AAA1\nDoom BBB2\nQuake CCC3", bySpaces), askAbout(1, "2")+"be cut short")
	assert.Contains(t, read("code\nA1,X\nB2,Y", column("code")), askAbout(2, "A1")+"be cut short")
	assert.Contains(t, read("name,code\nAnn,A1\nLee, Bo,B2", column("code")), askAbout(3, "Bo")+"be cut short")
}

var headings = []string{
	"Key", "KEY", "DiscountCode", "GUTSCHEIN", "REDEEMED", "Code1", "Column1", "promo_key", "Gift card", "Código",
	"난수", "쿠폰번호", norm.NFD.String("난수"), "クーポンコード", "兑换码", "Промокод", "رمز", "รหัส", "कोड", "Column01",
}

func TestAHeadingInAnyLanguageIsNeverACode(t *testing.T) {
	for _, heading := range headings {
		file := heading + "\n" + batch
		assert.Contains(t, read(file, none), fmt.Sprintf("header is needed: line 1, %q, may be a heading or", heading))
		assert.Equal(t, three, read(file, headed))
		assert.Equal(t, "~1|"+three+"|~5|~6", read(file+"합계\nTotal", skipOdd))

		titled := "Spring 2030 partner list\n\n봄 행사\n" + file
		assert.Contains(t, read(titled, none), "3 rows are odd")
		assert.Equal(t, "~1|~3|~4|"+three, read(titled, skipOdd))
		assert.Equal(t, "~1|~3|"+three, read(titled, column(norm.NFC.String(heading))))
	}
	for _, file := range []string{
		"SERIE\n1\n22\n333", "KEY\nQWERTYUI\nASDFGHJK", "COUPON\nWELCOME\nSAVE10", "KEY\nA1",
		"Gutschein\nsave10\nwelcome\nfreeship",
	} {
		assert.Contains(t, read(file, none), "header is needed")
		assert.Equal(t, strings.ReplaceAll(file, "\n", "|"), read(file, headless))
	}
}

func TestATotalOrANoteStopsTheImport(t *testing.T) {
	long := strings.Repeat(batch, 100)
	for _, total := range []string{
		"합계", "총 2건", "8건", "Total 1", "Total", "TOTAL", "SUBTOTAL", "END", "3", "(3 rows)", "合計", "Итого",
		"Σ=3", "n=3",
	} {
		assert.Contains(t, read(batch+total, none), askAbout(4, total))
		assert.Contains(t, read("code\n"+long+"\n"+total+"\n,,\n", none), askAbout(303, total))
		assert.Equal(t, three+"|~4", read(batch+total, skipOdd))
		assert.Equal(t, three+"|"+total, read(batch+total, verbatim))
	}
	assert.Contains(t, read(batch+"GESAMTES", none), askAbout(4, "GESAMTES"))
	assert.Contains(t, read("code\n48291\n99112\n20451\nSUMME", none), askAbout(5, "SUMME"))
	assert.Contains(t, read("code\nWELCOME\nSAVE10\nFREESHIP\nTOTAL", none), askAbout(5, "TOTAL"))
	assert.Contains(t, read(batch+"합계\n총 2건\nTotal 1", none),
		"In all, 3 rows are odd")
}

func TestWhatASpreadsheetHasDamagedIsRejectedByItsLine(t *testing.T) {
	for _, damaged := range []string{
		"6.93217E+12", "77.0", `"1,234,567"`, "12-Mar", "2030-03-12", "12.03.2030", "2030/3/12 10:00", "2030년 3월 12일",
		"#NAME?", "#WERT!", "#NV", "#ИМЯ?", "#####", "NULL", "N/A", "TRUE", "-----", "code", strings.Repeat("A", 129),
	} {
		assert.Equal(t, three+"|!5|"+three, read("code\n"+batch+damaged+"\n"+batch, none), damaged)
	}
}

// randomCodes returns lines.
func randomCodes(dice *rand.Rand, alphabet string, count, length int) string {
	var text []byte
	for range count {
		for range length {
			text = append(text, alphabet[dice.IntN(len(alphabet))])
		}
		text = append(text, '\n')
	}
	return string(text)
}

const capitalsAndDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func TestRandomCodesNeedNoSetting(t *testing.T) {
	dice := rand.New(rand.NewPCG(16, 0))
	for _, alphabet := range []string{
		"0123456789", capitalsAndDigits, "ABCDEFGHJKMNPQRTVWXY", "abcdef0123456789",
		capitalsAndDigits + "abcdefghijklmnopqrstuvwxyz-_",
	} {
		for length := 6; length <= 20; length++ {
			file := randomCodes(dice, alphabet, 2000, length)
			require.Equal(t, file, lines(read(file, none)), "%d of %s", length, alphabet)
			for count := 1; count <= 20; count++ {
				file := randomCodes(dice, alphabet, count, length)
				require.Equal(t, file, lines(read("code\n"+file, none)))
			}
		}
	}
}

func TestAnOddRowIsFoundBetweenBatches(t *testing.T) {
	dice := rand.New(rand.NewPCG(16, 1))
	for _, length := range []int{8, 12} {
		one, two := randomCodes(dice, capitalsAndDigits, 300, 8), randomCodes(dice, capitalsAndDigits, 300, length)
		for _, odd := range []string{"Subtotal 30", "소계", "Batch 2", "SUMME", "(required)", "60", "Key"} {
			file := "code\n" + one + odd + "\n" + two + odd
			assert.Contains(t, read(file, none), askAbout(302, odd))
			assert.Equal(t, one+"~302\n"+two+"~603\n", lines(read(file, skipOdd)))
		}
		for _, heading := range []string{"BARCODE", "DISCOUNT", "Password"} {
			assert.Contains(t, read(heading+"\n"+one+two, none), "header is needed")
		}
	}
	withSmallBatch := randomCodes(dice, capitalsAndDigits, 1000, 8) + randomCodes(dice, capitalsAndDigits, 20, 12)
	assert.Equal(t, withSmallBatch, lines(read(withSmallBatch, none)))
	assert.Contains(t, read("code\n48291\n99112\n4567\n20451", none), askAbout(4, "4567"), "a lost leading zero")
	const rounded = "6009876543210000\n6009876543220010\n6009876543230090\n"
	assert.Contains(t, read(rounded, none), askAbout(1, "6009876543210000")+"have lost its last digits")
	assert.Equal(t, rounded+"6009876543240007\n", lines(read(rounded+"6009876543240007", none)))
}

func TestAColumnIsChosenByItsPosition(t *testing.T) {
	const rows, pins = "1,AAA1\n2,BBB2\n3,CCC3\n", "AAA1|BBB2|CCC3"
	for _, name := range []string{"2", "B", "b"} {
		with := codefile.Settings{Column: name, Header: new(true)}
		for _, header := range []string{"No,PIN\n", ",PIN\n", "No,WELCOME\n", "No,\n"} {
			assert.Equal(t, pins, read(header+rows, with), header)
		}
		assert.Equal(t, "~1|"+pins, read("Spring list\nNo,PIN\n"+rows, with))
		assert.Contains(t, read("Name,Offer\nAnn,Welcome\nBob,Save10", column(name)), "header is needed")
		assert.Equal(t, pins, read(rows, column(name)))
		assert.Equal(t, pins, read("2,AAA1\nB,BBB2\nb,CCC3", column(name)))
	}
	assert.Contains(t, read("No,PIN\n"+rows, column("3")), "was not found")
	assert.Equal(t, pins, read("No,2030\n"+rows, column("2030")))
	assert.Contains(t, read("2,1\n"+rows, codefile.Settings{Column: "2", Header: new(true)}), "give a number in place")
}

func TestAHeadingThatStandsTwiceGivesTheRemedy(t *testing.T) {
	const file = "Code,note,code\nSKU1,a,QX71KD20"
	assert.Contains(t, read(file, none), `line 1 has the heading "code" twice; give column=1 or column=3`)
	assert.Equal(t, "QX71KD20", read(file, column("3")))
}

func TestOnlyATitleIsSkippedAboveTheHeader(t *testing.T) {
	for _, title := range []string{"Spring list", "Vouchers", "봄행사", "2030-03-12", "# made by a script"} {
		assert.Equal(t, "~1|"+three, read(title+"\ncode\n"+batch, none))
		assert.Equal(t, "~1|"+three, read(title+"\ncode\n"+batch, verbatim))
	}
	assert.Contains(t, read("FREESHIP\nCODE\nHELLO", none), askAbout(1, "FREESHIP")+"be a title")
	const file = "AAA1\ncode\nCCC3"
	assert.Contains(t, read(file, none), askAbout(1, "AAA1")+"be a title")
	assert.Equal(t, "AAA1|CCC3", read(file, verbatim))
	assert.Equal(t, "~1|CCC3", read(file, skipOdd))
	assert.Equal(t, "AAA1|code|CCC3", read(file, codefile.Settings{Verbatim: true, Header: new(false)}))
}

func TestACodeThatAWorkbookStrikesOrHidesStopsTheImport(t *testing.T) {
	for reading, mark := range map[string]func(*excelize.File) error{
		"struck through": func(book *excelize.File) error {
			style, _ := book.NewStyle(&excelize.Style{Font: &excelize.Font{Strike: true}})
			return book.SetCellStyle("Sheet1", "A1", "A1", style)
		},
		"is struck through": func(book *excelize.File) error {
			runs := []excelize.RichTextRun{{Text: "AB12CD34", Font: &excelize.Font{Strike: true}}}
			return book.SetCellRichText("Sheet1", "A1", runs)
		},
		"hidden or filtered out": func(book *excelize.File) error { return book.SetRowVisible("Sheet1", 1, false) },
	} {
		book := excelize.NewFile()
		require.NoError(t, book.SetSheetCol("Sheet1", "A1", new(strings.Fields(batch))))
		require.NoError(t, mark(book))
		file, err := book.WriteToBuffer()
		require.NoError(t, err)
		assert.Regexp(t, askAbout(1, "AB12CD34")+".*"+reading, read(file.String(), none))
		assert.Equal(t, "~1|EF56GH78|JK90LM12", read(file.String(), skipOdd))
		assert.Equal(t, three, read(file.String(), verbatim))
	}
}

func TestALongNumberThatAWorkbookHasAsTextIsWhole(t *testing.T) {
	codes := []string{"6009876543210000", "6009876543220010", "6009876543230090"}
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetCol("Sheet1", "A1", &codes))
	file, err := book.WriteToBuffer()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(codes, "|"), read(file.String(), none))
}

func TestJSONLinesHaveOnlyCodes(t *testing.T) {
	const line = `{"code":"AB12"}` + "\n"
	assert.Equal(t, "AB12|-CD3", read(line+`{ "code": " -CD3" }`, none))
	assert.Contains(t, read(line+`{"code":"CD34","state":"redeemed"}`, none), `line 2: is {"code":"CD34","state"`)
	assert.Contains(t, read("# spring\n"+line, none), "line 1: is # spring, but must be like")
	assert.Contains(t, read(`{"code":"****4821"}`, none), "masked")
}

// Whatever is read, each row is accounted for, and with no setting none below the header is skipped.
func FuzzNoRowIsLostUnreported(f *testing.F) {
	for _, seed := range []string{"Key\n" + batch + "합계", "a\nb,c\n1,2", "AAA1\ncode\nCCC3", "• \n-\n1. x"} {
		for choice := range uint8(20) {
			f.Add(seed, choice)
		}
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		settings := []codefile.Settings{none, headed, headless, verbatim, skipOdd}[choice%5]
		settings.Column = []string{"", "1", "B", "x"}[choice/5%4]
		entries, codes, err := entriesOf(text, settings)
		if err != nil {
			return
		}
		require.Equal(t, codes.Rows, len(entries)+min(codes.Header.Line, 1))
		for _, entry := range entries {
			require.True(t, entry.Skipped == "" || settings.SkipOdd || entry.Line < codes.Header.Line)
		}
	})
}
