package bench

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

const (
	programCrowd = 100_000
	// serverCrowd is small enough for a descriptor limit of 20,000.
	serverCrowd = 12_000
)

// playCrowd is a program whose callers each join a line again as soon as they are served. It ends by itself.
func playCrowd(kindName, url string) {
	ctx, cancel := context.WithTimeout(background, 2*time.Minute)
	st, err := store.Open(ctx, url, store.Config{AllowDataLoss: true})
	if err != nil {
		log.Panic(err)
	}
	for _, kind := range lineKinds {
		if kind.name == kindName {
			startCrowd(ctx, kind.pass(st), programCrowd)
		}
	}
	<-ctx.Done()
	cancel()
	os.Exit(0)
}

// BenchmarkWaiters shows the memory of a crowd, and what it costs the next caller when it dies.
func BenchmarkWaiters(b *testing.B) {
	server := redistest.Start(b)
	for _, distance := range []time.Duration{0, time.Millisecond} {
		url := urlAt(b, server, distance)
		for _, kind := range lineKinds {
			server.Do("flushall")
			fmt.Printf("\n%s: a program with %d waiters, with Redis %v away\n", kind.name, programCrowd, distance)
			measureProgram(b, server, url, kind)
		}
	}
	server.Do("flushall")
	measureServer(b, server)
}

func measureProgram(b *testing.B, server *redistest.Server, url string, kind lineKind) {
	st := openAt(b, url)
	defer func() { require.NoError(b, st.Close()) }()
	l := kind.make(b, st)
	open := l.block()
	start := func() *apitest.Process {
		program := apitest.Start(b, apitest.Command([]string{"CROWD=" + kind.name, "CROWD_REDIS=" + url}, os.Args[0]))
		awaitLength(b, l, programCrowd)
		return program
	}
	program := start()
	fmt.Printf("  Redis holds %.0f MB\n", usedMemory(b, server)/1e6)
	open()
	time.Sleep(lineSpan)
	atMost("the program's peak MB", peakMegabytes(b, program), 1500)

	program.Kill()

	// This crowd dies while it is only waiting, so no dead holder adds its TTL.
	server.Do("flushall")
	open = kind.make(b, st).block()
	program = start()
	program.Kill()
	died := time.Now()
	open()
	require.NoError(b, kind.pass(st)(background, 0))
	atMost("seconds from its death until the next caller is served", time.Since(died).Seconds(), 3)
}

func measureServer(b *testing.B, redis *redistest.Server) {
	st := redis.Store()
	l := campaignLine(b, st)
	open := l.block()
	server := serve(b, withKey, "--redis", redis.URL(), "--max-conns-per-ip", "0")
	var group sync.WaitGroup
	for range serverCrowd {
		conn := dial(b, server.URL)
		group.Go(func() {
			defer func() { _ = conn.Close() }()
			_, _ = conn.issue() // the count below shows whether it won
		})
	}
	awaitLength(b, l, serverCrowd)
	open()
	group.Wait()
	issuer, err := coupon.New(st, coupon.Config{})
	require.NoError(b, err)
	campaign, err := issuer.Campaign(background, "drop")
	require.NoError(b, err)
	require.EqualValues(b, serverCrowd, campaign.Issued)
	peak := peakMegabytes(b, server.Process)
	fmt.Printf("\nA server with %d waiting requests: %.0f MB at its peak\n", serverCrowd, peak)
	atMost("MB for 100,000, extrapolated", peak*programCrowd/serverCrowd, 1500)
}
