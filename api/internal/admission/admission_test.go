package admission

import (
	"bytes"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// failing is a listener that gives these errors and is then closed.
type failing struct {
	net.Listener
	errs []error
}

func (f *failing) Accept() (net.Conn, error) {
	if len(f.errs) == 0 {
		return nil, net.ErrClosed
	}
	err := f.errs[0]
	f.errs = f.errs[1:]
	return nil, &net.OpError{Op: "accept", Err: err}
}

func TestAcceptTellsErrorsApart(t *testing.T) {
	for errno, want := range map[syscall.Errno]time.Duration{
		syscall.ECONNABORTED: 0, syscall.EMFILE: 3275 * time.Millisecond,
		syscall.ENOBUFS: 3275 * time.Millisecond, syscall.ENOMEM: 3275 * time.Millisecond,
	} {
		synctest.Test(t, func(t *testing.T) { // on a simulated clock
			inner := &failing{}
			for range 10 {
				inner.errs = append(inner.errs, errno)
			}
			var log bytes.Buffer
			start := time.Now()
			logger := slog.New(slog.NewTextHandler(&log, nil))
			_, err := NewListener(inner, ListenerConfig{Max: 1, Logger: logger}).Accept()
			require.ErrorIs(t, err, net.ErrClosed)
			assert.Equal(t, want, time.Since(start))
			assert.Equal(t, min(int(want), 1), strings.Count(log.String(), "\n"))
		})
	}
}

func TestTheQueueIsFIFOAndBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, order := NewGate(1, 3, time.Second), make(chan int, 3)
		require.True(t, gate.Enter(t.Context()))
		for n := range 3 {
			go func() {
				if gate.Enter(t.Context()) {
					order <- n
					gate.Leave()
				}
			}()
			synctest.Wait()
		}
		assert.False(t, gate.Enter(t.Context()))
		gate.Leave()
		assert.Equal(t, []int{0, 1, 2}, []int{<-order, <-order, <-order})
		require.True(t, gate.Enter(t.Context()))
		assert.False(t, gate.Enter(t.Context()), "its wait runs out")
	})
}

func TestOnlyTrustedProxiesAreBelieved(t *testing.T) {
	proxies := Proxies{netip.MustParsePrefix("192.0.2.0/24")}
	for _, c := range [][3]string{
		{"198.51.100.1:5", "203.0.113.9", "198.51.100.1"},
		{"192.0.2.1:5", "203.0.113.66, 203.0.113.9:4711, 192.0.2.2", "203.0.113.9"},
		{"[::ffff:192.0.2.1]:5", "[2001:db8:0:1:2::3]:80", "2001:db8:0:1::"},
		{"192.0.2.1:5", "203.0.113.9, unknown", "192.0.2.1"},
	} {
		r := &http.Request{RemoteAddr: c[0], Header: http.Header{"X-Forwarded-For": {c[1]}}}
		assert.Equal(t, c[2], Client(proxies.Origin(r)).String())
	}
}

func TestTheTableOfClientsIsBounded(t *testing.T) {
	buckets := NewBuckets[int](0.001)
	for client := range maxBuckets + 10 {
		require.True(t, buckets.Allow(client))
	}
	assert.False(t, buckets.Allow(maxBuckets))
	assert.Equal(t, maxBuckets, buckets.table.Len())
}
