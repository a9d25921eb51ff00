package api

import (
	"bytes"
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/firstcome-go/firstcome/api/internal/admission"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// maxWait bounds how long one request may hold its connection.
const maxWait = time.Hour

// exchange is one request and its response, and the context of the calls made
// for it. Its readers keep the first error that they meet, so a handler reads
// all its inputs and checks once.
type exchange struct {
	context.Context
	server *Server
	door   *door
	route  *route
	gin    *gin.Context

	role    role
	subject string // a shopper's user
	content *bytes.Buffer
	values  url.Values
	err     error

	gate       *admission.Gate // whose slot it holds
	counted    string          // the user that it is counted against
	parked     time.Time
	turnedAway bool
	outcome    string
}

func (x *exchange) header(name string) string {
	if values := x.gin.Request.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func (x *exchange) note(err error) { x.err = cmp.Or(x.err, err) }

func (x *exchange) param(name string) string {
	value, err := url.PathUnescape(x.gin.Param(name))
	if err != nil {
		x.note(fault.Field(name, "is not percent-encoded properly"))
	}
	return value
}

func (x *exchange) queries(name string) []string {
	if raw := x.gin.Request.URL.RawQuery; x.values == nil && raw != "" {
		var err error
		// URL.Query drops what it cannot parse, which could drop the namespace.
		if x.values, err = url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B")); err != nil {
			x.note(fault.Field("query", "is malformed: %v", err))
		}
	}
	return x.values[name]
}

func (x *exchange) query(name string) string {
	values := x.queries(name)
	if len(values) > 1 {
		x.note(fault.Field(name, "is given %d times", len(values)))
	}
	if len(values) == 0 {
		return ""
	}
	return values[0]
}

func (x *exchange) queryInt(name string) int {
	n, err := strconv.Atoi(cmp.Or(x.query(name), "0"))
	if err != nil {
		x.note(fault.Field(name, "must be a whole number"))
	}
	return n
}

// queryBool returns nil for an absent parameter. A bare one is true.
func (x *exchange) queryBool(name string) *bool {
	if x.queries(name) == nil {
		return nil
	}
	value, err := strconv.ParseBool(cmp.Or(x.query(name), "true"))
	if err != nil {
		x.note(fault.Field(name, "must be true or false"))
	}
	return &value
}

func (x *exchange) queryDuration(name string) (d wire.Duration) {
	if err := d.UnmarshalText([]byte(cmp.Or(x.query(name), "0"))); err != nil {
		x.note(fault.Field(name, "is %v", err))
	}
	return d
}

// key returns the idempotency key, which may be bare or quoted.
func (x *exchange) key() string {
	const name = "Idempotency-Key"
	values := x.gin.Request.Header[name]
	if len(values) == 0 {
		return ""
	}
	key := values[0]
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = unquote.Replace(key[1 : len(key)-1])
	}
	if key == "" || len(values) > 1 {
		x.note(fault.Field(name, "must be given once and not be empty"))
	}
	return key
}

var unquote = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

func (x *exchange) wait(wait wire.Duration) time.Duration {
	x.note(check.Range("wait", time.Duration(wait), 0, maxWait))
	return time.Duration(wait)
}

// ttl returns a given ttl, or zero for the default. A given zero is an error.
func (x *exchange) ttl(ttl *wire.Duration) time.Duration {
	if ttl == nil {
		return 0
	}
	x.note(check.TTL(time.Duration(*ttl)))
	return time.Duration(*ttl)
}

// issuer returns the issuer of ?namespace=, or the first error of any reader.
func (x *exchange) issuer() (*coupon.Issuer, error) {
	issuer, err := coupon.New(x.server.store, coupon.Config{Namespace: x.query("namespace")})
	return issuer, cmp.Or(x.err, err)
}
