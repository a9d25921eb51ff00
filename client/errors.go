package client

import (
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// One sentinel for each code. They also match those of the library packages.
var (
	ErrInvalid         error = fault.Invalid
	ErrUnauthenticated error = fault.Unauthenticated
	ErrForbidden       error = fault.Forbidden
	ErrNotFound        error = fault.NotFound
	ErrCursorExpired   error = fault.CursorExpired
	ErrTooLarge        error = fault.TooLarge
	ErrSoldOut         error = fault.SoldOut
	ErrLimitReached    error = fault.LimitReached
	ErrNotOpen         error = fault.NotOpen
	ErrPaused          error = fault.Paused
	ErrClosed          error = fault.Closed
	ErrAlreadyRedeemed error = fault.AlreadyRedeemed
	ErrRevoked         error = fault.Revoked
	ErrExpired         error = fault.Expired
	ErrConflict        error = fault.Conflict
	ErrBusy            error = fault.Busy
	ErrOrder           error = fault.LockOrder
	ErrLost            error = fault.LeaseLost
	ErrRewound         error = fault.Rewound
	ErrStale           error = fault.Stale
	ErrKeyReused       error = fault.KeyReused
	ErrThrottled       error = fault.Throttled
	ErrOverloaded      error = fault.Overloaded
	ErrUnavailable     error = fault.Unavailable
	ErrNotDurable      error = fault.NotDurable
	ErrOutcomeUnknown  error = fault.OutcomeUnknown
)

// Error is a refusal or a failure. Match it with [errors.Is] and a sentinel.
type Error struct {
	// Problem is the server's answer. Its Status is 0 if there was none.
	wire.Problem
	// Key is the idempotency key of a write. After [ErrOutcomeUnknown], repeat the call [WithKey].
	Key        string
	RetryAfter time.Duration
	cause      error
}

func (e *Error) Error() string {
	text := e.Code + ": " + e.Detail
	if e.cause != nil {
		text += ": " + e.cause.Error()
	}
	return text
}

// Unwrap returns the sentinel of the code, and any underlying cause.
func (e *Error) Unwrap() []error {
	chain := []error{&fault.Error{
		Code: e.Code, Message: e.Detail, Field: e.Field, Campaign: e.Campaign,
		OpensAt: e.OpensAt, NextOpensAt: e.NextOpensAt, Now: e.ServerTime,
	}}
	if e.cause != nil {
		chain = append(chain, e.cause)
	}
	return chain
}

func failure(kind *fault.Error, detail string, cause error) *Error {
	return &Error{Problem: wire.Problem{Code: kind.Code, Detail: cmp.Or(detail, kind.Message)}, cause: cause}
}

// readProblem reads an error response. One that is not a problem came from a
// proxy, which may have passed the request on before it failed.
func readProblem(response *http.Response) *Error {
	e := &Error{}
	text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if json.Unmarshal(text, &e.Problem) != nil || !strings.HasPrefix(e.Type, fault.TypePrefix) {
		kind := fault.OutcomeUnknown
		if response.StatusCode == http.StatusTooManyRequests {
			kind = fault.Throttled
		} else if response.StatusCode < http.StatusInternalServerError {
			kind = fault.Unavailable
		}
		e = failure(kind, "the answer "+strconv.Quote(response.Status)+" did not come from firstcome", nil)
	}
	e.Status = response.StatusCode
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		e.RetryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		e.RetryAfter = max(time.Until(at), 0)
	}
	return e
}
