package coupon_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/rows"
	"github.com/firstcome-go/firstcome/store"
)

func fileOf(text string) rows.Source { return importfile.Rows(strings.NewReader(text)) }

func TestTheReportShowsHowTheFileWasReadInADryRunToo(t *testing.T) {
	d := newDrop(t)
	d.create("p", pool)
	file := workbook(t, func(book *excelize.File) {
		_ = book.SetCellValue("Sheet1", "A1", "Spring list")
		_ = book.SetSheetCol("Sheet1", "B2",
			&[]any{"Code", "aB3x", "Ab3X", "aB3x", "C1", "C2", "C3", "C4", time.Now()})
		_ = book.SetRowVisible("Sheet1", 6, false)
		_, _ = book.NewSheet("More")
		_ = book.SetCellValue("More", "A1", "D1")
	})
	request := coupon.ImportRequest{Campaign: "p", SkipOdd: true, DryRun: true}
	dry, err := d.ImportCodes(t.Context(), fileOf(file), request)
	require.NoError(t, err)
	request.DryRun = false
	imported, err := d.ImportCodes(t.Context(), fileOf(file), request)
	require.NoError(t, err)
	assert.Equal(t, dry, imported)
	assert.Regexp(t, `^\[\{4 "Ab3X" differs .* letter case.*\} \{10 .* is a date.*\}]$`, fmt.Sprint(dry.Problems))
	assert.Regexp(t, `"More".*hidden.*line 6`, fmt.Sprint(dry.Notes))
	dry.Problems, dry.Notes = nil, nil
	assert.Equal(t, coupon.ImportResult{
		Added: 4, Duplicates: 2, Rejected: 1, HeaderLine: 2, Column: 2, Heading: "Code", Sheet: "Sheet1",
		Preview: []string{"aB3x", "Ab3X", "aB3x", "C2", "C3"}, Last: []string{"Ab3X", "aB3x", "C2", "C3", "C4"},
		Skipped: []coupon.SkippedLine{{Line: 1, Text: "Spring list"}, {Line: 6, Text: "C1"}},
	}, dry)
}

func TestOddRowsAreSkippedOnlyOnRequestAndCounted(t *testing.T) {
	d := newDrop(t)
	d.create("p", pool)
	file := "code\nQX71KD20\n" + strings.Repeat("****4821\n", 1001)
	request := coupon.ImportRequest{Campaign: "p", IdempotencyKey: "k"}
	_, err := d.ImportCodes(t.Context(), fileOf(file), request)
	require.ErrorContains(t, err, "1001 rows are odd")
	assert.Zero(t, d.campaign("p").Stock)

	request.SkipOdd = true
	result, err := d.ImportCodes(t.Context(), fileOf(file), request)
	require.NoError(t, err, "a refusal leaves its key free")
	assert.Len(t, result.Skipped, 1000)
	assert.Equal(t, []string{"1001 rows were skipped, and the first 1000 are listed"}, result.Notes)
	assert.Equal(t, "QX71KD20", d.unissued("p"))

	request.Verbatim = true
	_, err = d.ImportCodes(t.Context(), fileOf(file), request)
	require.ErrorContains(t, err, "cannot both be given")
	_, err = d.ImportCodes(t.Context(), fileOf(file), coupon.ImportRequest{Campaign: "p", IdempotencyKey: "k"})
	assert.ErrorIs(t, err, store.ErrKeyReused)
}

func TestAnExportOfWinnersIsNoFileOfCodes(t *testing.T) {
	d := newDrop(t)
	d.create("old", pool)
	d.create("p", pool)
	d.load("old", "QX71KD20")
	_, err := d.Redeem(t.Context(), coupon.RedeemRequest{Code: d.win("u", "", "old").Code, Order: "o"})
	require.NoError(t, err)
	files := map[string]*strings.Builder{"csv": {}, "jsonl": {}}
	for format, file := range files {
		_, err := d.ExportCoupons(t.Context(), file, coupon.ExportRequest{Campaign: "old", Format: format})
		require.NoError(t, err)
	}
	d.delete("old")
	for format, want := range map[string]string{"csv": `column "state" has "redeemed"`, "jsonl": `"state":"redeemed"`} {
		_, err := d.ImportCodes(t.Context(), fileOf(files[format].String()), coupon.ImportRequest{Campaign: "p"})
		require.ErrorContains(t, err, want)
	}
	assert.Zero(t, d.campaign("p").Stock)
}

func TestAPoolOfOddCodesComesBackFromItsExport(t *testing.T) {
	d := newDrop(t)
	d.create("p", pool)
	codes := []string{"-QX71", "1001 4829 7731", "1. AB12", "77.0", "NULL", "code", "****4821", "a,b", "'=1", "합계"}
	cells := [][]string{{"code"}}
	for _, code := range codes {
		cells = append(cells, []string{code})
	}
	_, err := d.ImportCodes(t.Context(), rows.Of(cells), coupon.ImportRequest{Campaign: "p", Verbatim: true})
	require.NoError(t, err)
	withdraw := func() []string {
		withdrawn, err := d.WithdrawCodes(t.Context(), coupon.WithdrawRequest{Campaign: "p"})
		require.NoError(t, err)
		return withdrawn.Codes
	}
	for _, format := range []string{"csv", "jsonl"} {
		var file strings.Builder
		_, err := d.ExportCodes(t.Context(), &file, coupon.ExportRequest{Campaign: "p", Format: format})
		require.NoError(t, err)
		require.Equal(t, codes, withdraw())
		d.load("p", file.String())
	}
	assert.Equal(t, codes, withdraw())
}

func (d *drop) withdraw(code string) error {
	_, err := d.WithdrawCode(d.t.Context(), coupon.WithdrawCodeRequest{Campaign: "p", Code: code})
	return err
}

func TestOneUnissuedCodeCanBeWithdrawn(t *testing.T) {
	d := newDrop(t)
	d.create("p", pool)
	d.create("q", pool)
	d.load("p", "A1\nB2\nC3\nd4\ne5")
	d.load("q", "Q1")
	d.win("u", "", "p")
	require.ErrorIs(t, d.withdraw("A1"), store.ErrConflict)
	require.ErrorIs(t, d.withdraw("Q1"), store.ErrNotFound)
	require.ErrorIs(t, d.withdraw(""), store.ErrInvalid)
	require.NoError(t, d.withdraw("b2"))
	assert.Equal(t, "e5 C3 d4", d.unissued("p"))
	require.NoError(t, d.withdraw("D4"))
	require.ErrorIs(t, d.withdraw("D4"), store.ErrNotFound)
	assert.Equal(t, "e5", d.win("v", "", "p").Code)
	assert.EqualValues(t, 1, d.load("q", "B2").Added)
	d.audited("p", "q")
}

func TestACodeIsEitherWithdrawnOrIssued(t *testing.T) {
	d := newDrop(t)
	d.create("p", pool)
	const size = 300
	var file strings.Builder
	for n := range size {
		fmt.Fprintf(&file, "c%d\n", n)
	}
	d.load("p", file.String())
	gone := make(chan string, 2*size)
	var callers sync.WaitGroup
	for n := range size {
		callers.Go(func() {
			if code := fmt.Sprint("c", n*7%size); n%2 == 0 && d.withdraw(code) == nil {
				gone <- code
			}
			if grant, err := d.Issue(t.Context(), request("u", "", "p")); err == nil {
				gone <- grant.Coupons[0].Code
			}
		})
	}
	callers.Wait()
	close(gone)
	var all []string
	for code := range gone {
		all = append(all, code)
	}
	assert.ElementsMatch(t, strings.Fields(file.String()), all)
	assert.Less(t, d.campaign("p").Issued, int64(size))
	d.audited("p")
}

func TestACodeIsFoundAsPeopleTypeIt(t *testing.T) {
	d := newDrop(t)
	d.create("p", pool)
	d.create("g", coupon.CampaignSpec{Stock: 1})
	_, err := d.ImportCodes(t.Context(), fileOf("AB12\nCD-34\nEF56\nＥＦ５６\nGH78\nＧＨ７８"),
		coupon.ImportRequest{Campaign: "p", Verbatim: true})
	require.NoError(t, err)
	for range 5 {
		d.win("u", "", "p")
	}
	made := d.win("u", "", "g").Code
	for typed, want := range map[string]string{
		"ａｂ１２": "AB12", "AB\u200b12": "AB12", "\u200eAB12\u3000": "AB12", "CD–34": "CD-34", "ＣＤ－３４": "CD-34",
		"EF56": "EF56", "ＥＦ５６": "ＥＦ５６", "ＧＨ７８": "", "AB-12": "", "CD34": "",
		strings.ToLower(made[:4] + "-" + made[4:9] + " " + made[9:]): made,
	} {
		found, _ := d.Coupon(t.Context(), typed)
		assert.Equal(t, want, found.Code, typed)
	}
	redeemed, err := d.Redeem(t.Context(), coupon.RedeemRequest{Code: made[:7] + "-" + made[7:], Order: "1"})
	require.NoError(t, err)
	assert.Equal(t, made, redeemed.Coupon.Code)
	_, err = d.Redeem(t.Context(), coupon.RedeemRequest{Code: made, Order: "2"})
	require.ErrorIs(t, err, coupon.ErrAlreadyRedeemed)
	_, err = d.Revoke(t.Context(), coupon.RevokeRequest{Code: "ａｂ１２"})
	assert.NoError(t, err)
}

func TestAUserIsExactButMustBeVisible(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	d.win("pat", "", "a")
	code := d.win(" pat", "", "a").Code
	for _, blank := range []string{"\u3000", "\u00a0 ", "\u200b", "\u3164"} {
		d.refused(store.ErrInvalid, blank, "", "a")
		_, err := d.Redeem(t.Context(), coupon.RedeemRequest{Code: code, Order: blank})
		require.ErrorIs(t, err, store.ErrInvalid)
		_, _, err = d.CreateCampaign(t.Context(), blank, coupon.CampaignSpec{Stock: 1})
		require.ErrorIs(t, err, store.ErrInvalid)
	}
}
