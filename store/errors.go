package store

import (
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/model"
)

// Error is the type of every refusal and failure. Match one with [errors.Is] and a sentinel. Use [errors.As] for its
// fields, which [model.Error] explains: Code, Message, Field, Campaign, OpensAt, NextOpensAt, Now and Cause.
type Error = model.Error

// Errors that any call can give.
var (
	// ErrInvalid means that an input is malformed or out of range.
	ErrInvalid error = fault.Invalid
	// ErrTooLarge means that a payload or file is past its limit.
	ErrTooLarge error = fault.TooLarge
	// ErrNotFound means that the thing named does not exist.
	ErrNotFound error = fault.NotFound
	// ErrConflict means that the stored state does not allow the change.
	ErrConflict error = fault.Conflict
	// ErrKeyReused means that the idempotency key belongs to another request.
	ErrKeyReused error = fault.KeyReused
	// ErrOverloaded means that too many calls are waiting for Redis.
	// Nothing was done, unless the error also matches [ErrOutcomeUnknown].
	ErrOverloaded error = fault.Overloaded
	// ErrUnavailable means that Redis could not take the call.
	// Nothing was done, unless the error also matches [ErrOutcomeUnknown].
	ErrUnavailable error = fault.Unavailable
	// ErrStoreClosed means that the Store, or the client under it, has been closed.
	ErrStoreClosed error = fault.StoreClosed
	// ErrUnsupported means that this build cannot use the Redis safely, as when it evicts keys, is too old,
	// or has data of a later format. The message says what to change, and until then no retry can succeed.
	ErrUnsupported error = fault.Unsupported
	// ErrNotDurable means that Redis would lose coupons and tickets in a crash. The message gives the settings
	// that cure it. Nothing was done. See [Config.AllowDataLoss].
	ErrNotDurable error = fault.NotDurable
	// ErrRewound means that a namespace's campaigns, or a sequence, are stopped until an admin accepts
	// that Redis has lost writes. Nothing was done.
	ErrRewound error = fault.Rewound
	// ErrOutcomeUnknown means that the call may have taken effect, wholly or in part.
	ErrOutcomeUnknown error = fault.OutcomeUnknown
)
