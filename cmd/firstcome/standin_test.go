//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheStandInAnswersAConnectionThatItTookBeforeTheHandover(t *testing.T) {
	socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer func() { _ = socket.Close() }()
	ctx, handOver := context.WithCancel(t.Context())
	handedOver := make(chan struct{})
	go func() {
		defer close(handedOver)
		standInOn(ctx, socket, nil)
	}()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", socket.Addr().String())
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	statusOn := func(conn net.Conn) int {
		_, err := io.WriteString(conn, "GET /readyz HTTP/1.1\r\nHost: test\r\n\r\n")
		require.NoError(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode
	}

	silent := dial()
	// Connections are accepted in order, so this answer shows that the silent one has been taken.
	require.Equal(t, http.StatusServiceUnavailable, statusOn(dial()))
	handOver()
	time.Sleep(50 * time.Millisecond) // so that the request comes during the handover
	assert.Equal(t, http.StatusServiceUnavailable, statusOn(silent))

	<-handedOver
	dial()
	next, err := socket.Accept()
	require.NoError(t, err, "the socket is given back")
	assert.NoError(t, next.Close())
}
