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

	"github.com/stretchr/testify/require"
)

// line is a bare HTTP/1.1 connection. net/http's client would take more of the two cores than the server.
type line struct {
	net.Conn
	reader  *bufio.Reader
	request []byte
}

func dial(b *testing.B, url string) *line {
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	require.NoError(b, err)
	return &line{Conn: conn, reader: bufio.NewReaderSize(conn, 1024)}
}

var users atomic.Int64

// issue asks for a coupon as a new user with a key, and returns the status.
func (l *line) issue() (status int, err error) {
	const body = `{"user":"user-000000000","campaigns":["drop"]}`
	n := users.Add(1)
	l.request = fmt.Appendf(l.request[:0], "POST /v1/coupons HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nIdempotency-Key: key-%d\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n{\"user\":\"user-%09d\",\"campaigns\":[\"drop\"]}", serviceKey, n, len(body), n)
	_, err = l.Write(l.request)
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
		}
	}
	return 0, err
}

// hammer keeps connections busy for one span, and returns the rate and count of answers with the wanted status.
// after, if set, is shown any other status.
func hammer(b *testing.B, url string, connections, wanted int, after func(status int)) (float64, int64) {
	lines := make([]*line, connections)
	for i := range lines {
		lines[i] = dial(b, url)
		defer func() { _ = lines[i].Close() }()
	}
	var good atomic.Int64
	rate, count := saturate(b, connections, func(worker int, _ int64) error {
		status, err := lines[worker].issue()
		switch {
		case status == wanted:
			good.Add(1)
		case err == nil && after == nil:
			err = fmt.Errorf("status %d", status)
		case err == nil:
			after(status)
		}
		return err
	})
	return rate * float64(good.Load()) / float64(count), good.Load()
}
