package api

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// checkBrowser applies CORS. For an open server it also keeps out web pages,
// which could otherwise reach loopback directly or by rebinding their own name.
func (x *exchange) checkBrowser() error {
	config, origin, host := &x.server.config, x.header("Origin"), x.gin.Request.Host
	listed := origin != "" && (slices.Contains(config.CORSOrigins, origin) || slices.Contains(config.CORSOrigins, "*"))
	isForeignOrigin := origin != "" && !listed && origin != "http://"+host && origin != "https://"+host
	if config.open() && (!isLoopback(host) || isForeignOrigin) {
		return fault.New(fault.Forbidden,
			"with no credentials configured, the server refuses foreign Host and Origin headers")
	}
	if len(config.CORSOrigins) > 0 {
		x.gin.Header("Vary", "Origin")
	}
	if listed {
		x.gin.Header("Access-Control-Allow-Origin", origin)
		x.gin.Header("Access-Control-Expose-Headers", "Retry-After, Idempotent-Replayed, ETag")
	}
	return nil
}

func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// otherMethod answers a method that a path does not have, which may be a browser's preflight.
func otherMethod(x *exchange) error {
	if x.gin.Request.Method != http.MethodOptions {
		return fault.MethodNotAllowed
	}
	if header := x.gin.Writer.Header(); header.Get("Access-Control-Allow-Origin") != "" {
		header.Set("Access-Control-Allow-Methods", header.Get("Allow"))
		const allowed = "Authorization, Content-Type, Idempotency-Key, If-Match, Firstcome-Resend-Window, " +
			"Traceparent, Tracestate"
		header.Set("Access-Control-Allow-Headers", allowed)
		header.Set("Access-Control-Max-Age", "7200")
	}
	return x.noContent(nil)
}
