package api_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestMain(m *testing.M) {
	modeOnImport = gin.Mode()
	gin.SetMode(gin.TestMode)
	goleak.VerifyTestMain(m, redistest.DriverGoroutines...)
}

var modeOnImport string

// site is a server on a real socket, with its own Redis.
type site struct {
	t             *testing.T
	url, adminURL string
	redis         *redistest.Server
	http          *http.Client
	stop          func()
}

func newSite(t *testing.T, config api.Config) *site {
	t.Helper()
	return (&site{t: t, redis: redistest.Start(t)}).another(config)
}

// another returns a second server on the same Redis.
func (s *site) another(config api.Config) *site {
	t := s.t
	server, err := api.New(s.redis.Store(), config)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	admin, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan struct{})
	go func() {
		defer close(served)
		assert.NoError(t, server.Serve(ctx, listener, admin))
	}()
	stop := func() {
		cancel()
		<-served
	}
	t.Cleanup(stop)
	return &site{
		t: t, url: "http://" + listener.Addr().String(), adminURL: "http://" + admin.Addr().String(),
		redis: s.redis, http: apitest.HTTPClient(t), stop: stop,
	}
}

type answer struct {
	t      *testing.T
	status int
	header http.Header
	text   string
}

// do sends a request such as "GET /path", with headers such as "Name: value".
func (s *site) do(line, body string, headers ...string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	response, err := s.http.Do(request)
	require.NoError(s.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return answer{s.t, response.StatusCode, response.Header, string(text)}
}

func (a answer) is(status int) answer {
	a.t.Helper()
	require.Equal(a.t, status, a.status, a.text)
	return a
}

func (a answer) refused(status int, code string) wire.Problem {
	a.t.Helper()
	problem := as[wire.Problem](a.is(status))
	require.Equal(a.t, code, problem.Code, a.text)
	return problem
}

func (a answer) replayed() bool { return a.header.Get("Idempotent-Replayed") == "true" }

func as[T any](a answer) (value T) {
	a.t.Helper()
	require.NoError(a.t, json.Unmarshal([]byte(a.text), &value), a.text)
	return value
}

func (s *site) win(user, campaign string) wire.Coupon {
	s.t.Helper()
	body, err := json.Marshal(wire.IssueRequest{User: user, Campaigns: []string{campaign}})
	require.NoError(s.t, err)
	return as[wire.Grant](s.do("POST /v1/coupons", string(body)).is(201)).Coupons[0]
}

// later sends a request in the background.
func (s *site) later(line, body string, headers ...string) <-chan answer {
	done := make(chan answer, 1)
	go func() {
		defer close(done)
		done <- s.do(line, body, headers...)
	}()
	return done
}

func (s *site) awaitLine(campaign string, length int64, headers ...string) {
	s.t.Helper()
	redistest.Eventually(s.t, "the line", func() bool {
		return as[wire.Campaign](s.do("GET /v1/campaigns/"+campaign, "", headers...)).Waiting == length
	})
}

// lines collects a log.
type lines struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lines) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func (l *lines) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(text)
}

func (l *lines) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
