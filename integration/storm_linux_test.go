package integration

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// stormed is a server with credentials, an admin listener and a public campaign.
type stormed struct {
	*apitest.Process
	t                 *testing.T
	address, adminURL string
	admin             *client.Client
	redis             *redistest.Server
}

const stormKey, stormSecret = "the-admin-key-of-a-storm", "the-secret-that-signs-a-storms-tokens"

func newStormed(t *testing.T, descriptors int) *stormed {
	s := &stormed{
		t:        t,
		redis:    redistest.StartDurable(t),
		address:  redistest.Loopback(redistest.FreePort(t)),
		adminURL: "http://" + redistest.Loopback(redistest.FreePort(t)),
	}
	env := []string{"FIRSTCOME_ADMIN_KEY=the-admin-key-before," + stormKey, "FIRSTCOME_JWT_SECRET=" + stormSecret}
	s.Process = apitest.Start(t, apitest.Command(env,
		"sh", "-c", `ulimit -n "$0" && exec "$@"`, strconv.Itoa(descriptors),
		apitest.Binary(t), "serve", "--redis", s.redis.URL(),
		"--listen", s.address, "--admin-listen", s.adminURL[len("http://"):]))
	s.Await("serving")
	s.admin = apitest.Client(t, client.Config{Servers: []string{s.adminURL}, Credential: stormKey})
	must(s.admin.CreateCampaign(t.Context(), "a", wire.CampaignSpec{Stock: new(int64(1000)), Public: true}))
	return s
}

// dial connects from 127.0.0.<from>.
func (s *stormed) dial(from int) net.Conn {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, byte(from))}, Timeout: time.Minute}
	conn, err := dialer.Dial("tcp", s.address)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// ask sends a shopper's request and returns the status, or 0 if there is no polite answer.
func (s *stormed) ask(conn net.Conn, user string) int {
	claims := jwt.RegisteredClaims{Subject: user, ExpiresAt: jwt.NewNumericDate(time.Now().Add(time.Hour))}
	token := must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(stormSecret)))
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintf(conn, "POST /v1/coupons?campaign=a HTTP/1.1\r\nHost: shop\r\n"+
		"Authorization: Bearer %s\r\nContent-Length: 0\r\n\r\n", token)
	response, err := http.ReadResponse(bufio.NewReaderSize(conn, 512), nil)
	if err != nil || response.Body.Close() != nil ||
		response.StatusCode >= 429 && response.Header.Get("Retry-After") == "" {
		return 0
	}
	return response.StatusCode
}

func (s *stormed) metrics() string {
	response, err := apitest.HTTPClient(s.t).Get(s.adminURL + "/metrics")
	require.NoError(s.t, err)
	defer func() { _ = response.Body.Close() }()
	return string(must(io.ReadAll(response.Body)))
}

func (s *stormed) awaitZeroCounters() {
	held := regexp.MustCompile(`firstcome_(inflight|queued|users_inflight|connections{listener="public"})\S* [1-9]`)
	for deadline := time.Now().Add(time.Minute); held.MatchString(s.metrics()); time.Sleep(100 * time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), held.FindString(s.metrics()))
	}
}

func TestTenThousandConnectionsAtOnceAreAllAnswered(t *testing.T) {
	redistest.SkipIfShort(t)
	const crowd = 10_000
	var descriptors syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &descriptors))
	if descriptors.Cur < crowd+2000 {
		t.Skip("needs ulimit -Hn of 12000 or more")
	}
	s := newStormed(t, crowd+2000)
	var mu sync.Mutex
	var answered sync.WaitGroup
	answered.Add(crowd)
	statuses := map[int]int{}
	inParallel(crowd, crowd, func(i int) {
		conn := s.dial(1 + i%200)
		status := s.ask(conn, strconv.Itoa(i))
		mu.Lock()
		statuses[status]++
		mu.Unlock()
		answered.Done()
		answered.Wait() // every connection stays open until the last is answered
		_ = conn.Close()
	})
	assert.Equal(t, 1000, statuses[201])
	assert.Equal(t, crowd-1000, statuses[409]+statuses[429]+statuses[503], statuses)
	assert.True(t, must(s.admin.AuditCampaign(t.Context(), "a")).OK)
	s.awaitZeroCounters()
}

func TestAFullServerStillReachesRedisAndRecovers(t *testing.T) {
	redistest.SkipIfShort(t)
	s := newStormed(t, 256)
	var conns []net.Conn
	for i := range 1500 {
		conns = append(conns, s.dial(1+i%50))
	}
	redistest.Eventually(t, "the cap", func() bool {
		return strings.Contains(s.metrics(), `firstcome_refusals_total{reason="connections"}`)
	})
	s.redis.Do("client", "kill", "type", "normal")
	require.NoError(t, s.admin.Ready(t.Context()))
	must(s.admin.Issue(t.Context(), ask("during", "a")))
	for _, conn := range conns {
		_ = conn.Close()
	}
	redistest.Eventually(t, "recovery", func() bool {
		conn := s.dial(99)
		defer func() { _ = conn.Close() }()
		return s.ask(conn, "after") == 201
	})
	assert.NotContains(t, s.Output(), "too many open files")
	s.awaitZeroCounters()
}

func TestHoardersHammersAndSlowClientsDoNotKeepOutAUser(t *testing.T) {
	redistest.SkipIfShort(t)
	s := newStormed(t, 4000) // about 3,300 connections, half of them from any one address
	var conns []net.Conn
	for range 2500 {
		conns = append(conns, s.dial(2))
	}
	for i := range 1000 {
		slow := s.dial(10 + i%100)
		conns = append(conns, slow)
		const inHeaders = "POST /v1/coupons HTTP/1.1\r\nHo"
		inBody := inHeaders + "st: a\r\nAuthorization: Bearer " + stormKey + "\r\nContent-Length: 99\r\n\r\n{"
		fmt.Fprint(slow, []string{inHeaders, inBody}[i%2])
	}
	var throttled atomic.Int64
	inParallel(2000, 20, func(i int) {
		user, from := "hammer", 3
		if i%100 == 99 {
			user, from = strconv.Itoa(i), 4
		}
		conn := s.dial(from)
		defer func() { _ = conn.Close() }()
		if status := s.ask(conn, user); user != "hammer" {
			assert.Equal(t, 201, status)
		} else if status == 429 {
			throttled.Add(1)
		}
	})
	assert.Greater(t, throttled.Load(), int64(1000))
	assert.Contains(t, s.metrics(), `reason="connections_per_ip"`)
	for _, conn := range conns {
		_ = conn.Close()
	}
	s.awaitZeroCounters()
}

func TestARollingRestartLosesAndDuplicatesNothing(t *testing.T) {
	redistest.SkipIfShort(t)
	servers, _ := fleet(t, 2, redistest.StartDurable(t).URL())
	clients := []*client.Client{persistent(t, servers[0], servers[1]), persistent(t, servers[1], servers[0])}
	createCampaign(t, clients[0], "a", 1_000_000)
	var won winners
	var rolling sync.Mutex
	inParallel(6000, 64, func(i int) {
		if i == 1000 || i == 3000 {
			rolling.Lock()
			server := servers[i/3000]
			server.Signal(syscall.SIGTERM)
			assert.Zero(t, server.Wait())
			assert.False(t, strings.Contains(server.Output(), "ERROR"), server.Output())
			server.Restart()
			rolling.Unlock()
		}
		if result, err := clients[i%2].Issue(t.Context(), ask(strconv.Itoa(i), "a")); assert.NoError(t, err) {
			won.add(t, result.Value.Coupons[0])
		}
	})
	agree(t, clients[0], "a", 6000, won.coupons)
}
