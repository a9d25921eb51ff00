package api

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/firstcome-go/firstcome/api/wire"
)

const callerPath = "/v1/caller"

var pathParameter = regexp.MustCompile(`:(\w+)`)

func getCaller(x *exchange) error {
	shown := wire.Caller{Name: x.name, Role: roleNames[x.role], Open: x.server.config.open()}
	if x.reach != nil {
		shown.Confined = true
		shown.Namespaces = x.reach.namespaces
		shown.Sequences = x.reach.sequences
	}
	for _, r := range x.pass.endpoint.routes {
		if r.access == anyone || x.role.mayUse(r.access) && x.reachesSomethingAt(r.path) {
			shown.Operations = append(shown.Operations, pathParameter.ReplaceAllString(r.name(), "{$1}"))
		}
	}
	x.gin.Header("Cache-Control", "no-store")
	return reply(x, http.StatusOK, shown, nil)
}

// subject is what a route acts on, which decides whether a confined key may use it.
type subject int

const (
	aNamespace subject = iota // the one in ?namespace=
	aLease                    // whose id names its namespace
	aSequence
	whatTheBodyNames // a sequence, or else the namespace
	theCallersOwn
	theWholeServer
)

func subjectOf(path string) subject {
	switch {
	case path == metricsPath || path == admissionPath || path == alarmsPath:
		return theWholeServer
	case path == lossesPath || path == forgetReplicasPath:
		return theWholeServer
	case path == acceptLossPath:
		return whatTheBodyNames
	case path == callerPath || path == "/v1/sequences":
		return theCallersOwn
	case strings.HasPrefix(path, "/v1/leases/:id"):
		return aLease
	case strings.HasPrefix(path, "/v1/sequences/:seq"):
		return aSequence
	}
	return aNamespace
}

// reachesSomethingAt reports whether checkReach would pass any request to a route.
func (c *caller) reachesSomethingAt(path string) bool {
	if c.reach == nil {
		return true
	}
	switch subjectOf(path) {
	case theWholeServer:
		return false
	case theCallersOwn:
		return true
	case whatTheBodyNames:
		return len(c.reach.sequences)+len(c.reach.namespaces) > 0
	case aSequence:
		return len(c.reach.sequences) > 0
	default:
		return len(c.reach.namespaces) > 0
	}
}
