package api

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// retrySpread is the most seconds that Retry-After asks for. Spreading the
// refused over it keeps them from all returning together.
const retrySpread = 3

var (
	asSent      = jsontext.PreserveRawStrings(true)
	jsonType    = []string{"application/json"}
	problemType = []string{"application/problem+json"}
)

var replyBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func recycle(buffer *bytes.Buffer) {
	if buffer.Cap() <= modestBytes {
		buffer.Reset()
		replyBuffers.Put(buffer)
	}
}

// reply sends a value, unless err is set.
func reply[T any](x *exchange, status int, value T, err error) error {
	if err != nil {
		return err
	}
	buffer := replyBuffers.Get().(*bytes.Buffer)
	defer recycle(buffer)
	if err := json.MarshalWrite(buffer, &value, asSent); err != nil {
		return err
	}
	if err := x.pass.holdReply(int64(buffer.Len())); err != nil {
		x.gin.Writer.Header().Del("Idempotent-Replayed")
		return err
	}
	x.send(status, jsonType, buffer)
	return nil
}

// send takes as long as the client does to read, so it first gives up the request's slot and body.
func (x *exchange) send(status int, contentType []string, text *bytes.Buffer) {
	x.pass.leaveGate()
	x.dropBody()
	x.pass.returnBody()
	text.WriteByte('\n')
	x.gin.Writer.Header()["Content-Type"] = contentType
	x.gin.Writer.WriteHeader(status)
	_, _ = x.gin.Writer.Write(text.Bytes()) // a client that has left cannot be told
}

func (x *exchange) noContent(err error) error {
	if err == nil {
		x.gin.Status(http.StatusNoContent)
	}
	return err
}

func (x *exchange) replayed(replayed bool) {
	if replayed {
		x.outcome = "replayed"
		x.gin.Header("Idempotent-Replayed", "true")
	}
}

func createdOrOK(created bool) int {
	if created {
		return http.StatusCreated
	}
	return http.StatusOK
}

func convert[From, To any](items []From, one func(From) To) []To {
	converted := make([]To, len(items))
	for i := range items {
		converted[i] = one(items[i])
	}
	return converted
}

// refuse answers with an RFC 9457 problem.
func (x *exchange) refuse(err error) {
	e := fault.From(err)
	if e.Code == fault.Internal.Code && errors.Is(err, context.Canceled) {
		e = fault.New(fault.Unavailable, "the request was cancelled; nothing was done")
	}
	if fault.IsStoreUnusable(e) {
		e = fault.Wrap(fault.New(fault.Unavailable, "%s", e.Message), e.Unwrap()) // another server may take the request
	}
	problem := problemOf(e)
	if x.outcome = e.Code; fault.Retryable(problem.Status) {
		x.gin.Header("Retry-After", retryAfter())
	}
	if problem.Status >= http.StatusInternalServerError && e.Unwrap() != nil {
		x.server.logFailure("a request failed", x.route, e.Error())
	}
	buffer := replyBuffers.Get().(*bytes.Buffer)
	defer recycle(buffer)
	if json.MarshalWrite(buffer, problem, asSent) == nil {
		x.send(problem.Status, problemType, buffer)
	}
}

func retryAfter() string { return strconv.Itoa(1 + rand.IntN(retrySpread)) }

func problemOf(e *fault.Error) *wire.Problem {
	status := fault.Status(e)
	return &wire.Problem{
		Type: fault.TypePrefix + e.Code, Title: http.StatusText(status), Status: status,
		Code: e.Code, Detail: e.Message, Field: e.Field, Campaign: e.Campaign,
		OpensAt: e.OpensAt, NextOpensAt: e.NextOpensAt, ServerTime: e.Now,
	}
}
