package api_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestAMountedOpenServerServesOnlyALoopbackPeer(t *testing.T) {
	t.Parallel()
	server, err := api.New(redistest.Start(t).Store(), api.Config{})
	require.NoError(t, err)
	for peer, status := range map[string]int{
		"127.0.0.1:5000":          200,
		"127.8.8.8:5000":          200,
		"[::1]:5000":              200,
		"[::ffff:127.0.0.1]:5000": 200,
		"192.0.2.1:5000":          403,
		"172.17.0.1:5000":         403,
		"[2001:db8::1]:5000":      403,
		"localhost:5000":          403,
		"":                        403,
	} {
		request := httptest.NewRequest(http.MethodGet, "http://localhost/v1/campaigns", nil)
		request.RemoteAddr = peer
		response := httptest.NewRecorder()
		server.ServeHTTP(response, request)
		assert.Equal(t, status, response.Code, peer)
	}
}

func TestAnOpenServerOnAUnixSocketServesItsMachine(t *testing.T) {
	t.Parallel()
	server, err := api.New(redistest.Start(t).Store(), api.Config{})
	require.NoError(t, err)
	front := httptest.NewUnstartedServer(server)
	require.NoError(t, front.Listener.Close())
	front.Listener, err = net.Listen("unix", t.TempDir()+"/s")
	require.NoError(t, err)
	front.Start()
	defer front.Close()
	dial := func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", front.Listener.Addr().String())
	}
	transport := &http.Transport{DialContext: dial, DisableKeepAlives: true}
	s := &site{t: t, url: "http://localhost", http: &http.Client{Transport: transport}}
	s.do("GET /v1/campaigns", "").is(200)
	s.do("GET /v1/campaigns", "", "X-Forwarded-For: 192.0.2.1").is(403)
}

func TestAnOpenServerRefusesWhatAProxyForwards(t *testing.T) {
	t.Parallel()
	public := newSite(t, api.Config{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})
	private := *public
	private.url = public.adminURL
	for _, header := range []string{
		"X-Forwarded-For: 192.0.2.1", "X-Forwarded-For: 127.0.0.1", "X-Forwarded-For: ", "Forwarded: for=192.0.2.1",
		"X-Forwarded-Host: shop.example", "X-Forwarded-Proto: https", "x-real-ip: 192.0.2.1", "Via: 1.1 proxy",
		"CF-Connecting-IP: 192.0.2.1", "True-Client-IP: 192.0.2.1", "X-Original-Forwarded-For: 192.0.2.1",
	} {
		for _, s := range []*site{public, &private} {
			assert.Equal(t, 403, s.do("PUT /v1/campaigns/a", `{"stock":1}`, header).status, header)
		}
	}
	private.do("GET /v1/campaigns/a", "").is(404)
	public.another(secured()).do("GET /v1/campaigns", "", asAdmin, "X-Forwarded-For: 192.0.2.1").is(200)
}

func TestABrowserMayUseVersions(t *testing.T) {
	t.Parallel()
	const origin = "Origin: https://shop.example"
	s := newSite(t, api.Config{CORSOrigins: []string{"https://shop.example"}})
	preflight := s.do("OPTIONS /v1/campaigns/a?namespace=shop", "", origin).is(204)
	assert.Contains(t, preflight.header.Get("Access-Control-Allow-Headers"), "If-Match")
	assert.Contains(t, s.do("GET /v1/campaigns", "", origin).header.Get("Access-Control-Expose-Headers"), "ETag")
}

func TestANilStoreIsInvalid(t *testing.T) {
	t.Parallel()
	_, err := api.New(nil, api.Config{})
	assert.ErrorIs(t, err, store.ErrInvalid)
}

func TestANilListenerIsInvalid(t *testing.T) {
	t.Parallel()
	server, err := api.New(redistest.Start(t).Store(), api.Config{})
	require.NoError(t, err)
	assert.ErrorIs(t, server.Serve(t.Context(), nil, nil), store.ErrInvalid)
}
