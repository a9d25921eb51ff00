package integration

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

var screenshots = flag.String("screenshots", "", "a directory for pictures of the console during a rehearsal")

type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	names := []string{"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		t.Skip("needs Chromium; `make test` installs it")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.ExecPath(names[found]),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(time.Minute))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b browser) holds(script string) bool {
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](script)))
}

func (b browser) awaitText(selector, text string) {
	b.t.Helper()
	redistest.Eventually(b.t, selector+" to show "+text, func() bool {
		time.Sleep(30 * time.Millisecond)
		// A hidden element has an innerText too.
		return b.holds(fmt.Sprintf(`(e => !!e?.checkVisibility() && e.innerText.includes(%q))(document.querySelector(%q))`, text, selector))
	})
}

// focus waits until an element can take the focus, which it cannot while a dialog covers it.
func (b browser) focus(selector string) {
	b.t.Helper()
	redistest.Eventually(b.t, selector+" to take the focus", func() bool {
		return b.holds(fmt.Sprintf(`(e => (e?.focus(), e === document.activeElement))(document.querySelector(%q))`, selector))
	})
}

// press focuses an element and presses Enter; everything here is done by keyboard.
func (b browser) press(selector string) {
	b.t.Helper()
	b.focus(selector)
	b.typed("\r")
}

func (b browser) typed(keys string) { b.do(chromedp.KeyEvent(keys)) }

func (b browser) shoot(name string, width, height int64) {
	b.do(chromedp.EmulateViewport(width, height))
	assert.True(b.t, b.holds(`document.documentElement.scrollWidth <= innerWidth`), "%s scrolls sideways", name)
	if *screenshots != "" {
		check(os.WriteFile(filepath.Join(*screenshots, name+".png"), must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))), 0o600))
	}
}

func TestAnOperatorRunsADropFromTheConsole(t *testing.T) {
	redistest.SkipIfShort(t)
	b, redis, ctx := newBrowser(t), redistest.Start(t), t.Context()
	env := []string{"FIRSTCOME_ADMIN_KEY=admin"}
	server, other := apitest.Serve(t, env, "--redis", redis.URL()), apitest.Serve(t, env, "--redis", redis.URL())
	c := apitest.Client(t, client.Config{Servers: []string{other.URL}, Credential: "admin"})
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(server.URL+"/console"))
	b.awaitText("#status", "Signed out")
	b.typed("wrong\r")
	b.awaitText("#sign-in", "not accepted")
	b.typed("admin\r")
	b.awaitText("main", "No campaigns")

	b.press("#new")
	b.typed("spring\t\t2\r")
	b.awaitText("article [data-figure=remaining]", "2")
	const hostile = `<img src=x onerror="window.owned=1">`
	code := must(c.Issue(ctx, ask(hostile, "spring"))).Value.Coupons[0].Code
	b.press("article [data-do=pause]")
	b.awaitText("article .badge", "paused")
	_, err := c.Issue(ctx, ask("u", "spring"))
	require.ErrorIs(t, err, client.ErrPaused)
	b.awaitText("article .refusals", "paused 1")
	b.press("article [data-do=stock]")
	b.typed("5\r")
	b.awaitText("article [data-figure=remaining]", "6")

	b.focus("#find input")
	b.typed(hostile + "\r")
	b.awaitText("#found", hostile)
	b.press("#found button")
	b.press("#revoke .danger")
	b.awaitText("#found", "revoked")
	assert.Equal(t, "revoked", must(c.Coupon(ctx, code)).State)
	assert.True(t, b.holds(`!window.owned && !document.querySelector('main img')`))
	require.NoError(t, c.DeleteCampaign(ctx, "spring"))

	must(c.CreateCampaign(ctx, "partner", wire.CampaignSpec{Codes: "pool", OpensAt: time.Now().Add(24 * time.Hour).Truncate(time.Hour)}))
	b.awaitText("article", "partner")
	file := filepath.Join(t.TempDir(), "codes.csv")
	check(os.WriteFile(file, []byte("code\nALUM15\nALUM16\n6.9E+12\n"), 0o600))
	b.press("article [data-do=stock]")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#upload [name=file]"), []string{file}))
	b.press("#upload .primary")
	b.awaitText("#upload", "2 new, 0 duplicates, 1 rejected")
	b.awaitText("#upload", "The header is on line 1. The codes are in column 1")
	assert.Zero(t, must(c.Campaign(ctx, "partner")).Stock)
	b.shoot("upload", 1280, 800)
	b.press("#upload .primary")
	b.awaitText("article [data-figure=remaining]", "2")
	b.press("article [data-do=withdraw]")
	b.do(chromedp.SendKeys(chromedp.CSS("#withdraw [name=code]"), "alum16"))
	b.press("#withdraw .primary")
	b.awaitText("article [data-figure=remaining]", "1")

	must(c.CreateSequence(ctx, "orders", wire.SequenceSpec{}))
	for n := range 7 {
		must(c.CreateTicket(ctx, "orders", wire.TicketRequest{Queue: []string{"pack", "ship"}[n%2]}))
	}
	hour := wire.Duration(time.Hour)
	must(c.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{"ledger"}, Owner: "nightly-report", TTL: &hour}))
	apitest.Start(t, apitest.Command(nil, apitest.Binary(t), "lock", "run", "--redis", redis.URL(), "--owner", "backup", "ledger", "--", "true"))
	b.awaitText("#locks", "nightly-report\tbackup")
	b.awaitText("#queues", "orders / pack\t4")

	// The rehearsal goes through the other server, so the chart must cover both.
	users := map[bool]int{false: 30_000, true: 900_000}[*screenshots != ""]
	apitest.Start(t, apitest.Command(env, apitest.Binary(t), "rehearse", "--server", other.URL, "--namespace", "default", "--keep", "--stock", strconv.Itoa(users), "--users", strconv.Itoa(users)))
	redistest.Eventually(t, "the chart", func() bool { return b.holds(`/peak [1-9]/.test(document.body.innerText)`) })
	if *screenshots != "" {
		b.do(chromedp.Evaluate[chromedp.Void](`document.querySelector('#found').replaceChildren(); document.querySelector('#find').reset(); document.activeElement.blur()`))
		time.Sleep(45 * time.Second) // for the chart to fill
	}
	b.shoot("console", 1280, 720)
	b.shoot("phone", 375, 700)
	server.Kill()
	b.awaitText("#status", "Cannot reach the server")
}
