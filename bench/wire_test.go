package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// line is a bare HTTP/1.1 connection. net/http's client would take more of the two cores than the server.
type line struct {
	net.Conn
	reader  *bufio.Reader
	request []byte
	// retryAfter is that of the latest answer.
	retryAfter time.Duration
	shoppers   []string // see load
}

func dial(b *testing.B, url string) *line {
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	require.NoError(b, err)
	return &line{Conn: conn, reader: bufio.NewReaderSize(conn, 1024)}
}

var users atomic.Int64

// issue asks for a coupon with a new idempotency key, and returns the status.
func (l *line) issue() (status int, err error) {
	const body = `{"user":"user-000000000","campaigns":["drop"]}`
	n := users.Add(1)
	user, credential := n, serviceKey
	if l.shoppers != nil {
		user = n % int64(len(l.shoppers))
		credential = l.shoppers[user]
	}
	l.request = fmt.Appendf(l.request[:0], "POST /v1/coupons HTTP/1.1\r\nHost: localhost\r\n"+
		"Authorization: Bearer %s\r\nIdempotency-Key: key-%d\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n"+
		"{\"user\":\"user-%09d\",\"campaigns\":[\"drop\"]}", credential, n, len(body), user)
	_, err = l.Write(l.request)
	l.retryAfter = 0
	for length := 0; err == nil; {
		var text []byte
		switch text, err = l.reader.ReadSlice('\n'); {
		case err != nil:
		case status == 0:
			status, err = strconv.Atoi(string(text[9:12]))
		case len(text) == 2:
			_, err = l.reader.Discard(length)
			return status, err
		case bytes.HasPrefix(text, []byte("Content-Length: ")):
			length, err = strconv.Atoi(string(bytes.TrimSpace(text[16:])))
		case bytes.HasPrefix(text, []byte("Retry-After: ")):
			l.retryAfter, err = time.ParseDuration(string(bytes.TrimSpace(text[13:])) + "s")
		}
	}
	return 0, err
}

// load is a crowd that asks again as soon as it is answered.
type load struct {
	connections int
	spans       int // how long it lasts; zero is one
	// pause says how long a refused client stays away. Without it, a refusal fails the run.
	pause func(retryAfter time.Duration) time.Duration
	// shoppers has the credential of each user, if a fixed set of users asks in turn.
	shoppers []string
}

var steady = load{connections: callers}

func asTold(retryAfter time.Duration) time.Duration { return retryAfter }

// hammer returns the rate of answers with the wanted status while the load lasts, and their count, stragglers included.
func (l load) hammer(b *testing.B, url string, wanted int) (float64, int64) {
	var good, inTime atomic.Int64
	lines := make([]*line, l.connections)
	for i := range lines {
		lines[i] = dial(b, url)
		lines[i].shoppers = l.shoppers
		defer func() { _ = lines[i].Close() }()
		if l.pause == nil { // a steady load is measured on connections that have been used
			status, err := lines[i].issue()
			require.Equal(b, wanted, status, err)
			good.Add(1)
		}
	}
	length := *span * time.Duration(max(l.spans, 1))
	end := time.Now().Add(length)
	drive(b, l.connections, func(int64) bool { return time.Now().Before(end) }, func(worker int, _ int64) error {
		status, err := lines[worker].issue()
		switch {
		case status == wanted:
			if good.Add(1); time.Now().Before(end) {
				inTime.Add(1)
			}
		case err == nil && (l.pause == nil || lines[worker].retryAfter == 0):
			err = fmt.Errorf("status %d", status)
		case err == nil:
			time.Sleep(min(l.pause(lines[worker].retryAfter), time.Until(end)))
		}
		return err
	})
	return float64(inTime.Load()) / length.Seconds(), good.Load()
}
