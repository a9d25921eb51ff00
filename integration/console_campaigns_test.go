package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestAnOperatorRunsADropFromTheConsole(t *testing.T) {
	c, ctx := openConsole(t), t.Context()
	c.awaitText("#status", "Signed out")
	c.typed("wrong\r")
	c.awaitText("#sign-in", "not accepted")
	c.signIn("ops")
	c.awaitText("main", "No campaigns")

	c.choose("#campaigns", "New campaign")
	const value = `{"percent":10.0,"sku":12345678901234567890}`
	c.enter("campaign", "spring/a", "stock", "2", "name", markup, "metadata", value, "closes_at", "2099-03-01T09:00")
	c.look("create")
	c.confirm()
	c.awaitText("#overview", "Left\n2")
	c.awaitText("#settings", value)
	created := must(c.admin.Campaign(ctx, "spring/a"))
	assert.EqualValues(t, value, created.Metadata)
	assert.Equal(t, time.Date(2099, 3, 1, 0, 0, 0, 0, time.UTC), created.ClosesAt.UTC())

	code := must(c.admin.Issue(ctx, ask(markup, "spring/a"))).Value.Coupons[0].Code
	c.choose("#overview", "Pause")
	c.confirm("reason", "wrong price")
	c.awaitText("#history", "Paused\tops\twrong price")
	require.ErrorIs(t, errorOf(c.admin.Issue(ctx, ask("u", "spring/a"))), client.ErrPaused)
	c.awaitText("#overview", "1 refused as paused")
	c.choose("#overview", "Change stock")
	c.confirm("amount", "5")
	c.awaitText("#history", "Stock: 2 → 7")

	c.choose("#settings", "Edit")
	c.enter("valid_for", "soon")
	c.press("dialog .primary")
	c.awaitText("dialog .error", "valid_for")
	must(c.admin.UpdateCampaign(ctx, "spring/a", wire.CampaignUpdate{PerUserLimit: new(3)}))
	c.confirm("valid_for", "30d", "closes_at", "")
	c.awaitText("#history", "→ none; A coupon is valid for: none → 30d")
	edited := must(c.admin.Campaign(ctx, "spring/a"))
	assert.Zero(t, edited.ClosesAt)
	assert.Equal(t, 3, edited.PerUserLimit, "the edit undid a change that was made while its dialog was open")

	c.choose("#overview", "Audit")
	c.press("dialog .primary")
	c.awaitText("dialog", "No problems were found")
	c.choose("dialog", "Cancel")
	assert.Contains(t, c.export("spring_a-coupons.csv"), code)

	must(c.admin.Redeem(ctx, code, wire.RedeemRequest{Order: "order-17"}))
	c.choose("nav", "Campaigns")
	c.find(markup)
	c.awaitText("#found", "Order\norder-17")
	assert.Regexp(t, `(?s)Value\n\Q`+value+`\E.*Issued\n\w+ \d.*Redeemed\n\w+ \d`, c.text("#found"))
	c.look("coupon")
	c.choose("#found", "Undo redemption")
	c.confirm("reason", "refund")
	c.choose("#found", "Revoke")
	c.confirm("reason", markup)
	c.awaitText("#found", "Revoked")
	assert.EqualValues(t, "revoked", must(c.admin.Coupon(ctx, code)).State)
	c.choose("#found", "spring/a")
	c.awaitText("#history", "Revoked the coupon of "+markup+"\tops\t"+markup)
	c.awaitText("#history", "(order order-17)\tops\trefund")
	c.look("campaign")

	c.choose("#settings", "Delete")
	c.enter("typed", "spring")
	c.press("dialog .primary")
	c.awaitText("dialog .error", "not the campaign’s id")
	c.confirm("typed", "spring/a")
	c.awaitText("#campaigns", "No campaigns")
	c.visit("campaigns/spring%2Fa")
	c.awaitText("main > .empty", "spring/a")

	c.visit("campaigns")
	c.server.Kill()
	c.awaitText("#status", "Cannot reach the server")
	c.server.Restart()
	c.awaitText("#status", "Live")
}

// export downloads the coupons of the campaign on the page, and returns the file.
func (c console) export(fileName string) string {
	c.t.Helper()
	downloads := cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: c.t.TempDir()}
	must(chromedp.CallBrowser(c.ctx, cdpbrowser.SetDownloadBehavior, downloads))
	c.choose("#overview", "Export")
	c.confirm()
	var content []byte
	redistest.Eventually(c.t, "the download", func() bool {
		content, _ = os.ReadFile(filepath.Join(downloads.DownloadPath, fileName))
		return len(content) > 0
	})
	return string(content)
}

func TestTheConsolePreviewsCodesBeforeItImportsThem(t *testing.T) {
	c, ctx := openConsole(t), t.Context()
	c.signIn("ops")
	c.choose("#campaigns", "New campaign")
	c.confirm("campaign", "partner", "supply", "pool")
	file := filepath.Join(t.TempDir(), "codes.csv")
	check(os.WriteFile(file, []byte("code\nALUM15\nALUM16\n6.9E+12\nTotal: 3\n"), 0o600))
	c.choose("#overview", "Upload codes")
	c.do(chromedp.SetUploadFiles(chromedp.CSS("dialog [name=file]"), []string{file}))
	c.press("dialog .primary")
	c.awaitText("dialog", `line 5, "Total: 3", may be a code`)
	c.enter("odd", "skip_odd")
	c.press("dialog .primary")
	c.awaitText("dialog", "skipped: Total: 3")
	c.awaitText("dialog", "2 new, 0 duplicates, 1 rejected")
	c.awaitText("dialog", "The header is on line 1. The codes are in column 1")
	assert.Zero(t, must(c.admin.Campaign(ctx, "partner")).Stock)
	c.look("upload")
	c.confirm("reason", "first batch")
	c.awaitText("#history", "Stock: 0 → 2\tops\tfirst batch")
	c.choose("#overview", "Withdraw a code")
	c.confirm("code", "alum16")
	c.awaitText("#overview", "Left\n1")
}

// createDailyWaves creates the campaign "week", with three waves of 100.
func (c console) createDailyWaves() {
	c.choose("#campaigns", "New campaign")
	c.confirm("campaign", "week", "supply", "daily", "dailyStock", "100", "days", "3")
	c.awaitText("#waves", "Wave 3")
}

func TestTheConsoleEditsWavesAndReleasesReservations(t *testing.T) {
	c, ctx := openConsole(t), t.Context()
	c.signIn("ops")
	c.createDailyWaves()
	c.choose("#waves tr:last-child", "Edit")
	c.confirm("stock", "40")
	c.awaitText("#overview", "Left\n240")
	c.choose("#waves", "Add a wave")
	c.confirm("stock", "5", "opens_at", "2099-03-01T09:00", "closes_at", "2099-03-02T09:00")
	c.awaitText("#overview", "Left\n245")
	c.choose("#waves tr:nth-child(2)", "Remove")
	c.confirm()
	c.awaitText("#overview", "Left\n145")
	waves := *must(c.admin.Campaign(ctx, "week")).Waves
	assert.Equal(t, 1, waves[0].OpensAt.UTC().Hour(), "10:00 in Seoul")
	assert.Equal(t, time.Date(2099, 3, 1, 0, 0, 0, 0, time.UTC), waves[2].OpensAt.UTC())
	c.choose("#waves", "Schedule daily")
	c.confirm("dailyStock", "10", "days", "9")
	c.choose("#waves", "Show more")
	c.awaitText("#waves", "Wave 9")
	c.look("waves")

	createCampaign(t, c.admin, "seats", 1)
	for _, user := range []string{"first", markup, "third"} {
		must(c.admin.Reserve(ctx, wire.ReserveRequest{User: user, Campaigns: []string{"seats"}, Waitlist: true}))
	}
	c.visit("campaigns/seats")
	c.awaitText("#held", "first")
	c.awaitText("#waiting", "third\t2")
	c.look("reservations")
	c.choose("#held", "Release")
	c.confirm()
	c.awaitText("#held", markup)
	c.awaitText("#waiting", "third\t1")
	c.choose("nav", "Campaigns")
	c.find(" third ")
	c.choose("#found", "Release")
	c.confirm()
	c.awaitText("#found", "released")
}

func TestTheConsoleStaysShortWith500Campaigns(t *testing.T) {
	c, ctx := openConsole(t), t.Context()
	flashSale := wire.CampaignSpec{
		Name: "Flash sale", Stock: new(int64(250_000)), Metadata: `{"percent":20}`, Public: true,
		ValidFor: wire.Duration(72 * time.Hour),
	}
	// The oldest campaign would be the last of the open ones, were it not issuing.
	must(c.admin.CreateCampaign(ctx, "flash-sale", flashSale))
	must(c.admin.CreateCampaign(ctx, "markup", wire.CampaignSpec{Name: markup, Stock: new(int64(0))}))
	must(c.admin.CreateCampaign(ctx, strings.Repeat("long", 32), wire.CampaignSpec{Stock: new(int64(0))}))
	inParallel(497, 8, func(n int) { must(c.admin.CreateCampaign(ctx, fmt.Sprint("store-", n), storeCampaign(n))) })
	c.signIn("ops")
	c.awaitText("#campaigns", "500 of 500")
	assert.Equal(t, []string{"open", "open", "open", "open", "open", "scheduled"}, c.texts("#campaigns .badge")[:6])

	// The coupons come from another server, so the rate must cover both.
	other := apitest.Serve(t, nil, c.flags...)
	shop := apitest.Client(t, client.Config{Servers: []string{other.URL}, Credential: consoleKey("checkout")})
	var issued int
	issueSome := func() {
		inParallel(32, 32, func(n int) { must(shop.Issue(ctx, ask(strconv.Itoa(issued+n), "flash-sale"))) })
		issued += 32
		time.Sleep(10 * time.Millisecond)
	}
	issueUntil := func(what, script string) {
		redistest.Eventually(t, what, func() bool {
			issueSome()
			return c.holds(script)
		})
	}
	issueUntil("the live campaign on top", `document.querySelector('#campaigns td a').innerText === 'Flash sale'`)
	c.look("campaigns")
	c.do(chromedp.EmulateViewport(375, 700))
	assert.True(t, c.holds(`document.querySelector('#search input').getBoundingClientRect().bottom < innerHeight / 2`))
	assert.True(t, c.holds(`document.documentElement.scrollHeight < 4 * innerHeight`))
	c.choose("#campaigns", "Show more")
	c.await("more rows", `document.querySelectorAll('#campaigns tbody tr').length === 100`)

	c.fill("#campaigns [name=state]", "sold_out")
	c.awaitText("#campaigns", "2 of 500")
	c.look("campaigns-sold-out")
	c.fill("#campaigns [name=filter]", "ONERROR img")
	c.awaitText("#campaigns", "1 of 500")
	assert.Equal(t, []string{markup}, c.texts("#campaigns td a"))

	c.visit("campaigns/flash-sale")
	issueUntil("the chart", `/peak [1-9]/.test(document.body.innerText)`)
	if *screenshots != "" {
		for start := time.Now(); time.Since(start) < time.Minute; { // for the chart to fill
			issueSome()
		}
	}
	c.look("chart")
}

func TestTheConsoleKeepsAChangeToWavesThatIsMadeWhileItsDialogIsOpen(t *testing.T) {
	c, ctx := openConsole(t), t.Context()
	c.signIn("ops")
	c.createDailyWaves()
	stocks := func() (all []int64) {
		for _, wave := range *must(c.admin.Campaign(ctx, "week")).Waves {
			all = append(all, wave.Stock)
		}
		return all
	}
	restockElsewhere := func(index int, stock int64) {
		waves := *must(c.admin.Campaign(ctx, "week")).Waves
		waves[index].Stock = stock
		must(c.admin.UpdateCampaign(ctx, "week", wire.CampaignUpdate{Waves: &waves}))
	}

	c.choose("#waves tr:last-child", "Edit")
	restockElsewhere(1, 7)
	c.confirm("stock", "40")
	require.Equal(t, []int64{100, 7, 40}, stocks())
	c.awaitText("#overview", "Left\n147")

	c.choose("#waves tr:last-child", "Remove")
	restockElsewhere(2, 50)
	c.press("dialog .primary")
	c.awaitText("dialog .error", "has changed")
	require.Equal(t, []int64{100, 7, 50}, stocks())
	c.choose("dialog", "Cancel")

	// The next change is made, and its reply is lost.
	require.True(t, c.holds(`(() => {
		const send = window.fetch;
		window.fetch = async (url, request) => {
			const response = await send(url, request);
			if (request.method !== 'PATCH') return response;
			window.fetch = send;
			throw new TypeError('lost');
		};
		return true;
	})()`))
	c.choose("#waves", "Add a wave")
	restockElsewhere(1, 8)
	c.enter("stock", "5", "opens_at", "2099-03-01T09:00", "closes_at", "2099-03-02T09:00")
	c.press("dialog .primary")
	c.awaitText("dialog .error", "safe to submit it again")
	c.confirm()
	assert.Equal(t, []int64{100, 8, 50, 5}, stocks())

	// Someone else saves between this console's last look at the waves and its own change.
	require.True(t, c.holds(`(() => {
		const send = window.fetch;
		window.fetch = async (url, request) => {
			if (request.method !== 'PATCH') return send(url, request);
			window.fetch = send;
			await new Promise((resume) => { window.resume = resume; });
			return send(url, request);
		};
		return true;
	})()`))
	c.awaitText("#overview", "Left\n163")
	c.choose("#waves tr:last-child", "Edit")
	c.enter("stock", "6")
	c.press("dialog .primary")
	c.await("the change to be on its way", `Boolean(window.resume)`)
	restockElsewhere(1, 60)
	require.True(t, c.holds(`window.resume() === undefined`))
	c.await("the dialog to close", `!document.querySelector('dialog')`)
	assert.Equal(t, []int64{100, 60, 50, 6}, stocks())

	c.choose("#settings", "Edit")
	must(c.admin.UpdateCampaign(ctx, "week", wire.CampaignUpdate{PerUserLimit: new(4)}))
	c.enter("per_user_limit", "2")
	c.press("dialog .primary")
	c.awaitText("dialog .error", "has changed")
	assert.Equal(t, 4, must(c.admin.Campaign(ctx, "week")).PerUserLimit)
}

// storeCampaign is open for four stores, has yet to open for a few more, and has closed for the rest.
func storeCampaign(n int) wire.CampaignSpec {
	spec := wire.CampaignSpec{Name: fmt.Sprintf("Store %d opening", n), Stock: new(int64(100 + 50*n))}
	today := time.Now().Truncate(24 * time.Hour)
	switch {
	case n < 4:
		spec.ClosesAt = today.AddDate(0, 0, n+2)
	case n < 12:
		spec.OpensAt = today.AddDate(0, 0, n)
	default:
		spec.ClosesAt = today.AddDate(0, 0, -n)
	}
	return spec
}
