package work

import (
	"cmp"
	"encoding/json"
	"errors"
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

// Final marks an error after which no attempt is to follow. It never returns nil.
func Final(err error) error {
	if err == nil {
		err = errors.New("the handler gave up")
	}
	advice := adviceOf(err)
	advice.final = true
	return advice
}

// RetryAfter gives an error its own delay, in place of the backoff, unless that is negative. It never returns nil.
func RetryAfter(delay time.Duration, err error) error {
	if err == nil {
		err = errors.New("the handler asked for another attempt")
	}
	advice := adviceOf(err)
	advice.delay = 0 // the backoff
	if delay >= 0 {
		advice.delay = min(max(delay, time.Millisecond), check.MaxDelay)
	}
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
		err = check.JSON("result", result, check.MaxPayloadBytes)
		if err == nil {
			return Ending{Verb: Complete, Result: result}
		}
		err = Final(err) // the work is done, so doing it again would not help
	}
	advice := adviceOf(err)
	if advice.final {
		advice.delay = 0
	}
	text := cmp.Or(check.CleanFailure(err.Error()), "an error with no text")
	return Ending{Verb: Fail, Error: text, Delay: advice.delay, Final: advice.final}
}
