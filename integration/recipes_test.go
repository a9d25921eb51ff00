package integration

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

// recipeBlocks returns the code blocks under one heading of docs/recipes.md.
func recipeBlocks(t *testing.T, heading string) []string {
	t.Helper()
	_, rest, _ := strings.Cut(string(must(os.ReadFile("../docs/recipes.md"))), "\n## "+heading+"\n")
	section, _, _ := strings.Cut(rest, "\n## ")
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	require.NotEmpty(t, blocks, heading)
	return blocks
}

// exampleOfRecipe builds an example, and checks that the recipe's code is quoted from it.
func exampleOfRecipe(t *testing.T, heading, name string) (program string) {
	t.Helper()
	source := strings.ReplaceAll(string(must(os.ReadFile("../examples/"+name+"/main.go"))), "\t", "")
	for _, block := range recipeBlocks(t, heading) {
		assert.Contains(t, source, strings.ReplaceAll(block, "\t", ""))
	}
	return apitest.Build(t, "examples/"+name)
}

func TestTheRecipesOfCommandsDoWhatTheySay(t *testing.T) {
	const showSneakers = "firstcome campaign show sneakers --json"
	for _, c := range []struct {
		name, heading, before, after string
		output                       []string
	}{
		{name: "daily", heading: "A daily drop", after: "firstcome campaign show daily --json",
			output: []string{`"stock":3000`, `"wave_count":30`, `"per_user_limit":0`, `"per_user_wave_limit":1`}},
		{name: "paid", heading: "Checkout with a reservation", before: "charge() { true; }", after: showSneakers,
			output: []string{`"issued":1`, `"remaining":49`}},
		{name: "declined", heading: "Checkout with a reservation", before: "charge() { false; }", after: showSneakers,
			output: []string{`"issued":0`, `"remaining":50`}},
		{name: "refunded", heading: "Checkout with a reservation", output: []string{"gave the money back"},
			before: "charge() { firstcome campaign delete sneakers --yes; }; refund() { echo gave the money back; }"},
		{name: "vip", heading: "VIP only", after: "firstcome campaign show vip --json",
			output: []string{`"issued":1`, `"owner_visible":true`, `"public":true`}},
		{name: "one gift", heading: "One from several campaigns", after: "firstcome campaign show bags --json",
			output: []string{"limit_reached", "u1 has chosen already", `"remaining":200`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			process := shell(t)(c.before + "\n" + strings.Join(recipeBlocks(t, c.heading), "") + c.after)
			finish(t, process)
			for _, text := range c.output {
				assert.Contains(t, process.Output(), text)
			}
		})
	}
}

func TestTheLeaderRecipeHandsOverAndStandsAgain(t *testing.T) {
	redistest.SkipIfShort(t)
	program, redis := exampleOfRecipe(t, "A leader", "leader"), redistest.StartDurable(t)
	locks := must(lock.New(redis.Store(), lock.Config{}))
	status := func() lock.Status { return must(locks.Inspect(t.Context(), "scheduler")) }
	start := func(name string) *apitest.Process {
		return apitest.Start(t, apitest.Command(nil, program, "-redis", redis.URL(), "-name", name))
	}
	first := start("first")
	first.Await("running the job")
	second := start("second")
	redistest.Eventually(t, "a second candidate", func() bool { return status().Waiting == 1 })
	assert.NotContains(t, second.Output(), "running the job")

	first.Signal(syscall.SIGTERM)
	finish(t, first)
	second.Await("running the job")

	lostTerm := status().Token
	must(locks.Break(t.Context(), lock.BreakRequest{Key: "scheduler", Token: lostTerm}))
	second.Await("no longer the leader")
	redistest.Eventually(t, "a new term", func() bool { return status().Token > lostTerm })
	second.Await("running the job in term " + strconv.FormatInt(status().Token, 10))
}

func TestTheGinRecipeServesTheAPIUnderItsPrefix(t *testing.T) {
	redistest.SkipIfShort(t)
	const key, campaign = "an-admin-key-for-tests", "spring/sale"
	program := exampleOfRecipe(t, "Embedding the API in a gin app", "gin")
	address := redistest.Loopback(redistest.FreePort(t))
	args := []string{"-redis", redistest.StartDurable(t).URL(), "-listen", address}
	assert.Equal(t, 1, apitest.Start(t, apitest.Command(nil, program, args...)).Wait(), "it has no key")

	app := apitest.Start(t, apitest.Command([]string{"FIRSTCOME_ADMIN_KEY=" + key}, program, args...))
	connect := func(credential string) *client.Client {
		servers := []string{"http://" + address + "/firstcome"}
		c := must(client.New(client.Config{Servers: servers, Credential: credential}))
		t.Cleanup(c.Close)
		return c
	}
	c := connect(key)
	redistest.Eventually(t, "the app", func() bool { return c.Ready(t.Context()) == nil })
	createCampaign(t, c, campaign, 1)
	code := must(c.Issue(t.Context(), ask("u1", campaign))).Value.Coupons[0].Code
	assert.Equal(t, "u1", must(c.Coupon(t.Context(), code)).User)
	_, err := connect("").Coupon(t.Context(), code)
	require.ErrorIs(t, err, client.ErrUnauthenticated)

	hello, err := http.Get("http://" + address + "/hello")
	require.NoError(t, err)
	check(hello.Body.Close())
	assert.Equal(t, http.StatusOK, hello.StatusCode)
	app.Signal(syscall.SIGTERM)
	finish(t, app)
	assert.Contains(t, app.Output(), "/hello")
	assert.NotContains(t, app.Output(), code)
}

// spoilTwoReplies returns a proxy that passes every request on. It hangs up in place of
// the first reply, and sends a 502 in place of the second.
func spoilTwoReplies(t *testing.T, server string) string {
	var replies atomic.Int64
	errHangUp := errors.New("hang up")
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(server)))
	proxy.ModifyResponse = func(*http.Response) error {
		switch replies.Add(1) {
		case 1:
			return errHangUp
		case 2:
			return errors.New("bad gateway")
		}
		return nil
	}
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		if errors.Is(err, errHangUp) {
			panic(http.ErrAbortHandler)
		}
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	return front.URL
}

func TestThePythonRecipeGetsOneCouponThoughRepliesAreLost(t *testing.T) {
	redistest.SkipIfShort(t)
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	const adminKey, serviceKey = "an-admin-key-for-tests", "a-service-key-for-tests"
	keys := []string{"FIRSTCOME_ADMIN_KEY=" + adminKey, "FIRSTCOME_SERVICE_KEY=" + serviceKey}
	server := apitest.Serve(t, keys, "--redis", redistest.StartDurable(t).URL())
	c := apitest.Client(t, client.Config{Servers: []string{server.URL}, Credential: adminKey})
	python := func(address, key string) string {
		env := []string{"FIRSTCOME_SERVER=" + address, "FIRSTCOME_SERVICE_KEY=" + key, "no_proxy=*"}
		cmd := apitest.Command(env, "python3", "-B", "-c", recipeBlocks(t, "Calling it from Python")[0])
		cmd.Dir = "../examples/python"
		process := apitest.Start(t, cmd)
		finish(t, process)
		return process.Output()
	}
	assert.Equal(t, "no coupon: not_found\n", python(server.URL, serviceKey))

	createCampaign(t, c, "spring", 10)
	output := python(spoilTwoReplies(t, server.URL), serviceKey)
	coupons := collect(t, c.Coupons(t.Context(), "spring", ""))
	require.Len(t, coupons, 1)
	assert.Equal(t, "your code is "+coupons[0].Code+"\n", output)

	assert.Contains(t, python(server.URL, "wrong"), "not known yet", "a 401 does not say that the key won nothing")
}
