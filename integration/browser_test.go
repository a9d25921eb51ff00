package integration

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

var screenshots = flag.String("screenshots", "", "a directory for pictures of the console")

type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	names := []string{
		"chromium", "chromium-browser", "google-chrome", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		t.Skip("needs Chromium; `make test` installs it")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.NoSandbox,
		chromedp.ExecPath(names[found]),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WSURLReadTimeout(time.Minute))...)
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
	// A hidden element has an innerText too.
	const script = `(e => !!e?.checkVisibility() && e.innerText.includes(%q))(document.querySelector(%q))`
	b.await(selector+" to show "+text, fmt.Sprintf(script, text, selector))
}

func (b browser) logPageIfFailed() {
	if b.t.Failed() {
		b.t.Log(b.text("body"))
	}
}

func (b browser) text(selector string) string {
	script := fmt.Sprintf(`document.querySelector(%q).innerText`, selector)
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[string](script)))
}

// texts returns the text of each visible element that a selector matches.
func (b browser) texts(selector string) []string {
	const script = `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText)`
	return must(chromedp.Run(b.ctx, chromedp.Evaluate[[]string](fmt.Sprintf(script, selector))))
}

func (b browser) await(what, script string) {
	b.t.Helper()
	defer b.logPageIfFailed()
	redistest.Eventually(b.t, what, func() bool {
		time.Sleep(30 * time.Millisecond)
		return b.holds(script)
	})
}

// focus waits until an element can take the focus, which it cannot while a dialog covers it.
func (b browser) focus(selector string) {
	b.t.Helper()
	redistest.Eventually(b.t, selector+" to take the focus", func() bool {
		const focus = `(e => (e?.focus(), e === document.activeElement))(document.querySelector(%q))`
		return b.holds(fmt.Sprintf(focus, selector))
	})
}

// press focuses an element and presses Enter; everything here is done by keyboard.
func (b browser) press(selector string) {
	b.t.Helper()
	b.focus(selector)
	b.typed("\r")
}

func (b browser) typed(keys string) { b.do(chromedp.KeyEvent(keys)) }

// choose presses the first button or link with a text inside an element.
func (b browser) choose(selector, text string) {
	b.t.Helper()
	const script = `(e => (e?.focus(), e === document.activeElement))(
		[...document.querySelectorAll(%q)].find(e => e.innerText === %q))`
	b.await(text+" in "+selector, fmt.Sprintf(script, selector+" :is(a, button)", text))
	b.typed("\r")
}

// fill sets a field without the keyboard, on which dates and choices depend on the locale.
func (b browser) fill(selector, value string) {
	b.t.Helper()
	b.focus(selector)
	const script = `(e => {
		e.value = %q;
		for (const type of ['input', 'change']) e.dispatchEvent(new Event(type, {bubbles: true}));
	})(document.activeElement)`
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(script, value)))
}

// forbidErrors fails the test if a script throws, or if the content security policy has to block anything.
func (b browser) forbidErrors() {
	b.do() // starts the browser, which must not belong to the context below
	ctx, stop := context.WithCancel(b.ctx)
	messages := chromedp.Console(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.IsException() || message.Source == "security" {
				b.t.Errorf("the page reported: %s", message)
			}
		}
	})
	b.t.Cleanup(func() {
		stop()
		watcher.Wait()
	})
}

func (b browser) shoot(name string, width, height int64) {
	b.do(chromedp.EmulateViewport(width, height))
	assert.True(b.t, b.holds(`document.documentElement.scrollWidth <= innerWidth`), "%s scrolls sideways", name)
	if *screenshots != "" {
		picture := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
		check(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}
