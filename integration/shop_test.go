package integration

import (
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// unreliableDevice runs before the page. It sets the clock three days ahead, and gives each claim the next fault
// of window.faults. Its records are in sessionStorage so that they outlive a reload.
const unreliableDevice = `
	const skew = 3 * 24 * 3600 * 1000;
	const TrueDate = Date;
	window.Date = class extends TrueDate {
		constructor(...args) { super(...(args.length ? args : [TrueDate.now() + skew])); }
		static now() { return TrueDate.now() + skew; }
	};

	window.faults = [];
	window.pauses = [];
	window.sentKeys = () => JSON.parse(sessionStorage.keys ?? "[]");
	const trueFetch = fetch;
	window.fetch = async (url, options) => {
		const key = options?.headers?.["Idempotency-Key"];
		if (!key) return trueFetch(url, options);
		sessionStorage.keys = JSON.stringify([...sentKeys(), key]);
		const fault = faults.shift();
		if (fault?.status) {
			return Response.json(fault.body ?? {}, {status: fault.status, headers: fault.headers});
		}
		if (fault === "bad token") {
			return trueFetch(url, {...options, headers: {...options.headers, Authorization: "Bearer stale"}});
		}
		const response = await trueFetch(url, options);
		if (fault === "lose reply") throw new TypeError("Failed to fetch");
		if (fault === "hang") {
			window.isHanging = true;
			await new Promise(() => {});
		}
		return response;
	};

	// Pauses are recorded as they were asked for, and then cut short.
	const trueSetTimeout = setTimeout;
	window.setTimeout = (wake, ms) => {
		pauses.push(ms);
		return trueSetTimeout(wake, Math.min(ms, 200));
	};
`

var shopAnnouncement = regexp.MustCompile(`Campaign (\S+) is on sale at (\S+)\n`)

// shopVisit is the shop example, open in a browser.
type shopVisit struct {
	browser
	process  *apitest.Process
	url      string
	campaign string
	issuer   *coupon.Issuer // nil for a shop in memory
}

func visitShop(t *testing.T, args ...string) *shopVisit {
	redistest.SkipIfShort(t)
	program := apitest.Build(t, "examples/shop")
	args = append([]string{"--port", "0", "--api-port", "0"}, args...)
	v := &shopVisit{browser: newBrowser(t)}
	v.process = apitest.Start(t, apitest.Command(nil, program, args...))
	v.process.Await("is on sale at")
	announced := shopAnnouncement.FindStringSubmatch(v.process.Output())
	require.NotNil(t, announced, v.process.Output())
	v.campaign = announced[1]
	v.url = announced[2]
	v.open()
	return v
}

func (v *shopVisit) open() {
	script := page.AddScriptToEvaluateOnNewDocumentParams{Source: "{" + unreliableDevice + "}"}
	must(chromedp.Call(v.ctx, page.AddScriptToEvaluateOnNewDocument, script))
	v.do(chromedp.EmulateViewport(375, 700), chromedp.Navigate(v.url))
}

// visitShopOnRedis starts a shop whose first wave is ten and a half hours away.
func visitShopOnRedis(t *testing.T, args ...string) *shopVisit {
	redistest.SkipIfShort(t)
	url := redistest.StartDurable(t).URL()
	args = append([]string{"--redis", url, "--opens-in", "10h30m"}, args...)
	v := visitShop(t, args...)
	st := must(store.Open(t.Context(), url, store.Config{Prefix: "shop-example"}))
	t.Cleanup(func() { _ = st.Close() })
	v.issuer = must(coupon.New(st, coupon.Config{}))
	return v
}

func (v *shopVisit) update(u coupon.CampaignUpdate) {
	must(v.issuer.UpdateCampaign(v.t.Context(), coupon.UpdateRequest{Campaign: v.campaign, CampaignUpdate: u}))
}

// openWave brings the first wave forward, and waits until the page has counted down to it.
// A visitor may take five, so that only the idempotency key can keep a retry from taking another.
func (v *shopVisit) openWave(stock int64) {
	opensAt := time.Now().Add(2 * time.Second)
	waves := coupon.Waves{
		{OpensAt: opensAt, ClosesAt: opensAt.Add(time.Hour), Stock: stock},
		{OpensAt: opensAt.Add(150 * time.Minute), ClosesAt: opensAt.Add(3 * time.Hour), Stock: stock},
	}
	v.update(coupon.CampaignUpdate{Waves: &waves, PerUserWaveLimit: new(5)})
	v.awaitText("#state", "Open now")
}

// claim presses the button. Its requests meet the faults, which are JavaScript values.
func (v *shopVisit) claim(faults string) {
	v.t.Helper()
	v.await(`document.querySelector("#claim").ariaDisabled === "false"`)
	v.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`sessionStorage.clear(); faults = [%s]`, faults)))
	v.press("#claim")
}

func (v *shopVisit) await(script string) {
	v.t.Helper()
	redistest.Eventually(v.t, script, func() bool { return v.holds(script) })
}

func (v *shopVisit) sentKeys() []string {
	return must(chromedp.Run(v.ctx, chromedp.Evaluate[[]string](`sentKeys()`)))
}

func (v *shopVisit) issued() []coupon.Coupon {
	return must(v.issuer.Coupons(v.t.Context(), coupon.Query{Campaign: v.campaign})).Items
}

func TestShopGoesFromCountdownToOneCouponThoughTheReplyIsLost(t *testing.T) {
	v := visitShopOnRedis(t)
	require.True(t, v.holds(fmt.Sprintf(`Date.now() > %d`, time.Now().Add(48*time.Hour).UnixMilli())))
	v.awaitText("#name", "Coffee hour")
	require.True(t, v.holds(`/^10:\d\d:\d\d$/.test(document.querySelector("#countdown").innerText)`),
		"the countdown must follow the server's clock")
	v.awaitText("#coupons-note", "None yet")
	v.press("#claim")
	assert.Empty(t, v.sentKeys(), "the button works before the opening")
	v.shoot("shop-countdown", 375, 700)

	const buttonTop = `document.querySelector("#claim").offsetTop`
	top := must(chromedp.Run(v.ctx, chromedp.Evaluate[int](buttonTop)))
	v.openWave(10)
	assert.True(t, v.holds(fmt.Sprintf("%s === %d", buttonTop, top)), "the button moves at the opening")
	v.claim(`"lose reply"`)
	v.awaitText("#message", "It's yours")
	coupons := v.issued()
	require.Len(t, coupons, 1)
	keys := v.sentKeys()
	require.Len(t, keys, 2)
	assert.Equal(t, keys[0], keys[1])
	v.awaitText("#coupons .code", coupons[0].Code)
	v.awaitText("#coupons .worth", "$5 off")
	v.awaitText("#coupons .validity", "Expires")
	v.awaitText("#remaining", "9 left")
	v.shoot("shop-won", 375, 700)

	v.update(coupon.CampaignUpdate{PerUserWaveLimit: new(1)})
	v.claim("")
	v.awaitText("#message", "You have had your share. Try again in the next wave.")
	assert.NotContains(t, v.sentKeys(), keys[0], "a key that has won is used again")
	v.awaitText("#next", "2:")
	v.shoot("shop-limit", 1280, 720)

	const hostile = `<img src=x onerror="window.owned=1">`
	metadata := coupon.Metadata(fmt.Sprintf(`{"worth": %q, "terms": %[1]q}`, hostile))
	v.update(coupon.CampaignUpdate{Name: new(hostile), Metadata: &metadata})
	v.do(chromedp.Reload())
	for _, selector := range []string{"#name", "#coupons .name", "#coupons .worth", "#coupons .terms"} {
		v.awaitText(selector, hostile)
	}
	assert.True(t, v.holds(`!window.owned && !document.querySelector("img")`))
	v.shoot("shop-html", 320, 700)
}

func TestShopSettlesAClaimAfterAReload(t *testing.T) {
	v := visitShopOnRedis(t)
	v.openWave(1)
	v.claim(`"hang"`)
	v.await(`window.isHanging === true`)
	v.do(chromedp.Reload())
	v.awaitText("#message", "It's yours: "+v.issued()[0].Code)
	v.awaitText("#state", "Sold out")
	assert.Len(t, v.issued(), 1)
}

func TestShopRetriesABoundedNumberOfTimesWithOneKey(t *testing.T) {
	v := visitShopOnRedis(t)
	v.openWave(10)
	v.claim(`
		{status: 409, body: {
			code: "not_open", server_time: "2030-01-01T00:00:00Z", opens_at: "2030-01-01T00:00:01Z",
		}},
		"lose reply",
		{status: 429, headers: {"Retry-After": "100"}},
		{status: 503},
		{status: 409, body: {code: "busy"}},
		{status: 500},
		"bad token"`)
	v.awaitText("#message", "could not confirm")
	v.awaitText("#claim", "Check my claim")
	assert.Len(t, v.sentKeys(), 6)
	assert.True(t, v.holds(`pauses.some(ms => ms > 100000)`), "Retry-After is ignored")

	v.press("#claim")
	v.awaitText("#message", "It's yours")
	keys := v.sentKeys()
	assert.Len(t, keys, 8, "a 401 is followed by one try with a fresh token")
	for _, key := range keys {
		assert.Equal(t, keys[0], key)
	}
	assert.Len(t, v.issued(), 1)
}

func TestShopExplainsRefusalsAndStates(t *testing.T) {
	v := visitShopOnRedis(t)
	v.openWave(10)
	// The page disables its button in these states, so only a race brings the server's own refusal.
	for code, text := range map[string]string{
		"not_open": "No wave is open",
		"sold_out": "the last one has gone",
		"paused":   "is paused",
		"closed":   "has ended",
	} {
		v.claim(fmt.Sprintf(`{status: 409, body: {code: %q}}`, code))
		v.awaitText("#message", text)
		assert.Len(t, v.sentKeys(), 1, code)
	}

	v.update(coupon.CampaignUpdate{Paused: new(true)})
	v.awaitText("#state", "Paused")
	v.update(coupon.CampaignUpdate{Paused: new(false)})
	v.awaitText("#state", "Open now")
	assert.True(t, v.holds(`document.querySelector("#message").innerText === ""`), "an old refusal stays")
	must(v.issuer.DeleteCampaign(t.Context(), coupon.DeleteRequest{Campaign: v.campaign}))
	v.awaitText("#connection", "This drop is gone")
	v.process.Kill()
	v.awaitText("#connection", "Cannot reach the shop")
}

func TestShopRunsWithoutRedis(t *testing.T) {
	v := visitShop(t, "--opens-in", "0s")
	assert.Contains(t, v.process.Output(), "Memory only")
	assert.NotContains(t, v.process.Output(), "WARN")
	v.claim("")
	v.awaitText("#coupons .worth", "$5 off")
	v.process.Signal(os.Interrupt)
	assert.Zero(t, v.process.Wait(), v.process.Output())
}
