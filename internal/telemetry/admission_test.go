package telemetry_test

import (
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/codes"
)

func TestARequestThatAdmissionTurnsAwayIsNoError(t *testing.T) {
	s := newSite(t)
	s.redis.Signal(syscall.SIGSTOP)
	defer s.redis.Signal(syscall.SIGCONT)
	// The site's budget has room for one of these bodies, which is kept while Redis stalls.
	body := `{"payload": 1}` + strings.Repeat(" ", 500_000)
	for range 2 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		require.NoError(t, err)
		defer func() { _ = conn.Close() }()
		request := must(http.NewRequest(http.MethodPost, s.url+"/v1/sequences/s/tickets", strings.NewReader(body)))
		request.Header.Set("Authorization", "Bearer "+adminKey)
		require.NoError(t, request.Write(conn))
	}
	refused := s.span("POST /v1/sequences/:seq/tickets")
	assert.Equal(t, "overloaded", valueOf(refused, "firstcome.outcome"))
	assert.Equal(t, codes.Unset, refused.Status.Code)
}
