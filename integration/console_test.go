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
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// markup is a name that a page must show as text.
const markup = `<img src=x onerror="window.ran=1">`

const consoleKeys = `[
	{"name": "ops", "role": "admin", "key": "the console key of ops"},
	{"name": "checkout", "role": "service", "key": "the console key of checkout"},
	{"name": "helpdesk", "role": "support", "key": "the console key of helpdesk"},
	{"name": "finance", "role": "reader", "key": "the console key of finance"},
	{"name": "outlet", "role": "admin", "key": "the console key of outlet", "namespaces": ["outlet"]},
	{"name": "mailer", "role": "service", "key": "the console key of mailer", "sequences": ["mail"]}
]`

func consoleKey(name string) string { return "the console key of " + name }

// console is a browser in Seoul's time zone on a server's console, and an admin's client of that server.
type console struct {
	browser
	redis  *redistest.Server
	server *apitest.Server
	admin  *client.Client
	flags  []string
}

func openConsole(t *testing.T, flags ...string) console {
	redistest.SkipIfShort(t)
	c := console{browser: newBrowser(t), redis: redistest.Start(t)}
	keys := filepath.Join(t.TempDir(), "keys.json")
	check(os.WriteFile(keys, []byte(consoleKeys), 0o600))
	c.flags = append([]string{"--redis", c.redis.URL(), "--keys-file", keys}, flags...)
	c.server = apitest.Serve(t, nil, c.flags...)
	c.admin = c.clientWith("ops")
	c.forbidErrors()
	zone := emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Seoul"}
	must(chromedp.Call(c.ctx, emulation.SetTimezoneOverride, zone))
	c.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(c.server.URL+"/console"))
	return c
}

func (c console) clientWith(keyName string) *client.Client {
	config := client.Config{Servers: []string{c.server.URL}, Credential: consoleKey(keyName), Retries: client.NoRetries}
	return apitest.Client(c.t, config)
}

func (c console) signIn(keyName string) {
	c.t.Helper()
	c.awaitText("#status", "Signed out")
	c.typed(consoleKey(keyName) + "\r")
	c.awaitText("#caller", keyName)
}

func (c console) signOut() {
	c.t.Helper()
	c.focus("#sign-out")
	must(chromedp.RunResponse(c.ctx, chromedp.KeyEvent("\r")))
}

func (c console) visit(page string) {
	c.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`location.hash = %q`, page)))
}

// enter fills in the open dialog, from pairs of a field's name and its value.
func (c console) enter(fields ...string) {
	c.t.Helper()
	for i := 0; i < len(fields); i += 2 {
		c.fill("dialog [name="+fields[i]+"]", fields[i+1])
	}
}

// confirm fills in the open dialog, submits it, and waits for it to succeed.
func (c console) confirm(fields ...string) {
	c.t.Helper()
	c.enter(fields...)
	c.press("dialog .primary")
	c.await("the dialog to close", `!document.querySelector('dialog')`)
}

func (c console) find(text string) {
	c.t.Helper()
	c.fill("#search input", text)
	c.typed("\r")
}

// look checks the page at the sizes of a phone and a desktop.
func (c console) look(name string) {
	c.t.Helper()
	c.shoot(name+"-phone", 375, 700)
	c.shoot(name, 1280, 800)
	assert.True(c.t, c.holds(`!window.ran && !document.querySelector(':is(main, dialog) img')`), "%s ran markup", name)
	assert.NotRegexp(c.t, `undefined|NaN|\bnull\b|\bfalse\b|\[object`, c.text("body"), name)
}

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
	assert.Equal(t, "revoked", must(c.admin.Coupon(ctx, code)).State)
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
	check(os.WriteFile(file, []byte("code\nALUM15\nALUM16\n6.9E+12\n"), 0o600))
	c.choose("#overview", "Upload codes")
	c.do(chromedp.SetUploadFiles(chromedp.CSS("dialog [name=file]"), []string{file}))
	c.press("dialog .primary")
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

func TestTheConsoleEditsWavesAndReleasesReservations(t *testing.T) {
	c, ctx := openConsole(t), t.Context()
	c.signIn("ops")
	c.choose("#campaigns", "New campaign")
	c.confirm("campaign", "week", "supply", "daily", "dailyStock", "100", "days", "3")
	c.awaitText("#waves", "Wave 3")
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

func TestTheConsoleBreaksLocksAndRetriesTickets(t *testing.T) {
	c, ctx := openConsole(t), t.Context()
	c.signIn("ops")
	lease := c.hold("nightly-report", wire.LeaseRequest{Keys: []string{"ledger"}})
	c.hold("first-reader", wire.LeaseRequest{Shared: []string{markup}})
	c.hold("second-reader", wire.LeaseRequest{Shared: []string{markup}})
	backup := apitest.Start(t, apitest.Command(nil, apitest.Binary(t),
		"lock", "run", "--redis", c.redis.URL(), "--owner", "backup", "ledger", "--", "true"))
	c.choose("nav", "Locks")
	c.awaitText("#locks", "backup")
	c.await("the holder's age", `/nightly-report\texclusive\t\d+s\t/.test(document.body.innerText)`)
	c.look("locks")

	c.focus("#locks td button")
	before := c.text("#locks")
	redistest.Eventually(t, "the ages to move", func() bool { return c.text("#locks") != before })
	c.typed("\r") // the button has kept the focus
	c.confirm()
	c.awaitText("#locks", "broken")
	require.ErrorIs(t, errorOf(c.admin.RenewLease(ctx, lease.ID)), client.ErrLost)
	c.choose("#locks", "ledger")
	c.awaitText("#queue", "backup\t1")
	c.look("lock")
	c.choose("#holders", "Break")
	c.focus("dialog [name=force]")
	c.typed(" ")
	c.confirm()
	assert.Zero(t, backup.Wait())

	c.failTickets("orders", 3)
	c.choose("nav", "Tickets")
	c.choose("#sequences", "orders")
	c.awaitText("#failed", markup)
	c.look("tickets")
	c.choose("#failed", "Retry")
	c.confirm()
	c.awaitText("#queues", "default\t1\t0\t0\t2")
	c.choose("#failed", "Retry all")
	c.confirm()
	c.awaitText("#failed", "No ticket has failed")
	assert.Equal(t, wire.Counts{Waiting: 3}, must(c.admin.Sequence(ctx, "orders")).Counts)
}

func (c console) hold(owner string, request wire.LeaseRequest) wire.Lease {
	request.Owner = owner
	request.TTL = new(wire.Duration(time.Hour))
	return must(c.admin.AcquireLease(c.t.Context(), request)).Value
}

func (c console) failTickets(sequence string, n int) {
	ctx := c.t.Context()
	must(c.admin.CreateSequence(ctx, sequence, wire.SequenceSpec{}))
	for range n {
		must(c.admin.CreateTicket(ctx, sequence, wire.TicketRequest{}))
		claim := must(c.admin.Claim(ctx, sequence, wire.ClaimRequest{})).Value
		failure := wire.TicketAction{Claim: claim.Claim, Final: true, Error: "the carrier answered " + markup}
		must(c.admin.FailTicket(ctx, sequence, claim.Ticket.ID, failure))
	}
}

func TestTheConsoleShowsWhatAdmissionTurnedAway(t *testing.T) {
	c := openConsole(t, "--user-rate", "1")
	c.signIn("ops")
	c.choose("nav", "Turned away")
	c.awaitText("#admission", "Nothing has been turned away")
	createCampaign(t, c.admin, "spring", 1000)
	checkout := c.clientWith("checkout")
	for turnedAway := 0; turnedAway < 3; {
		if err := errorOf(checkout.Issue(t.Context(), ask("eager", "spring"))); err != nil {
			require.ErrorIs(t, err, client.ErrThrottled)
			turnedAway++
		}
	}
	c.awaitText("#admission", "--user-rate\t3")
	c.look("admission")
	c.choose("nav", "Campaigns")
	c.awaitText("#notice", ": 3")
}

func TestTheConsoleOffersOnlyWhatAKeyMayDo(t *testing.T) {
	c, ctx := openConsole(t), t.Context()
	createCampaign(t, c.admin, "spring", 3)
	must(c.admin.Issue(ctx, ask("pat", "spring")))
	spent := must(c.admin.Issue(ctx, ask("pat", "spring"))).Value.Coupons[0].Code
	must(c.admin.Redeem(ctx, spent, wire.RedeemRequest{Order: "1"}))
	must(c.admin.Reserve(ctx, wire.ReserveRequest{User: "kim", Campaigns: []string{"spring"}}))
	c.hold("report", wire.LeaseRequest{Keys: []string{"ledger"}})
	c.failTickets("mail", 1)

	for _, key := range []struct{ name, offered string }{
		{"ops", "Turned away, New campaign, Revoke, Undo redemption, Pause, Change stock, Export, Audit, Edit, " +
			"Delete, Release, History, Break, Audit, Failed tickets, Retry all, Retry"},
		{"checkout", "Undo redemption, Release, History, Failed tickets, Retry all, Retry"},
		{"helpdesk", "Revoke, Undo redemption, Release"},
		{"finance", "Turned away, Export, Audit, History, Audit, Failed tickets"},
	} {
		c.visit("campaigns")
		c.signIn(key.name)
		offered := c.texts("nav [href='#admission']")
		survey := func(page, selector, text string) {
			c.awaitText(selector, text)
			c.await("every list", `!document.querySelector('.listing:empty')`)
			c.look(page + "-as-" + key.name)
			assert.Equal(t, "Live", c.text("#status"))
			offered = append(offered, c.texts("main button:not(form *), #history h2, #failed h2")...)
		}
		c.find("pat")
		survey("search", "#found", spent)
		c.visit("campaigns/spring")
		survey("campaign", "#held", "kim")
		c.visit("locks")
		survey("locks", "#locks", "report")
		c.visit("tickets/mail")
		survey("tickets", "#queues", "default")
		assert.ElementsMatch(t, strings.Split(key.offered, ", "), offered, key.name)
		c.signOut()
	}

	c.visit("campaigns")
	c.signIn("outlet")
	c.awaitText("#campaigns", "No campaigns")
	assert.Equal(t, []string{"Campaigns", "Locks"}, c.texts("nav a"))
	assert.True(t, c.holds(`document.querySelector('#namespace').value === 'outlet'`))
	c.signOut()
	c.signIn("mailer")
	c.awaitText("#sequences", "mail")
	assert.Equal(t, []string{"Tickets"}, c.texts("nav a"))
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

func TestTheConsoleOfAnOpenServerAsksForNoKey(t *testing.T) {
	redistest.SkipIfShort(t)
	b := newBrowser(t)
	servers, _ := fleet(t, 1, redistest.Start(t).URL())
	b.do(chromedp.Navigate(servers[0].URL + "/console"))
	b.awaitText("#campaigns", "New campaign")
	assert.Empty(t, b.texts("#sign-in, #sign-out"))
}
