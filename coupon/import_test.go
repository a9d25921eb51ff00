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
	dry, err := d.ImportCodes(t.Context(), fileOf(file), coupon.ImportRequest{Campaign: "p", DryRun: true})
	require.NoError(t, err)
	assert.Equal(t, dry, d.load("p", file))
	assert.Regexp(t, `^\[\{4 "Ab3X" differs .* letter case.*\} \{10 .* is a date.*\}]$`, fmt.Sprint(dry.Problems))
	assert.Regexp(t, `"More".*hidden.*line 6`, fmt.Sprint(dry.Notes))
	dry.Problems, dry.Notes = nil, nil
	assert.Equal(t, coupon.ImportResult{
		Added: 5, Duplicates: 2, Rejected: 1, HeaderLine: 2, Column: 2, Heading: "Code", Sheet: "Sheet1",
		Preview: []string{"aB3x", "Ab3X", "aB3x", "C1", "C2"}, Last: []string{"aB3x", "C1", "C2", "C3", "C4"},
		Skipped: []coupon.SkippedLine{{Line: 1, Text: "Spring list"}},
	}, dry)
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
