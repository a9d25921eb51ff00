package telemetry_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/rows"
	"github.com/firstcome-go/firstcome/ticket"
)

// spanless are the calls that last as long as their caller likes.
var spanless = []string{"lock.Observe", "ticket.Keep", "ticket.Work"}

// argument returns a value that a call can take. Texts are the site's name, so that most calls get past their checks.
func (s *site) argument(ctx context.Context, kind reflect.Type) reflect.Value {
	switch kind {
	case reflect.TypeFor[context.Context]():
		return reflect.ValueOf(ctx)
	case reflect.TypeFor[io.Writer]():
		return reflect.ValueOf(io.Discard)
	case reflect.TypeFor[rows.Source]():
		return reflect.ValueOf(rows.Of(nil))
	case reflect.TypeFor[string]():
		return reflect.ValueOf(s.name)
	}
	value := reflect.New(kind).Elem()
	switch kind.Kind() {
	case reflect.Func:
		return reflect.MakeFunc(kind, func([]reflect.Value) []reflect.Value {
			return []reflect.Value{reflect.Zero(reflect.TypeFor[error]())}
		})
	case reflect.Struct:
		for _, name := range []string{"Campaign", "Sequence", "User"} {
			if field := value.FieldByName(name); field.Kind() == reflect.String {
				field.SetString(s.name)
			}
		}
	}
	return value
}

func TestEveryPublicCallHasOneSpanInItsCallersTrace(t *testing.T) {
	s := newSite(t)
	receivers := map[string]reflect.Value{
		"lock":       reflect.ValueOf(s.locks),
		"lock.Lease": reflect.ValueOf(must(s.locks.Acquire(t.Context(), "key"))),
		"coupon":     reflect.ValueOf(s.coupons),
		"ticket":     reflect.ValueOf(s.tickets),
	}
	calls := 0
	for prefix, receiver := range receivers {
		for method, call := range receiver.Methods() {
			name, kind := prefix+"."+method.Name, call.Type()
			if kind.NumIn() == 0 || kind.In(0) != reflect.TypeFor[context.Context]() ||
				slices.Contains(spanless, name) {
				continue
			}
			ctx, caller := s.tracer.Start(t.Context(), "caller")
			var arguments []reflect.Value
			for in := range kind.Ins() {
				arguments = append(arguments, s.argument(ctx, in))
			}
			if kind.IsVariadic() {
				arguments = arguments[:len(arguments)-1]
			}
			s.exporter.Reset()
			call.Call(arguments)
			calls++
			if spans := s.exporter.GetSpans(); assert.Len(t, spans, 1, name) {
				assert.Equal(t, name, spans[0].Name)
				assert.Equal(t, caller.SpanContext(), spans[0].Parent, name)
			}
		}
	}
	require.Greater(t, calls, 60)
}

// tree draws the spans below a parent, in the order of their starts.
func tree(spans tracetest.SpanStubs, parent trace.SpanID, indent string) (drawn string) {
	slices.SortStableFunc(spans, func(a, b tracetest.SpanStub) int { return a.StartTime.Compare(b.StartTime) })
	for _, span := range spans {
		if span.Parent.SpanID() == parent {
			drawn += fmt.Sprintf("%s%s (%s)\n", indent, span.Name, span.SpanKind)
			drawn += tree(spans, span.SpanContext.SpanID(), indent+"  ")
		}
	}
	return drawn
}

// createOverHTTP creates a ticket in the span "checkout".
func (s *site) createOverHTTP() {
	ctx, checkout := s.tracer.Start(s.t.Context(), "checkout")
	defer checkout.End()
	must(s.client.CreateTicket(ctx, s.name, wire.TicketRequest{}))
}

// workUntil runs a worker, itself in a trace, until it has ended a job.
func (s *site) workUntil(work func(context.Context) error) tracetest.SpanStub {
	ctx, stop := context.WithCancel(s.t.Context())
	defer stop()
	ctx, _ = s.tracer.Start(ctx, "the worker's own")
	stopped := make(chan error, 1)
	go func() { stopped <- work(ctx) }()
	job := s.span("ticket.Work")
	stop()
	require.NoError(s.t, <-stopped)
	return job
}

func TestATraceRunsFromHTTPToTheWorker(t *testing.T) {
	s := newSite(t)
	s.createOverHTTP()
	s.workUntil(func(ctx context.Context) error {
		config := ticket.WorkConfig{Sequence: s.name}
		return s.tickets.Work(ctx, config, func(ctx context.Context, _ ticket.Ticket) (json.RawMessage, error) {
			return nil, s.locks.Do(ctx, []string{"stock"}, func(ctx context.Context, _ *lock.Lease) error {
				_, err := s.coupons.Issue(ctx, coupon.Request{User: "u", Campaigns: []string{s.name}})
				return err
			})
		})
	})
	s.span("POST /v1/sequences/:seq/tickets")
	drawn := tree(s.exporter.GetSpans(), trace.SpanID{}, "")
	require.Equal(t, `checkout (internal)
  POST /v1/sequences/{id}/tickets (client)
    POST /v1/sequences/:seq/tickets (server)
      ticket.Create (internal)
        ticket.Work (consumer)
          lock.Do (internal)
            coupon.Issue (internal)
          ticket.Complete (internal)
`, drawn)
	require.Len(t, s.exporter.GetSpans(), strings.Count(drawn, "\n"), "idle claims have no spans")
}

func TestARemoteWorkerJoinsTheCreatorsTrace(t *testing.T) {
	s := newSite(t)
	s.createOverHTTP()
	job := s.workUntil(func(ctx context.Context) error {
		config := client.WorkConfig{Sequence: s.name}
		return s.client.Work(ctx, config, func(context.Context, wire.Ticket) (json.RawMessage, error) {
			return nil, client.Final(errors.New("card 4242 was declined"))
		})
	})
	assert.Equal(t, s.span("ticket.Create").SpanContext.SpanID(), job.Parent.SpanID())
	assert.Equal(t, job.SpanContext.TraceID(), s.span("ticket.Fail").SpanContext.TraceID())
	assert.Equal(t, codes.Error, job.Status.Code)
	assert.Equal(t, "failed", valueOf(job, "firstcome.outcome"))
	assert.NotContains(t, fmt.Sprint(s.exporter.GetSpans()), "declined")
}

func TestARetryInAnotherTraceIsStillAReplay(t *testing.T) {
	s := newSite(t)
	request := ticket.CreateRequest{Sequence: s.name, IdempotencyKey: "once", Payload: []byte(`{"a":1}`)}
	first := must(s.tickets.Create(t.Context(), request))
	second := must(s.tickets.Create(t.Context(), request))
	require.True(t, second.Replayed)
	require.Equal(t, first.Ticket, second.Ticket)
	require.Contains(t, first.Ticket.TraceParent, s.span("ticket.Create").SpanContext.SpanID().String())

	var file strings.Builder
	must(s.tickets.Export(t.Context(), &file, ticket.ExportRequest{Sequence: s.name}))
	require.Contains(t, file.String(), `{"a":1}`)
	require.NotContains(t, file.String(), first.Ticket.TraceParent)
	require.Empty(t, must(s.tickets.Audit(t.Context(), s.name)).Problems)
}

func TestOnlyATrustedCallerChoosesTheTrace(t *testing.T) {
	s := newSite(t)
	claims := jwt.MapClaims{"sub": "shopper", "exp": time.Now().Add(time.Hour).Unix()}
	token := must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(jwtSecret)))
	shopper := must(client.New(client.Config{Servers: []string{s.url}, Credential: token, Namespace: s.name}))
	ctx, browser := s.tracer.Start(t.Context(), "browser")
	defer browser.End()
	_, _ = shopper.Campaign(ctx, s.name)

	served := s.span("GET /v1/campaigns/:id")
	require.False(t, served.Parent.IsValid())
	require.Len(t, served.Links, 1)
	require.Equal(t, browser.SpanContext().TraceID(), served.Links[0].SpanContext.TraceID())
}

func TestARefusalIsAnOutcomeAndAnOutageIsAnError(t *testing.T) {
	s := newSite(t)
	issue := func(user string) tracetest.SpanStub {
		s.exporter.Reset()
		_, _ = s.coupons.Issue(t.Context(), coupon.Request{User: user, Campaigns: []string{s.name}})
		return s.span("coupon.Issue")
	}
	assert.Equal(t, "ok", valueOf(issue("first"), "firstcome.outcome"))
	refused := issue("second")
	assert.Equal(t, "sold_out", valueOf(refused, "firstcome.outcome"))
	assert.Equal(t, codes.Unset, refused.Status.Code)
	s.redis.Kill()
	assert.Equal(t, codes.Error, issue("third").Status.Code)
}

func TestAPanicUnderALockIsNoSuccess(t *testing.T) {
	s := newSite(t)
	require.Panics(t, func() {
		_ = s.locks.Do(t.Context(), []string{"key"}, func(context.Context, *lock.Lease) error { panic("oops") })
	})
	require.Equal(t, "panic", valueOf(s.span("lock.Do"), "firstcome.outcome"))
}

func TestNoSecretAppears(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	const user, key, lockKey = "user-secret", "idempotency-secret", "lock-key-secret"
	request := wire.IssueRequest{User: user, Campaigns: []string{s.name}}
	code := must(s.client.Issue(ctx, request, client.WithKey(key))).Value.Coupons[0].Code
	must(s.client.Coupon(ctx, code))
	_, err := s.client.Coupon(ctx, code+"X")
	require.ErrorIs(t, err, client.ErrNotFound)
	hold := must(s.locks.Lock(ctx, lock.HoldRequest{Keys: []string{lockKey}}))
	must(s.client.RenewLease(ctx, hold.ID))
	_, err = s.locks.TryAcquire(ctx, lockKey)
	require.ErrorContains(t, err, lockKey)
	s.createOverHTTP()
	claim, _, err := s.tickets.Claim(ctx, ticket.ClaimRequest{Sequence: s.name})
	require.NoError(t, err)
	must(s.client.CompleteTicket(ctx, s.name, claim.Ticket.ID, wire.TicketAction{Claim: claim.Secret}))

	everything := fmt.Sprintf("%+v %+v", s.exporter.GetSpans(), collect(t))
	require.Contains(t, everything, s.name)
	for _, secret := range []string{user, key, lockKey, code, hold.ID[len(hold.ID)-16:], claim.Secret, adminKey} {
		assert.False(t, strings.Contains(everything, secret), secret)
	}
}

func TestAClaimsSecretIsNotTakenForATicketsID(t *testing.T) {
	s := newSite(t)
	const secret = "ABCDEFGHIJKLMNOPQRSTUVWXY7" // about one in five ends in a digit, as an id does
	_, err := s.tickets.Complete(t.Context(), ticket.Action{Sequence: s.name, ID: secret, Claim: "T1"})
	require.Error(t, err)
	assert.NotContains(t, fmt.Sprint(s.span("ticket.Complete")), secret)
	_, _ = s.tickets.Ticket(t.Context(), s.name, "T1")
	assert.Equal(t, "T1", valueOf(s.span("ticket.Ticket"), "firstcome.ticket"))
}

// get makes a request with no span of its own, and returns its status.
func (s *site) get(path, traceParent string) int {
	request := must(http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+path, nil))
	request.Header.Set("Authorization", "Bearer "+adminKey)
	request.Header.Set("Traceparent", traceParent)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	require.NoError(s.t, response.Body.Close())
	return response.StatusCode
}

func TestTheServersOwnReadsStartNoTraces(t *testing.T) {
	s := newSite(t)
	require.Equal(t, http.StatusOK, s.get("/metrics", ""))
	assert.Empty(t, s.exporter.GetSpans())
	s.exporter.Reset()
	require.Equal(t, http.StatusOK, s.get("/v1/campaigns/"+s.name+"/status?namespace="+s.name, ""))
	served := s.span("GET /v1/campaigns/:id/status")
	assert.Equal(t, served.SpanContext, s.span("coupon.CampaignSummary").Parent)
}

func TestAMalformedTraceParentIsIgnored(t *testing.T) {
	s := newSite(t)
	const ids = "0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331"
	for _, header := range []string{"junk", "ff-" + ids + "-01", "00-" + ids, "00-" + ids + "-01-\xff"} {
		s.exporter.Reset()
		require.Equal(t, http.StatusOK, s.get("/v1/sequences", header))
		assert.False(t, s.span("GET /v1/sequences").Parent.IsValid(), header)
	}
}

// Every worker that stops hangs up on a claim.
func TestACallerThatHangsUpIsNoError(t *testing.T) {
	s := newSite(t)
	ctx, stop := context.WithCancel(t.Context())
	claimed := make(chan error, 1)
	go func() {
		_, err := s.client.Claim(ctx, s.name, wire.ClaimRequest{Wait: wire.Duration(time.Minute)})
		claimed <- err
	}()
	redistest.Eventually(t, "the waiter", func() bool { return s.read("firstcome.waiters", "ticket").count == 1 })
	stop()
	require.Error(t, <-claimed)
	served := s.span("POST /v1/sequences/:seq/claims")
	assert.Equal(t, "cancelled", valueOf(served, "firstcome.outcome"))
	assert.Equal(t, codes.Unset, served.Status.Code)
	assert.Zero(t, s.read("firstcome.waiters").count)
}

func TestAWaiterThatHangsUpIsCancelledAtBothEnds(t *testing.T) {
	s := newSite(t)
	must(s.locks.Lock(t.Context(), lock.HoldRequest{Keys: []string{"key"}, TTL: time.Minute}))
	ctx, cancel := context.WithCancel(t.Context())
	acquired := make(chan error, 1)
	go func() {
		request := wire.LeaseRequest{Keys: []string{"key"}, Wait: wire.Duration(time.Minute)}
		_, err := s.client.AcquireLease(ctx, request)
		acquired <- err
	}()
	redistest.Eventually(t, "the waiter", func() bool { return s.read("firstcome.waiters").count == 1 })
	cancel()
	require.ErrorIs(t, <-acquired, context.Canceled)

	var ends tracetest.SpanStubs
	redistest.Eventually(t, "both ends", func() bool {
		ends = slices.DeleteFunc(s.exporter.GetSpans(), func(span tracetest.SpanStub) bool {
			return span.Name != "POST /v1/leases"
		})
		return len(ends) == 2
	})
	for _, span := range ends {
		assert.Equal(t, "cancelled", valueOf(span, "firstcome.outcome"), span.SpanKind.String())
		assert.Equal(t, codes.Unset, span.Status.Code, span.SpanKind.String())
	}
}

// A trace that took in every idle claim would grow for as long as the worker lives.
func TestARemoteWorkersClaimsAreNotInItsOwnTrace(t *testing.T) {
	s := newSite(t)
	s.createOverHTTP()
	s.workUntil(func(ctx context.Context) error {
		config := client.WorkConfig{Sequence: s.name}
		return s.client.Work(ctx, config, func(context.Context, wire.Ticket) (json.RawMessage, error) {
			return nil, nil
		})
	})
	assert.False(t, s.span("POST /v1/sequences/:seq/claims").Parent.IsValid())
}
