package api

import (
	"bytes"
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// maxWait bounds how long one request may hold its connection.
const maxWait = time.Hour

// request reads an HTTP request's inputs. It keeps the first error that it
// meets, so a handler reads all its inputs and checks once.
type request struct {
	gin     *gin.Context
	content *bytes.Buffer
	values  url.Values
	err     error
	// resendWindow is 0 unless it came with the idempotency key, and key has been called.
	resendWindow time.Duration
}

func (r *request) header(name string) string {
	if values := r.gin.Request.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

func (r *request) note(err error) { r.err = cmp.Or(r.err, err) }

func (r *request) param(name string) string {
	value, err := url.PathUnescape(r.gin.Param(name))
	if err != nil {
		r.note(fault.Field(name, "is not percent-encoded properly"))
	}
	return value
}

func (r *request) parseQuery() {
	raw := r.gin.Request.URL.RawQuery
	if r.values != nil || raw == "" {
		return
	}
	var err error
	// URL.Query drops what it cannot parse, which could drop the namespace.
	if r.values, err = url.ParseQuery(strings.ReplaceAll(raw, ";", "%3B")); err != nil {
		r.note(fault.Field("query", "is malformed: %v", err))
	}
}

func (r *request) queries(name string) []string {
	r.parseQuery()
	return r.values[name]
}

func (r *request) query(name string) string {
	r.parseQuery()
	return r.values.Get(name)
}

func (r *request) queryInt(name string) int {
	n, err := typed.Int(cmp.Or(r.query(name), "0"))
	if err != nil {
		r.note(fault.Field(name, "%v", err))
	}
	return int(n)
}

// queryBool returns nil for an absent parameter. A bare one is true.
func (r *request) queryBool(name string) *bool {
	if r.queries(name) == nil {
		return nil
	}
	value, err := strconv.ParseBool(cmp.Or(r.query(name), "true"))
	if err != nil {
		r.note(fault.Field(name, "must be true or false"))
	}
	return &value
}

func (r *request) queryDuration(name string) (d wire.Duration) {
	if err := d.UnmarshalText([]byte(cmp.Or(r.query(name), "0"))); err != nil {
		r.note(fault.Field(name, "%v", err))
	}
	return d
}

// sentKey returns the idempotency key, which may be bare or quoted.
func (r *request) sentKey() string {
	const name = "Idempotency-Key"
	values := r.gin.Request.Header[name]
	if len(values) == 0 {
		return ""
	}
	key := values[0]
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = unquote.Replace(key[1 : len(key)-1])
	}
	if key == "" || len(values) > 1 {
		r.note(fault.Field(name, "must be given once and not be empty"))
	}
	r.readResendWindow()
	return key
}

func (r *request) readResendWindow() {
	const name = "Firstcome-Resend-Window"
	text := r.header(name)
	if text == "" {
		return
	}
	window, err := typed.Duration(text)
	if err != nil {
		r.note(fault.Field(name, "%v", err))
		return
	}
	r.note(check.Range(name, window, check.MinTTL, check.MaxTTL))
	r.resendWindow = window
}

var unquote = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

func (r *request) wait(wait wire.Duration) time.Duration {
	r.note(check.Range("wait", time.Duration(wait), 0, maxWait))
	return time.Duration(wait)
}

// ttl returns a given ttl, or zero for the default. A given zero is an error.
func (r *request) ttl(ttl *wire.Duration) time.Duration {
	if ttl == nil {
		return 0
	}
	r.note(check.TTL(time.Duration(*ttl)))
	return time.Duration(*ttl)
}
