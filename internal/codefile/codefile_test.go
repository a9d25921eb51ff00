package codefile_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"

	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/codefile"
	"github.com/firstcome-go/firstcome/internal/table"
)

const (
	batch = "AB12CD34\nEF56GH78\nJK90LM12\n"
	three = "AB12CD34 EF56GH78 JK90LM12"
)

var (
	detect   = codefile.Settings{}
	headed   = codefile.Settings{Header: new(true)}
	headless = codefile.Settings{Header: new(false)}
	verbatim = codefile.Settings{Verbatim: true}
)

// read returns the codes, with "!" and its line for each rejected row; or else the error.
func read(text string, settings codefile.Settings) string {
	file, err := importfile.Rows(strings.NewReader(text))(table.Options{Heading: settings.ExpectedHeading()})
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	codes, err := codefile.Read(file, settings)
	if err != nil {
		return err.Error()
	}
	var found []string
	for entry, err := range codes.Entries() {
		switch {
		case err != nil:
			return err.Error()
		case entry.Rejection != "":
			found = append(found, fmt.Sprint("!", entry.Line))
		default:
			found = append(found, entry.Code)
		}
	}
	return strings.Join(found, " ")
}

var headings = []string{
	"Key", "KEY", "DiscountCode", "GUTSCHEIN", "REDEEMED", "Code1", "Column1", "promo_key", "Gift card", "Código",
	"난수", "쿠폰번호", norm.NFD.String("난수"), "クーポンコード", "兑换码", "Промокод", "رمز", "รหัส", "कोड",
}

func TestAHeadingInAnyLanguageIsNeverACode(t *testing.T) {
	for _, heading := range headings {
		for _, titles := range []string{"", "Spring 2030 partner list\n\n", "봄 행사\nMade for ACME\n"} {
			file := titles + heading + "\n" + batch
			assert.Contains(t, read(file, detect), "header is needed", file)
			assert.Regexp(t, `^(!\d )?`+three+`$`, read(file, headed), file)
			assert.Equal(t, three, read(file, codefile.Settings{Column: norm.NFC.String(heading)}), file)
		}
		assert.Equal(t, three, read(heading+"\n"+batch, headed))
		assert.Equal(t, heading+" "+three, read(heading+"\n"+batch, headless))
		assert.Equal(t, three+" !5 !6", read(heading+"\n"+batch+"합계\nTotal", headed))
	}
	assert.Equal(t, three, read("봄 행사 쿠폰\n쿠폰번호\n"+batch, headed))
	assert.Equal(t, three, read(norm.NFD.String("쿠폰번호\n")+batch, codefile.Settings{Column: "쿠폰번호"}))
	assert.Contains(t, read("SERIE\n1\n22\n333", detect), "header is needed")
	assert.Contains(t, read("KEY\nQWERTYUI\nASDFGHJK", detect), "header is needed")
}

var totals = []string{
	"합계", "총 2건", "8건", "Total 1", "Total", "TOTAL", "SUBTOTAL", "END", "3", "NULL", "N/A", "2030-03-12", "12.03.2030",
	"2030/3/12 10:00", "2030년 3월 12일", "(3 rows)", "合計", "Итого", "Σ=3", "n=3",
}

func TestATotalOrANoteIsRejectedByItsLine(t *testing.T) {
	long := strings.Repeat(batch, 100)
	for _, total := range totals {
		assert.Equal(t, three+" !4", read(batch+total, detect), total)
		assert.Equal(t, three+" !6", read("code\n"+batch+"\n"+total+"\n,,\n", detect), total)
		assert.True(t, strings.HasSuffix(read(long+total, detect), "JK90LM12 !301"), total)
		assert.Equal(t, three+" "+total, read(batch+total, verbatim), total)
	}
	assert.Equal(t, three+" !4 !5 !6 !7 !8", read(batch+"합계\n총 2건\nTotal 1\nNULL\n2030-03-12", detect))
	assert.Equal(t, three+" !4 !5 "+three, read(batch+"NULL\n2030-03-12\n"+batch, detect))
	assert.Equal(t, "WELCOME SAVE10 !4", read("no,code\n1,WELCOME\n2,SAVE10\nTotal,2", detect))
	assert.Equal(t, "AAA1 BBB2 !4", read("no,code\n1,AAA1\n2,BBB2\n합계,8건", detect))
}

func TestAPlainListOfDissimilarCodesImports(t *testing.T) {
	for _, list := range []string{
		"WELCOME SAVE10 FREESHIP", "WELCOME SAVE10 SAVE20", "SAVE10 SAVE20 FREESHIP", "WELCOME SAVE10", "WELCOME",
		"FREESHIP VIP-7 BLACKFRIDAY2030 SAVE10 HELLO", "welcome save10 freeship", "Welcome Save10 FreeShip",
		"A7 A8 A9 A10", "A1 B2 C3 D4 E5", "99 100 101 102 103 104", "봄세일 여름세일 가을세일", "SPRING SUMMER AUTUMN FALL",
		"PROMO-1 PROMO-2 PROMO-3 PROMO-4 PROMO-5 PROMO-10", "00123 123 12E45 Z", three + " A1 B2 C3", "X1 Y2 " + three,
		"aB3x Ab3X C1", "ALICE10 BOB10 CAROL10 JOSÉ10", "1-AAA 2-BBB 3-CCC", "1234-5678-9012 2345-6789-0123",
	} {
		file := strings.ReplaceAll(list, " ", "\n")
		assert.Equal(t, list, read(file, detect))
		assert.Equal(t, list, read("code\n"+file, detect))
		assert.Equal(t, list, read("Coupon\n"+file, headed))
	}
}

func TestRandomCodesAreSeldomDoubted(t *testing.T) {
	dice := rand.New(rand.NewPCG(16, 0))
	doubted := 0
	for range 300 {
		alphabet := []string{"0123456789", "ABCDEFGHJKMNPQ23456789", "abcdef0123456789",
			"abcdXYZW12345678"}[dice.IntN(4)]
		length := 6 + dice.IntN(10)
		codes := make([]string, 20+dice.IntN(80))
		for n := range codes {
			for range length {
				codes[n] += string(alphabet[dice.IntN(len(alphabet))])
			}
		}
		if read(strings.Join(codes, "\n"), detect) != strings.Join(codes, " ") {
			doubted++
		}
	}
	assert.LessOrEqual(t, doubted, 9, "of 300 files")
}

// randomCodes has capitals and digits, so that a few have no digit.
func randomCodes(dice *rand.Rand, count, length int) (text string) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	for range count {
		for range length {
			text += string(alphabet[dice.IntN(len(alphabet))])
		}
		text += "\n"
	}
	return text
}

func TestALongFileShowsWhatIsRareWhereverItIs(t *testing.T) {
	dice := rand.New(rand.NewPCG(16, 1))
	rejected := func(file string, settings codefile.Settings) []string {
		return regexp.MustCompile(`!\d+`).FindAllString(read(file, settings), -1)
	}
	for _, length := range []int{8, 12} {
		one, two := randomCodes(dice, 30, 8), randomCodes(dice, 30, length)
		for _, odd := range []string{"Subtotal 30", "소계", "Batch 2", "TOTAL", "TRUE", "(required)", "60", "Key"} {
			file := odd + "\n" + one + odd + "\n" + two + odd
			assert.Equal(t, []string{"!2", "!33", "!64"}, rejected("code\n"+file, detect), odd)
			assert.Equal(t, []string{"!32", "!63"}, rejected(file, headed), odd)
		}
		assert.Contains(t, read("BARCODE\n"+one+two, detect), "header is needed")
		assert.Empty(t, rejected("BARCODE\n"+one+two, headless))
	}
	for _, word := range []string{"DISCOUNT", "SUBTOTAL", "Password"} {
		assert.Contains(t, read(word+"\nQWRTYPSD\n"+randomCodes(dice, 50, 8), detect), "header is needed")
	}
	assert.Equal(t, "!2 "+three+" !6", read("code\n쿠폰번호\n"+batch+"COUNT=03", detect))
	assert.Equal(t, "WELCOME SAVE10 FREESHIP !5",
		read("Code,Amount\nWELCOME,5\nSAVE10,10\nFREESHIP,3\nTOTAL,18", detect))
	assert.Contains(t, read("Name,Discount\nAnn,Welcome\nBob,Save10", codefile.Settings{Column: "B"}),
		"header is needed")
	assert.Equal(t, three+" freeship", read("code\n"+batch+"freeship", verbatim))
}

func TestAColumnsNumberIsNotLookedForInTheRows(t *testing.T) {
	const rows, pins = "1,AAA1\n2,BBB2\n3,CCC3\n", "AAA1 BBB2 CCC3"
	for _, name := range []string{"2", "B", "b"} {
		with, without := codefile.Settings{Column: name, Header: new(true)}, codefile.Settings{Column: name}
		for _, header := range []string{"No,PIN\n", "Spring list\nNo,PIN\n", ",PIN\n", "No,WELCOME\n", "No,\n"} {
			assert.Equal(t, pins, read(header+rows, with), header)
		}
		assert.Contains(t, read("No,PIN\n"+rows, without), "header is needed")
		assert.Equal(t, pins, read(rows, without))
		assert.Equal(t, pins, read("2,AAA1\nB,BBB2\nb,CCC3", without))
	}
	assert.Contains(t, read("No,PIN\n"+rows, codefile.Settings{Column: "3"}), "was not found")
	assert.Equal(t, pins, read("No,2030\n"+rows, codefile.Settings{Column: "2030"}))
	assert.Contains(t, read("2,1\n"+rows, codefile.Settings{Column: "2", Header: new(true)}), "give a letter")
	byNumber := codefile.Settings{Column: "1", Header: new(true)}
	assert.Equal(t, "WELCOME SAVE10", read("Spring list\nKEY,note\nWELCOME,a\nSAVE10,b", byNumber))
	assert.Equal(t, pins, read("PIN\nAAA1,a\nBBB2,b\nCCC3,c", codefile.Settings{Column: "PIN", Verbatim: true}))
}

func TestNothingAboveAHeaderIsDroppedUnreported(t *testing.T) {
	assert.Equal(t, "!1 CCC3", read("AAA1\ncode\nCCC3", detect))
	assert.Equal(t, "AAA1 code CCC3", read("AAA1\ncode\nCCC3", verbatim))
	assert.Equal(t, "AAA1 code CCC3", read("AAA1\ncode\nCCC3", headless))
	assert.Contains(t, read(strings.Repeat(batch, 20)+"code\n"+batch, detect), "!61")
	assert.Equal(t, "!2 SAVE1 SAVE2", read("Coupon\nWELCOME\nSAVE1\nSAVE2", headed))
}

func TestAListsMarkersAndInvisibleCharactersAreNotPartOfACode(t *testing.T) {
	for _, marked := range []string{
		"1. AB12", "12) AB12", "(1) AB12", "• AB12", "•AB12", "- AB12", "* AB12", "① AB12", "\uf0b7 AB12",
		"1.\u00a0AB12",
		"\u200eAB12", "AB12\u200f", "\u202aAB12\u202c", "AB\u200b12", "AB\u00ad12", "\u2060AB12", "\u3000AB12",
		"a) AB12", "→ AB12", "✅ AB12", "- [ ] AB12", "'AB12", "'AB12'", "`AB12`", "**AB12**", "“AB12”",
	} {
		assert.Equal(t, "AB12 CD34", read(marked+"\nCD34", detect), "%q", marked)
	}
	for _, form := range []string{"%d.", "%d)", "%d ", "%d - ", "#%d ", "[%d] ", "%d、", "No.%d ", "-"} {
		var file string
		for n, code := range strings.Fields(three) {
			file += strings.Replace(form, "%d", fmt.Sprint(n+1), 1) + code + "\n"
		}
		assert.Equal(t, three, read(file, detect), form)
	}
	assert.Equal(t, "!1 !2 !3", read("AB12CD34 (used)\nEF56GH78 - $10\n"+three, detect))
	assert.Equal(t, "abcd efgh ijkl", read("code\nabcd efgh ijkl", detect))
	assert.Equal(t, "1. AB12", read("1. AB12", verbatim))
}

func FuzzNoRowIsLostUnreported(f *testing.F) {
	for _, seed := range []string{"Key\n" + batch + "합계", "a\nb,c\n1,2", "AAA1\ncode\nCCC3", "• \n-\n1. x"} {
		f.Add(seed, uint8(len(seed)))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		settings := []codefile.Settings{detect, headed, headless, verbatim}[choice%4]
		settings.Column = []string{"", "1", "B", "x"}[choice/4%4]
		file, err := importfile.Rows(strings.NewReader(text))(table.Options{Heading: settings.ExpectedHeading()})
		if err != nil {
			return
		}
		defer file.Close()
		codes, err := codefile.Read(file, settings)
		if err != nil {
			return
		}
		accounted := len(codes.Titles) + min(codes.Header.Line, 1)
		for _, err := range codes.Entries() {
			require.NoError(t, err)
			accounted++
		}
		require.Equal(t, codes.Rows, accounted)
	})
}
