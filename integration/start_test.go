package integration

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// onPath returns an environment whose PATH has these shell scripts first. In them, $REAL is a real Redis.
func onPath(t *testing.T, scripts map[string]string) []string {
	bin := t.TempDir()
	for name, script := range scripts {
		check(os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	}
	return []string{"PATH=" + bin, "REAL=" + redistest.Binary(t)}
}

const (
	realRedis    = `exec "$REAL" "$@"`
	tellsVersion = `[ "$1" = --version ] && exec "$REAL" "$@"` + "\n"
	redis6       = `echo "Redis server v=6.0.16 sha=00000000:0 bits=64"`
)

func serveOnce(t *testing.T, env []string, args ...string) string {
	output, status := apitest.Run(t, env, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	assert.Equal(t, 1, status, output)
	return output
}

// statusOf returns 0 if there is no answer.
func statusOf(method, url, credential string) int {
	request := must(http.NewRequest(method, url, nil))
	request.Header.Set("Authorization", "Bearer "+credential)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	_, _ = io.Copy(io.Discard, response.Body)
	_ = response.Body.Close()
	return response.StatusCode
}

func snapshotWithACampaign(t *testing.T) []byte {
	source := redistest.StartDurable(t)
	issuer := must(coupon.New(source.Store(), coupon.Config{}))
	_, _, err := issuer.CreateCampaign(t.Context(), "a", coupon.CampaignSpec{Stock: 2})
	check(err)
	must(issuer.Issue(t.Context(), coupon.Request{User: "u", Campaigns: []string{"a"}}))
	source.Do("save")
	return must(os.ReadFile(filepath.Join(source.Client.ConfigGet(t.Context(), "dir").Val()["dir"], "dump.rdb")))
}

func TestThePrivateRedisLoadsALoneSnapshotOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	env := onPath(t, map[string]string{"redis-server": realRedis})
	whole, dir := snapshotWithACampaign(t), t.TempDir()
	path := filepath.Join(dir, "dump.rdb")
	for _, damaged := range [][]byte{nil, whole[:len(whole)/2], []byte("not a snapshot")} {
		check(os.WriteFile(path, damaged, 0o600))
		assert.Contains(t, serveOnce(t, env, "--data-dir", dir), "dump.rdb")
	}
	check(os.WriteFile(path, whole, 0o600))
	server := apitest.Serve(t, env, "--data-dir", dir)
	c := clientOf(t, server)
	assert.EqualValues(t, 2, must(c.Issue(t.Context(), ask("v", "a"))).Value.Coupons[0].Rank)
	server.Restart()
	assert.EqualValues(t, 2, must(c.Campaign(t.Context(), "a")).Issued, "the snapshot is loaded only once")
	assert.Equal(t, whole, must(os.ReadFile(path)))
	stop(t, server)
}

func stop(t *testing.T, server *apitest.Server) {
	server.Signal(syscall.SIGTERM)
	require.Zero(t, server.Wait(), server.Output())
}

func TestThePrivateRedisIsOneThatWorks(t *testing.T) {
	t.Parallel()
	cannotRead := tellsVersion + `echo "Wrong signature trying to load DB from file"; exit 1`
	for script, cause := range map[string]string{redis6: "version 6.0.16, which is too old",
		cannotRead: "Wrong signature"} {
		alone := onPath(t, map[string]string{"redis-server": script})
		assert.Contains(t, serveOnce(t, alone, "--data-dir", t.TempDir()), cause)

		both := onPath(t, map[string]string{"redis-server": script, "valkey-server": realRedis})
		server := apitest.Serve(t, both, "--data-dir", t.TempDir())
		assert.Contains(t, server.Output(), "syncs every write")
		stop(t, server)
	}
}

func TestThePrivateRedisSaysWhenItCannotWrite(t *testing.T) {
	t.Parallel()
	env := onPath(t, map[string]string{"redis-server": "trap '' XFSZ; ulimit -f 64\n" + realRedis})
	server := apitest.Serve(t, env, "--data-dir", t.TempDir())
	createCampaign(t, clientOf(t, server), "a", 1_000_000)
	user := 0
	redistest.Eventually(t, "the file to fill", func() bool {
		user++
		body := strings.NewReader(fmt.Sprintf(`{"user":"%d","wait":"0s"}`, user))
		response, err := http.Post(server.URL+"/v1/coupons?campaign=a", "", body)
		require.NoError(t, err)
		_ = response.Body.Close()
		return strings.Contains(server.Output(), "the private Redis stopped")
	})
	assert.Regexp(t, "File too large|Short write while writing", server.Output())
	stop(t, server)
}

func TestWhileThePrivateRedisLoadsTheServerIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	gate := filepath.Join(t.TempDir(), "gate")
	check(syscall.Mkfifo(gate, 0o600))
	env := onPath(t, map[string]string{"redis-server": tellsVersion + "read -r _ <" + gate + "\n" + realRedis})
	address := redistest.Loopback(redistest.FreePort(t))
	url := "http://" + address
	process := apitest.Start(t, apitest.Command(env, apitest.Binary(t), "serve", "--listen", address, "--data-dir",
		t.TempDir()))
	redistest.Eventually(t, "liveness", func() bool { return statusOf("HEAD", url+"/healthz", "") == 200 })
	assert.Equal(t, 503, statusOf("GET", url+"/readyz", ""))
	assert.Equal(t, 503, statusOf("POST", url+"/v1/coupons", ""))

	check(os.WriteFile(gate, []byte("\n"), 0o600))
	redistest.Eventually(t, "readiness", func() bool {
		status := statusOf("GET", url+"/readyz", "")
		require.Contains(t, []int{200, 503}, status, "no connection is dropped in the handover")
		return status == 200
	})
	stop(t, &apitest.Server{Process: process})
}

func TestRequireRedisKeepsTheInProcessEngineToLoopback(t *testing.T) {
	env := append([]string{"FIRSTCOME_REQUIRE_REDIS=true", "FIRSTCOME_ADMIN_KEY=an-admin-key-for-tests"}, noRedis...)
	assert.Contains(t, serveOnce(t, env, "--listen", ":0"), "pass --redis")
	assert.Contains(t, apitest.Serve(t, env, "--data-dir", t.TempDir()).Output(), "in-process engine")
	assert.Contains(t, string(must(os.ReadFile("../Dockerfile"))), "FIRSTCOME_REQUIRE_REDIS=true")
}

func TestADrainingServerIsNotReadyButStillServes(t *testing.T) {
	t.Parallel()
	redis := redistest.StartDurable(t)
	server := apitest.Serve(t, nil, "--redis", redis.URL(), "--drain", "10m")
	assert.Equal(t, 200, statusOf("GET", server.URL+"/readyz", ""))
	server.Signal(syscall.SIGTERM)
	server.Await("draining")
	assert.Equal(t, 503, statusOf("GET", server.URL+"/readyz", ""))
	assert.Equal(t, 200, statusOf("GET", server.URL+"/healthz", ""))
	response, err := http.Get(server.URL + "/v1/campaigns")
	require.NoError(t, err)
	_ = response.Body.Close()
	assert.Equal(t, 200, response.StatusCode)
	assert.True(t, response.Close, "the client is sent elsewhere")
}

// A proxy can safely send a write elsewhere only if it never got a connection.
func TestAServerThatDrainsAnswersEveryConnectionThatItGot(t *testing.T) {
	redistest.SkipIfShort(t)
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere, closing a listener resets the connections that are not yet accepted")
	}
	t.Parallel()
	server := apitest.Serve(t, nil, "--redis", redistest.StartDurable(t).URL(), "--drain", "100ms")
	for range 5 {
		var callers sync.WaitGroup
		for range 32 {
			callers.Go(func() { askUntilRefused(t, strings.TrimPrefix(server.URL, "http://")) })
		}
		stop(t, server)
		callers.Wait()
		server.Restart()
	}
}

func askUntilRefused(t *testing.T, address string) {
	for {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		_, _ = io.WriteString(conn, "GET /healthz HTTP/1.0\r\nHost: localhost\r\n\r\n")
		answer, err := io.ReadAll(conn)
		_ = conn.Close()
		if !assert.Contains(t, string(answer), "200 OK", err) {
			return
		}
	}
}
