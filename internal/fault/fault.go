// Package fault is the one table of outcomes that Lua, Go, HTTP and the client share.
package fault

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/firstcome-go/firstcome/model"
)

// Error is a refusal or failure with a stable code.
type Error = model.Error

// No retry on the same store can cure these, so they do not match [Unavailable]. They have no HTTP status.
var (
	StoreClosed = &Error{Code: "store_closed", Message: "the store is closed"}
	Unsupported = &Error{Code: "unsupported", Message: "this build cannot use the Redis safely"}
)

// IsStoreUnusable reports whether err is [StoreClosed] or [Unsupported].
func IsStoreUnusable(err error) bool {
	return errors.Is(err, StoreClosed) || errors.Is(err, Unsupported)
}

// TypePrefix and a code make the type of an HTTP problem.
const TypePrefix = "urn:firstcome:problem:"

type row struct {
	sentinel *Error
	status   int
}

var table = map[string]row{}

func define(code string, status int, message string) *Error {
	sentinel := &Error{Code: code, Message: message}
	table[code] = row{sentinel, status}
	return sentinel
}

// The outcomes. Those with status 429 or 503 are worth retrying unchanged.
var (
	Invalid          = define("invalid", http.StatusBadRequest, "the request is not valid")
	Unauthenticated  = define("unauthenticated", http.StatusUnauthorized, "a valid bearer credential is required")
	Forbidden        = define("forbidden", http.StatusForbidden, "the credential does not allow this")
	NotFound         = define("not_found", http.StatusNotFound, "not found")
	MethodNotAllowed = define("method_not_allowed", http.StatusMethodNotAllowed, "this path does not take this method")
	CursorExpired    = define("cursor_expired", http.StatusGone, "the events after this cursor are gone")
	TooLarge         = define("too_large", http.StatusRequestEntityTooLarge, "the request is too large")
	SoldOut          = define("sold_out", http.StatusConflict, "sold out")
	LimitReached     = define("limit_reached", http.StatusConflict, "the user has reached the limit")
	NotOpen          = define("not_open", http.StatusConflict, "not open yet")
	Paused           = define("paused", http.StatusConflict, "paused")
	Closed           = define("closed", http.StatusConflict, "closed")
	AlreadyRedeemed  = define("already_redeemed", http.StatusConflict, "the coupon is already redeemed")
	Revoked          = define("revoked", http.StatusConflict, "the coupon is revoked")
	Expired          = define("expired", http.StatusConflict, "the coupon has expired")
	Conflict         = define("conflict", http.StatusConflict, "the request conflicts with the stored state")
	Busy             = define("busy", http.StatusConflict, "the wait ended before its turn came")
	LockOrder        = define("lock_order", http.StatusConflict, "the keys go against the lock order")
	LeaseLost        = define("lease_lost", http.StatusConflict, "the lease has ended")
	Rewound          = define("rewound", http.StatusConflict, "Redis has lost acknowledged writes here, or this is a "+
		"restored or moved copy, so nothing was done. An admin must check it, and then run `firstcome accept-loss`.")
	Stale     = define("stale", http.StatusPreconditionFailed, "it has changed since that version was read")
	KeyReused = define("key_reused", http.StatusUnprocessableEntity,
		"the idempotency key was used for another request")
	Throttled      = define("throttled", http.StatusTooManyRequests, "too many requests")
	Internal       = define("internal", http.StatusInternalServerError, "the server failed unexpectedly")
	Overloaded     = define("overloaded", http.StatusServiceUnavailable, "overloaded; nothing was done")
	Unavailable    = define("unavailable", http.StatusServiceUnavailable, "Redis is unavailable; nothing was done")
	NotDurable     = define("not_durable", http.StatusServiceUnavailable, "Redis would lose writes in a crash")
	OutcomeUnknown = define("outcome_unknown", http.StatusServiceUnavailable,
		"the outcome is unknown; retry with the same idempotency key")
)

// Lookup returns the sentinel for a code, or nil.
func Lookup(code string) *Error { return table[code].sentinel }

// From returns the [Error] in err's chain, or [Internal] caused by err.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return Wrap(Internal, err)
}

// Status returns the HTTP status of e's code.
func Status(e *Error) int {
	if known, ok := table[e.Code]; ok {
		return known.status
	}
	return http.StatusInternalServerError
}

// Retryable reports whether an HTTP status invites the same request again.
func Retryable(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
}

// New returns an error of kind's code with its own message.
func New(kind *Error, format string, args ...any) *Error {
	return &Error{Code: kind.Code, Message: fmt.Sprintf(format, args...)}
}

// Field returns an [Invalid] error whose message starts with the field's name.
func Field(field, format string, args ...any) *Error {
	return &Error{Code: Invalid.Code, Field: field, Message: field + " " + fmt.Sprintf(format, args...)}
}

// Oversize returns a [TooLarge] error that names the field and its limit.
func Oversize(field string, limitBytes int64) *Error {
	message := fmt.Sprintf("%s is larger than the limit of %d bytes", field, limitBytes)
	return &Error{Code: TooLarge.Code, Field: field, Message: message}
}

// Wrap returns a copy of e that also matches cause.
func Wrap(e *Error, cause error) *Error {
	wrapped := *e
	wrapped.Cause = cause
	return &wrapped
}
