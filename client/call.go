package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"iter"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/oapi-codegen/nullable"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/pager"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/model"
)

const (
	firstBackoff = 100 * time.Millisecond
	// maxBackoff is also the longest Retry-After that is waited out; a longer one ends the call.
	maxBackoff = 30 * time.Second
)

// call is one request, across its attempts.
type call struct {
	method, path  string
	template      string // the path without its names
	query         url.Values
	key           string
	body          func() (io.Reader, error)
	bodyType      string
	file          *sending
	wait          time.Duration
	unbounded     bool
	isRepeatable  bool
	hasOwnKey     bool
	needsKey      bool // as a POST does, though it is not one
	namesSequence bool // in its body, so it takes no namespace
	ifMatch       string
	resendWindow  time.Duration // 0 if the server is to keep the key as long as it can
	// consume reads a successful response. Unless it returns an *Error, its failure is retried.
	consume func(*http.Response) error
	doubt   bool // an attempt may have taken effect unseen
	err     error
}

// newCall fills each %s in a path with an escaped name.
func newCall(method, path string, names ...string) *call {
	c := &call{method: method, template: path, query: url.Values{}}
	for _, name := range names {
		if name == "" {
			c.err = failure(fault.Invalid, "a name or id in "+strings.ReplaceAll(path, "%s", "…")+" is empty", nil)
		}
		before, after, _ := strings.Cut(path, "%s")
		c.path, path = c.path+before+url.PathEscape(name), after
	}
	c.path += path
	return c
}

// with adds query parameters, given as names and values, leaving out empty ones.
func (c *call) with(pairs ...string) *call {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			c.query.Set(pairs[i], pairs[i+1])
		}
	}
	return c
}

func (c *call) waiting(wait time.Duration) *call {
	c.wait = max(wait, 0)
	return c
}

func (c *call) long() *call {
	c.unbounded = true
	return c
}

// keepsEmptyText sends a pointer to "", such as an empty prefix, for the server to judge.
// By default it would be left out.
var keepsEmptyText = jsonv1.OmitEmptyWithLegacySemantics(true)

// keepsMetadata sends an update's metadata as it is. Its own marshaller would escape characters such as &.
var keepsMetadata = json.WithMarshalers(json.MarshalFunc(func(given nullable.Nullable[wire.Metadata]) ([]byte, error) {
	metadata, _ := given.Get()
	return metadata.MarshalJSON()
}))

func withJSON[T any](c *call, value T) *call {
	text, err := json.Marshal(value, keepsEmptyText, keepsMetadata)
	if err != nil {
		c.err = failure(fault.Invalid, "the request cannot be written as JSON", err)
	}
	c.body, c.bodyType = func() (io.Reader, error) { return bytes.NewReader(text), nil }, "application/json"
	return c
}

// write runs a call whose answer is JSON or empty.
func write[T any](ctx context.Context, client *Client, c *call, options []Option) (result Result[T], err error) {
	for _, option := range options {
		if option == nil {
			return result, fault.Field("option", "must not be nil")
		}
		option(c)
	}
	c.consume = func(response *http.Response) error {
		result = Result[T]{
			Created:  response.StatusCode == http.StatusCreated,
			Replayed: response.Header.Get("Idempotent-Replayed") == "true",
		}
		if response.StatusCode == http.StatusNoContent {
			return nil
		}
		return json.UnmarshalRead(response.Body, &result.Value)
	}
	if err := client.run(ctx, c); err != nil {
		return Result[T]{}, err
	}
	return result, nil
}

// fetch is write for callers that want only the value.
func fetch[T any](ctx context.Context, client *Client, c *call) (T, error) {
	result, err := write[T](ctx, client, c, nil)
	return result.Value, err
}

// list walks every page of a list.
func list[T any](ctx context.Context, client *Client, first func() *call) iter.Seq2[T, error] {
	return pager.Walk(func(cursor string) ([]T, string, error) {
		p, err := fetch[model.Page[T]](ctx, client, first().with("cursor", cursor, "limit", "500"))
		return p.Items, p.Next, err
	})
}

func (client *Client) run(ctx context.Context, c *call) error {
	if err := client.checkMade(); err != nil {
		return err
	}
	ctx, span := telemetry.StartRequest(ctx, c.method, c.template)
	err := client.send(ctx, c)
	span.EndRequest(err)
	return err
}

// send makes a call's attempts.
func (client *Client) send(ctx context.Context, c *call) error {
	if err := cmp.Or(c.err, check.IdempotencyKey(c.key), client.checkNamespace(c)); err != nil {
		return err
	}
	defer func() { c.file.stop() }()
	if (c.method == http.MethodPost || c.hasOwnKey || c.needsKey) && c.key == "" {
		c.key = rand.Text()
		if c.isRepeatable {
			c.resendWindow = client.resendWindow(c)
		}
	}
	if c.takesNamespace() {
		c.with("namespace", client.config.Namespace)
	}
	if reason, given := ctx.Value(reasonKey{}).(string); given && c.takesReason() {
		c.with("reason", reason)
	}
	pauses := backoff.Backoff{First: firstBackoff, Max: maxBackoff}
	for attempt := 0; ; attempt++ {
		turn := client.current.Load()
		e := client.attempt(ctx, c, client.config.Servers[turn%int64(len(client.config.Servers))])
		if e == nil {
			return nil
		}
		if !c.hasOwnKey {
			e.Key = c.key
		}
		mayHaveActed := e.Code == fault.OutcomeUnknown.Code || e.Code == fault.Internal.Code
		c.doubt = c.doubt || c.method != http.MethodGet && mayHaveActed
		if e.Status != 0 && e.Status < http.StatusInternalServerError && !fault.Retryable(e.Status) {
			return c.settle(e)
		}
		if ctx.Err() == nil {
			client.current.CompareAndSwap(turn, turn+1)
		}
		mayRetry := attempt < client.config.Retries && e.RetryAfter <= maxBackoff
		if !mayRetry || !backoff.Sleep(ctx, e.RetryAfter+pauses.Jittered()) {
			if errors.Is(e.cause, context.Cause(ctx)) {
				e.cause = nil // net/http returns the context's cause, which may be another call's outcome
			}
			e.cause = errors.Join(e.cause, fault.Ended(ctx))
			return c.giveUp(e)
		}
	}
}

// settle judges a firm refusal in the light of earlier attempts.
func (c *call) settle(e *Error) error {
	switch {
	case c.doubt && c.method == http.MethodDelete && !c.needsKey && e.Code == fault.NotFound.Code:
		return nil
	case c.doubt && (e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden || e.Type == ""):
		return c.giveUp(e) // refused before any receipt was looked at
	}
	return e
}

func (c *call) giveUp(e *Error) error {
	switch {
	case c.doubt && e.Code != fault.OutcomeUnknown.Code:
		e.Code, e.Detail = fault.OutcomeUnknown.Code, fault.OutcomeUnknown.Message+" (the last attempt: "+e.Detail+")"
	case !c.doubt && e.Code == fault.OutcomeUnknown.Code:
		e.Code = fault.Unavailable.Code // a read changes nothing
	}
	return e
}

func (client *Client) attempt(ctx context.Context, c *call, server string) *Error {
	if !c.unbounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, client.config.Timeout+c.wait)
		defer cancel()
	}
	var connections atomic.Int64
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connections.Add(1) },
	})
	request, err := client.request(ctx, c, server)
	if err != nil {
		return final(failure(fault.Invalid, "the request cannot be made", err))
	}
	response, err := client.config.HTTPClient.Do(request)
	// net/http resends by itself when a reused connection dies, perhaps after the server has acted.
	c.doubt = c.doubt || c.method != http.MethodGet && connections.Load() > 1
	if err != nil {
		err = cmp.Or(errors.Unwrap(err), err) // url.Error quotes the path, which may hold a code or a lease id
		op, ok := errors.AsType[*net.OpError](err)
		if connections.Load() == 0 && (ok && op.Op == "dial" || client.tracesConnections()) {
			return failure(fault.Unavailable, "cannot reach "+server, err)
		}
		return failure(fault.OutcomeUnknown, "no answer from "+server, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return readProblem(response)
	}
	err = c.consume(response)
	if e, ok := errors.AsType[*Error](err); ok || err == nil {
		return e
	}
	return failure(fault.OutcomeUnknown, "the answer from "+server+" cannot be read", err)
}

// tracesConnections reports whether the transport is one that is known to
// tell of every connection that it uses.
func (client *Client) tracesConnections() bool {
	_, standard := client.config.HTTPClient.Transport.(*http.Transport)
	return standard || client.config.HTTPClient.Transport == nil
}

// final marks a local failure as one that no retry would fix.
func final(e *Error) *Error {
	e.Status = http.StatusBadRequest
	return e
}

func (client *Client) request(ctx context.Context, c *call, server string) (*http.Request, error) {
	var body io.Reader
	if c.body != nil {
		var err error
		if body, err = c.body(); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, c.method, server+c.path, body)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = c.query.Encode()
	if c.bodyType != "" {
		request.Header.Set("Content-Type", c.bodyType)
	}
	if c.key != "" {
		// Quoted, so that surrounding spaces and quotes survive.
		request.Header.Set("Idempotency-Key", `"`+quote.Replace(c.key)+`"`)
	}
	if c.ifMatch != "" {
		request.Header.Set("If-Match", `"`+c.ifMatch+`"`)
	}
	if c.resendWindow > 0 {
		request.Header.Set("Firstcome-Resend-Window", c.resendWindow.String())
	}
	if client.config.Credential != "" {
		request.Header.Set("Authorization", "Bearer "+client.config.Credential)
	}
	telemetry.Send(ctx, request.Header)
	return request, nil
}

var quote = strings.NewReplacer(`"`, `\"`, `\`, `\\`)
