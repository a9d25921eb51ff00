package model

import "time"

// Error is a refusal or failure with a stable code. Two errors match under [errors.Is] when their codes are equal.
type Error struct {
	// Code is the stable word that HTTP also gives, such as "sold_out".
	Code string
	// Message is for people, and may change.
	Message string
	// Field is the input at fault, for "invalid" and "too_large".
	Field string
	// Campaign is the one that refused, if one did.
	Campaign string
	// OpensAt, for "not_open", is when the campaign opens.
	OpensAt time.Time
	// NextOpensAt, for "sold_out" and "limit_reached", is when a wave opens that could serve the user.
	NextOpensAt time.Time
	// Now comes with either of those times, and is Redis's clock at the refusal.
	Now time.Time
	// Cause is the underlying error, if there is one. It shows in [Error.Error] but not in Message, so that
	// addresses and driver text stay out of HTTP replies.
	Cause error `json:"-"`
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Code + ": " + e.Message + ": " + e.Cause.Error()
	}
	return e.Code + ": " + e.Message
}

// Is reports whether target has the same code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// Unwrap returns the Cause.
func (e *Error) Unwrap() error { return e.Cause }
