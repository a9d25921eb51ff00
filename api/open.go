package api

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// forwardingHeaders are what proxies, tunnels and CDNs add, besides those that start with X-Forwarded.
var forwardingHeaders = []string{
	"Forwarded", "Forwarded-For", "Via", "Cdn-Loop", "X-Real-Ip", "X-Original-Forwarded-For",
	"Client-Ip", "X-Client-Ip", "True-Client-Ip", "X-Cluster-Client-Ip",
	"Cf-Connecting-Ip", "Fastly-Client-Ip", "Fly-Client-Ip", "X-Envoy-External-Address",
}

// checkLocal keeps an open server, whose every caller is an admin, to its own machine. Binding to loopback
// is not enough: a program can mount the handler on any listener, and a proxy can pass anyone's request on.
func (x *exchange) checkLocal() error {
	if !x.server.config.open() || hasLocalPeer(x.gin.Request) && !isForwarded(x.gin.Request) {
		return nil
	}
	return fault.New(fault.Forbidden, "with no credentials configured, the server answers only its own machine, "+
		"and not through a proxy; give it an admin key")
}

func hasLocalPeer(r *http.Request) bool {
	if _, isUnixSocket := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr); isUnixSocket {
		return true
	}
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && peer.Addr().IsLoopback()
}

func isForwarded(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded") || slices.Contains(forwardingHeaders, name) {
			return true
		}
	}
	return false
}
