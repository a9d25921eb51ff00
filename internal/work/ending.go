package work

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
)

// The ways in which a claim ends.
const (
	Complete = "complete"
	Fail     = "fail"
	Release  = "release"
)

// Ending is how a job ends.
type Ending struct {
	Verb   string
	Result json.RawMessage
	// Key is the idempotency key, or empty.
	Key string
	// The rest are for [Fail].
	Error string
	Delay time.Duration
	Final bool
}

// advised is a handler's error that says what is to become of its ticket.
type advised struct {
	error
	delay time.Duration
	final bool
}

func (a advised) Unwrap() error { return a.error }

// Final marks an error after which no attempt is to follow. It returns nil for nil.
func Final(err error) error {
	if err == nil {
		return nil
	}
	advice := adviceOf(err)
	advice.final = true
	return advice
}

// RetryAfter gives an error its own delay, in place of the backoff. It returns nil for nil.
func RetryAfter(delay time.Duration, err error) error {
	if err == nil {
		return nil
	}
	advice := adviceOf(err)
	advice.delay = min(max(delay, time.Millisecond), check.MaxDelay)
	return advice
}

// adviceOf returns an error together with any advice that it wraps.
func adviceOf(err error) advised {
	advice, _ := errors.AsType[advised](err)
	advice.error = err
	return advice
}

// endingOf calls the error's methods, which can panic as a handler can.
func endingOf(result json.RawMessage, err error) Ending {
	if err == nil {
		// The work is done, so doing it again would not help.
		err = Final(check.JSON("result", result, check.MaxPayloadBytes))
	}
	if err == nil {
		return Ending{Verb: Complete, Result: result}
	}
	advice := adviceOf(err)
	if advice.final {
		advice.delay = 0
	}
	return Ending{Verb: Fail, Error: storable(err.Error()), Delay: advice.delay, Final: advice.final}
}

// storable makes any text one that [check.Failure] accepts.
func storable(text string) string {
	text = strings.Map(func(r rune) rune {
		if check.IsBarredFromFailure(r) {
			return ' '
		}
		return r
	}, text)
	text = strings.ToValidUTF8(text[:min(len(text), check.MaxFailureBytes)], "")
	return cmp.Or(text, "an error with no text")
}
