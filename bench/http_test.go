package bench

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

const serviceKey = "a-service-key-for-the-benchmark"

var withKey = []string{"FIRSTCOME_SERVICE_KEY=" + serviceKey}

// serveBaseline is the whole life of this binary when it is run as a baseline:
// a gin handler that runs one script a request, or with no Redis only parses and answers.
func serveBaseline(address, redisAddress string) {
	rdb, router := redis.NewClient(&redis.Options{Addr: redisAddress, PoolSize: callers}), gin.New()
	router.POST("/v1/coupons", func(c *gin.Context) {
		var in struct {
			User      string   `json:"user"`
			Campaigns []string `json:"campaigns"`
		}
		reply, err := []string{"ok", "ACDEFGHJKMNPQR"}, c.ShouldBindJSON(&in)
		if err == nil && redisAddress != "" {
			reply, err = issueSingle(c.Request.Context(), rdb, in.User, c.GetHeader("Idempotency-Key"))
		}
		if err != nil {
			c.Status(http.StatusInternalServerError)
			return
		}
		c.JSON(http.StatusCreated, struct {
			Coupons []coupon.Coupon `json:"coupons"`
		}{[]coupon.Coupon{{
			Campaign: in.Campaigns[0], Code: reply[1], User: in.User, Rank: 1, State: coupon.Issued,
			IssuedAt: time.Now(),
		}}})
	})
	listener, err := net.Listen("tcp", address)
	fmt.Println("serving", err)
	panic(http.Serve(listener, router))
}

// baseline starts one with its collector spaced out, as firstcome's is.
func baseline(b *testing.B, redisAddress string) string {
	address := redistest.Loopback(redistest.FreePort(b))
	env := []string{"BASELINE=" + address, "BASELINE_REDIS=" + redisAddress, "GOGC=800"}
	apitest.Start(b, apitest.Command(env, os.Args[0])).Await("serving <nil>")
	return "http://" + address
}

// served measures a firstcome server on a new drop, which is sold out from the start if stock is 0.
func served(b *testing.B, server *redistest.Server, url string, stock int64, crowd load) func() float64 {
	st := server.Store()
	return func() float64 {
		issuer := newDrop(b, server, st, coupon.CampaignSpec{Stock: stock})
		rate, count := crowd.hammer(b, url, map[bool]int{true: 201, false: 409}[stock > 0])
		audited(b, issuer, min(count, stock))
		return rate
	}
}

func BenchmarkHTTP(b *testing.B) {
	for _, c := range []struct {
		title  string
		args   []string
		target float64
	}{
		{"in memory", nil, 1.4},
		{"with appendfsync always", []string{"--appendonly", "yes", "--appendfsync", "always"}, 1.8},
	} {
		server := redistest.Start(b, c.args...)
		ours := serve(b, withKey, "--redis", server.URL()).URL
		single, bare := baseline(b, server.Addr()), baseline(b, "")
		rates := race("Issuing over HTTP, 256 connections, "+c.title,
			rival{"firstcome", served(b, server, ours, plenty, steady)},
			rival{"firstcome, sold out", served(b, server, ours, 0, steady)},
			rival{"gin, one script a request", func() float64 {
				resetSingle(server)
				rate, count := steady.hammer(b, single, 201)
				require.Equal(b, count, server.Client.LLen(background, "ranks").Val())
				return rate
			}},
			rival{"gin, only parsing and answering", func() float64 {
				rate, _ := steady.hammer(b, bare, 201)
				return rate
			}})
		if atLeast("against one script a request", rates[0]/rates[2], c.target); c.args == nil {
			atLeast("against only parsing and answering", rates[0]/rates[3], 0.65)
			atLeast("sold out, against the same", rates[1]/rates[3], 0.7)
		}
	}
}

func BenchmarkAdmission(b *testing.B) {
	server := redistest.Start(b)
	serve := func(env []string, flags string) string {
		return serve(b, env, append(strings.Fields(flags), "--redis", server.URL())...).URL
	}
	limited := serve(withKey, "--ip-rate 1e9 --user-rate 1e9 --max-inflight-per-user 8")
	usual := serve(withKey, "")
	open := serve(nil, "--max-inflight 0 --max-conns-per-ip 0")
	// The difference is smaller than the noise of one round.
	rates := raceOver(3**rounds, "The cost of admission and key checks",
		rival{"a service key and every limit, set high", served(b, server, limited, plenty, steady)},
		rival{"a service key and the defaults", served(b, server, usual, plenty, steady)},
		rival{"open, every limit off", served(b, server, open, plenty, steady)})
	atLeast("throughput kept by default", rates[1]/rates[2], 0.9)
	atLeast("throughput kept with every limit", rates[0]/rates[2], 0.9)
}

func BenchmarkOverload(b *testing.B) {
	// This server's capacity is 128 requests at work, and the eight times as many that may queue in any case.
	const inflight, spans = 128, 10
	const capacity = 9 * inflight
	server := redistest.Start(b)
	flags := []string{"--redis", server.URL(), "--max-inflight", strconv.Itoa(inflight), "--max-conns-per-ip", "0"}
	small, bare := serve(b, withKey, flags...).URL, baseline(b, "")
	// A client that is refused ignores Retry-After, which is the worse case.
	atOnce := func(time.Duration) time.Duration { return 0 }
	ours := func(name string, connections int) rival {
		return rival{name, served(b, server, small, plenty,
			load{connections: connections, spans: spans, pause: atOnce})}
	}
	gins := func(name string, connections int) rival {
		return rival{name + ", gin only parsing and answering", func() float64 {
			rate, _ := load{connections: connections, spans: spans, pause: atOnce}.hammer(b, bare, 201)
			return rate
		}}
	}
	rates := raceOver(longRounds(), "Successful answers under overload",
		ours("256 connections", callers), ours("at capacity", capacity),
		ours("3 times", 3*capacity), ours("10 times", 10*capacity),
		gins("256 connections", callers), gins("3 times", 3*capacity), gins("10 times", 10*capacity))
	peak := slices.Max(rates[:4])
	atLeast("against the peak, at 3 times capacity", rates[2]/peak, 0.8)
	atLeast("against the peak, at 10 times capacity", rates[3]/peak, 0.8)
	fmt.Printf("  => gin against its own rate at 256 connections: %.2f and %.2f\n",
		rates[5]/rates[4], rates[6]/rates[4])
}

func cpuSeconds(b *testing.B, p *apitest.Process) float64 {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.Cmd.Process.Pid))
	require.NoError(b, err)
	fields := strings.Fields(string(stat))
	user, _ := strconv.ParseFloat(fields[13], 64)
	system, _ := strconv.ParseFloat(fields[14], 64)
	return (user + system) / 100
}

func BenchmarkStorm(b *testing.B) {
	redis := redistest.Start(b)
	server := serve(b, withKey, "--redis", redis.URL(), "--max-conns-per-ip", "0")
	fmt.Println("\nStorms")
	served(b, redis, server.URL, plenty, load{connections: 10_000, spans: 8, pause: asTold})()
	atMost("peak MB with 10,000 connections asking", peakMegabytes(b, server.Process), 500)

	address := redistest.Loopback(redistest.FreePort(b))
	full := apitest.Start(b, apitest.Command(mayLoseData(withKey), "sh", "-c", `ulimit -n 256 && exec "$@"`, "sh",
		apitest.Binary(b), "serve", "--redis", redis.URL(), "--listen", address, "--max-conns-per-ip", "0"))
	full.Await("serving")
	for range 3000 {
		conn := dial(b, address)
		defer func() { _ = conn.Close() }()
	}
	before := cpuSeconds(b, full)
	time.Sleep(3 * time.Second)
	atMost("share of a core, with 256 descriptors and 3,000 connections outside", (cpuSeconds(b, full)-before)/3, 0.05)
}

func BenchmarkAcceptors(b *testing.B) {
	redis := redistest.Start(b)
	st := redis.Store()
	shared := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1) })
	}}
	with := func(acceptors int) rival {
		return rival{fmt.Sprint(acceptors, " on SO_REUSEPORT"), func() float64 {
			newDrop(b, redis, st, coupon.CampaignSpec{})
			ctx, cancel := context.WithCancel(background)
			var group sync.WaitGroup
			defer group.Wait()
			defer cancel()
			address := redistest.Loopback(redistest.FreePort(b))
			server, err := api.New(st, api.Config{})
			require.NoError(b, err)
			for range acceptors {
				listener, err := shared.Listen(ctx, "tcp", address)
				require.NoError(b, err)
				group.Go(func() { _ = server.Serve(ctx, listener, nil) })
			}
			return repeat(b, callers, 6000, func(int, int64) error {
				conn := dial(b, address)
				defer func() { _ = conn.Close() }()
				_, err := conn.issue()
				return err
			})
		}}
	}
	race("Acceptors, with a new connection for each request", with(1), with(2), with(4))
}
