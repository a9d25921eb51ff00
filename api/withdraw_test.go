package api_test

import (
	"fmt"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestAWithdrawalWithNoKeyLosesNoCodeToAnOutage(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	var codes []string
	for n := range 500 {
		codes = append(codes, fmt.Sprintf("QX-%04d", n))
	}
	s.do("PUT /v1/campaigns/pool", `{"codes":"pool"}`).is(201)
	s.do("POST /v1/campaigns/pool/codes", "code\n"+strings.Join(codes, "\n"), "Content-Type: text/csv").is(200)

	proxy := redistest.NewProxy(t, s.redis.Addr())
	var chunks atomic.Int64
	proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "withdraw") && chunks.Add(1) > 1 {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	handler, err := api.New(redistest.Open(t, proxy.URL(), store.Config{}), api.Config{})
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	defer server.Close()
	cut := &site{t: t, url: server.URL, http: s.http}

	problem := as[wire.Problem](cut.do("DELETE /v1/campaigns/pool/codes", ""))
	require.Equal(t, "outcome_unknown", problem.Code)
	header := regexp.MustCompile(`Idempotency-Key: \w+`).FindString(problem.Detail)
	require.NotEmpty(t, header, problem.Detail)
	assert.Equal(t, codes, as[wire.Withdrawal](s.do("DELETE /v1/campaigns/pool/codes", "", header).is(200)).Codes)
}
