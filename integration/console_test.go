package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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
	c := console{browser: newBrowser(t), redis: redistest.StartDurable(t)}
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

func TestTheConsoleOfAnOpenServerAsksForNoKey(t *testing.T) {
	redistest.SkipIfShort(t)
	b := newBrowser(t)
	servers, _ := fleet(t, 1, redistest.StartDurable(t).URL())
	b.do(chromedp.Navigate(servers[0].URL + "/console"))
	b.awaitText("#campaigns", "New campaign")
	assert.Empty(t, b.texts("#sign-in, #sign-out"))
}
