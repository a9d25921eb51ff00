package coupon_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

var pool = coupon.CampaignSpec{Codes: coupon.Pool, PerUserLimit: coupon.Unlimited}

func (d *drop) load(id, file string) coupon.ImportResult {
	d.t.Helper()
	result, err := d.ImportCodes(d.t.Context(), fileOf(file), coupon.ImportRequest{Campaign: id})
	require.NoError(d.t, err)
	return result
}

func (d *drop) unissued(id string) string {
	var out strings.Builder
	_, err := d.ExportCodes(d.t.Context(), &out, coupon.ExportRequest{Campaign: id})
	require.NoError(d.t, err)
	return strings.Join(strings.Fields(strings.TrimPrefix(out.String(), "\ufeffcode\r\n")), " ")
}

func TestAPoolHandsOutItsCodesInFileOrder(t *testing.T) {
	d := newDrop(t)
	d.create("p", pool)
	d.create("q", pool)
	d.refused(coupon.ErrSoldOut, "u", "", "p")
	dry, err := d.ImportCodes(t.Context(), fileOf("Alum15\nB\nALUM15"),
		coupon.ImportRequest{Campaign: "p", DryRun: true})
	require.NoError(t, err)
	assert.Equal(t, []int64{2, 1}, []int64{dry.Added, dry.Duplicates})
	assert.Equal(t, dry, d.load("p", "Alum15\nB\nALUM15"))
	_, err = d.Coupon(t.Context(), "B")
	require.ErrorIs(t, err, store.ErrNotFound)

	_, err = d.IssueWith(t.Context(), request("u", "", "p"), fail)
	require.ErrorIs(t, err, errWork)
	assert.Equal(t, "Alum15", d.win("u", "", "p").Code)
	_, err = d.Coupon(t.Context(), "ALUM15 ")
	require.NoError(t, err)
	assert.EqualValues(t, 3, d.load("p", "Alum15\nB\nALUM15").Duplicates)
	assert.Equal(t, []coupon.Problem{{Line: 2, Reason: "the code is in another campaign of this namespace"}},
		d.load("q", "=1\nB").Problems)
	assert.Equal(t, "'=1", d.unissued("q"))
	assert.EqualValues(t, 1, d.load("q", "code\n'=1").Duplicates, "an export reads back as it was")

	_, err = d.TopUp(t.Context(), coupon.TopUpRequest{Campaign: "p", Add: 1})
	require.ErrorIs(t, err, store.ErrInvalid)
	_, err = d.Revoke(t.Context(), coupon.RevokeRequest{Code: "alum15", Restock: true})
	require.ErrorIs(t, err, store.ErrInvalid)
	withdrawal, err := d.WithdrawCodes(t.Context(), coupon.WithdrawRequest{Campaign: "p"})
	require.NoError(t, err)
	assert.EqualValues(t, 1, withdrawal.Withdrawn)
	d.refused(coupon.ErrSoldOut, "u", "", "p")
	assert.EqualValues(t, 1, d.load("q", "B").Added)
	d.audited("p", "q")
}

func TestMangledRowsAreRejectedByLine(t *testing.T) {
	d := newDrop(t)
	d.create("p", pool)
	result := d.load("p", "\ufeffcode\r\n00123\r\n123\r\n\r\n6.93217E+12\r\n12-Mar\r\n#NAME?\r\n77.0\r\n"+
		"Code\r\n12E4\r\n")
	var lines []int
	for _, problem := range result.Problems {
		lines = append(lines, problem.Line)
	}
	assert.Equal(t, []int{5, 6, 7, 8, 9}, lines)
	assert.Equal(t, "00123 123 12E4", d.unissued("p"))
}

func encoded(e encoding.Encoding, text string) string {
	text, _ = e.NewEncoder().String(text)
	return text
}

func workbook(t *testing.T, fill func(*excelize.File)) string {
	book := excelize.NewFile()
	fill(book)
	buffer, err := book.WriteToBuffer()
	require.NoError(t, err)
	return buffer.String()
}

func TestCodesTakenOverFromAHalfDeletedPoolLeaveNothingOfIt(t *testing.T) {
	d := newDrop(t)
	other := d.another()
	d.create("old", pool)
	d.create("new", pool)
	var file strings.Builder
	for n := range 5000 { // the first is reaped last
		fmt.Fprintf(&file, "C%d\n", n)
	}
	d.load("old", "code\n"+file.String())
	d.win("u", "k", "old")
	takeOver := sync.OnceFunc(func() {
		_, err := other.ImportCodes(t.Context(), fileOf("code\nC0"), coupon.ImportRequest{Campaign: "new"})
		assert.NoError(t, err)
	})
	d.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "reap") {
			takeOver()
		}
		return redistest.Pass
	})
	d.delete("old")
	assert.Zero(t, d.redis.Client.Exists(t.Context(), key("users"), key("receipts")).Val())
	assert.Equal(t, "C0", d.win("v", "", "new").Code)
	d.audited("new")
}

func TestFilesAsPeopleSaveThemGiveTheSameCodes(t *testing.T) {
	const want = "00123 Alum15 A/B+C? 6932170000123 ZED-9"
	csvBytes, _ := os.ReadFile("testdata/codes.csv")
	textBytes, _ := os.ReadFile("testdata/codes.txt")
	csv, text := string(csvBytes), string(textBytes)
	byHeading := coupon.ImportRequest{Column: "code"}
	d := newDrop(t)
	d.create("p", pool)
	for name, v := range map[string]struct {
		file string
		req  coupon.ImportRequest
	}{
		"csv": {csv, byHeading}, "text": {file: text}, "old Mac": {strings.ReplaceAll(csv, "\n", "\r"), byHeading},
		"semicolons":      {strings.ReplaceAll(csv, ",", ";"), byHeading},
		"tabs and spaces": {strings.ReplaceAll(csv, ",", " \t "), byHeading},
		"title":           {"Partner codes, spring\n,,\n\n" + csv + ",,\n", byHeading},
		"sep hint":        {"sep=:\n" + strings.ReplaceAll(csv, ",", ":"), byHeading},
		"quoted":          {file: `"` + strings.ReplaceAll(text, "\n", "\"\n \"") + `"`},
		"text as formula": {file: strings.Replace(text, "00123", `="00123"`, 1)},
		"UTF-16":          {encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), csv), byHeading},
		"UTF-16, no mark": {
			encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), text),
			coupon.ImportRequest{Encoding: "UTF-16BE"},
		},
		"CP949": {
			encoded(korean.EUCKR, strings.Replace(csv, "Code", "쿠폰", 1)),
			coupon.ImportRequest{Encoding: "CP949", Column: "쿠폰"},
		},
		"by position": {csv, coupon.ImportRequest{Column: "B", Header: new(true)}},
		"xlsx": {file: workbook(t, func(book *excelize.File) {
			_ = book.SetCellValue("Sheet1", "A1", "Read me")
			_, _ = book.NewSheet("Codes")
			_ = book.SetSheetCol("Codes", "B1", &[]any{
				"Spring codes", nil, "CODE", 123, " Alum15", "A/B+C?", 6932170000123, 1234567890123450, "ZED-9",
			})
			zeros, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new("00000")})
			whole, _ := book.NewStyle(&excelize.Style{NumFmt: 1})
			_, _ = book.SetCellStyle("Codes", "B4", "B4", zeros), book.SetCellStyle("Codes", "B8", "B8", whole)
		})},
	} {
		v.req.Campaign = "p"
		_, err := d.ImportCodes(t.Context(), fileOf(v.file), v.req)
		require.NoError(t, err, name)
		assert.Equal(t, want, d.unissued("p"), name)
		_, err = d.WithdrawCodes(t.Context(), coupon.WithdrawRequest{Campaign: "p"})
		require.NoError(t, err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAnUnclearOrOversizedFileImportsNothing(t *testing.T) {
	d := newDrop(t)
	d.create("p", pool)
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{
		Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: 1 << 40,
	})
	require.NoError(t, archive.Close())
	many := strings.Repeat("A\n", 1000)
	for want, file := range map[string]io.Reader{
		`column 2 has "pin"`:                  strings.NewReader("serial,pin\n1,2\n"),
		"header is needed: line 1":            strings.NewReader("Coupon Code\nA1\nB2\n"),
		"does not fit the bytes on line 1001": strings.NewReader(many + encoded(korean.EUCKR, "쿠폰")),
		"line 1001: opens a quote":            strings.NewReader(many + "\"B\nC\n"),
		"is empty":                            strings.NewReader("\n \n"),
		"old .xls":                            strings.NewReader("\xd0\xcf\x11\xe0"),
		"once unpacked":                       &bomb,
		"larger than the limit":               endless{},
	} {
		_, err := d.ImportCodes(t.Context(), importfile.Rows(file), coupon.ImportRequest{Campaign: "p"})
		assert.ErrorContains(t, err, want)
	}
	assert.Zero(t, d.campaign("p").Stock)
}
