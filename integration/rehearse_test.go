package integration

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestARehearsalLeavesOtherCampaignsAlone(t *testing.T) {
	servers, clients := fleet(t, 1, redistest.StartDurable(t).URL())
	createCampaign(t, clients[0], "rehearsal", 5)
	output, status := apitest.Run(t, nil, "rehearse", "--server", servers[0].URL, "--namespace", "default",
		"--stock", "100", "--users", "500")
	require.Zero(t, status, output)
	assert.Regexp(t, `(?s)requests/s \(700 in.*p99.*issued 100 .*audit +ok`, output)
	left := collect(t, clients[0].Campaigns(t.Context()))
	require.Len(t, left, 1)
	assert.EqualValues(t, 5, left[0].Remaining)
}

func TestARehearsalStartsItsOwnServer(t *testing.T) {
	output, status := apitest.Run(t, nil, "rehearse", "--stock", "300", "--users", "100", "--json")
	require.Zero(t, status, output)
	assert.Contains(t, output, `"issued":100`)
}

func TestARehearsalFailsAServerThatLies(t *testing.T) {
	servers, _ := fleet(t, 1, redistest.StartDurable(t).URL())
	target, _ := url.Parse(servers[0].URL)
	// It adds no forwarding header, which a server without keys would refuse.
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	proxy.ModifyResponse = func(response *http.Response) error {
		body, err := io.ReadAll(response.Body)
		if response.Request.Method == http.MethodPost {
			body = bytes.Replace(body, []byte(`"rank":7,`), []byte(`"rank":8,`), 1)
		}
		response.Body = io.NopCloser(bytes.NewReader(body))
		return err
	}
	liar := httptest.NewServer(proxy)
	defer liar.Close()
	output, status := apitest.Run(t, nil, "rehearse", "--server", liar.URL, "--stock", "10", "--users", "50")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "rank 7 is recorded for")
}
