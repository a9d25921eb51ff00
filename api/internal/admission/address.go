package admission

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the networks whose forwarded headers are believed.
type Proxies []netip.Prefix

// Trusts reports whether an address is a trusted proxy's.
func (p Proxies) Trusts(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(address) })
}

// Origin returns where a request came from: its peer or, behind trusted
// proxies, the nearest hop of X-Forwarded-For that is not one. Hops further
// left are whatever the client cared to send.
func (p Proxies) Origin(r *http.Request) netip.Addr {
	origin := parseAddress(r.RemoteAddr)
	if !p.Trusts(origin) {
		return origin
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header["X-Forwarded-For"], ","), ",")) {
		address := parseAddress(strings.TrimSpace(hop))
		if !address.IsValid() {
			break
		}
		if origin = address; !p.Trusts(origin) {
			break
		}
	}
	return origin
}

// parseAddress takes an address with or without a port.
func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(strings.Trim(text, "[]"))
	}
	return address.Unmap().WithZone("")
}

// Client returns the unit that limits count by: an IPv4 address, or an IPv6 /64.
func Client(address netip.Addr) netip.Addr {
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}
