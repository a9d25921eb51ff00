package link

import (
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// failureKind is why an attempt brought no reply.
type failureKind int

const (
	unreachable    failureKind = iota // the batch never left
	replyLost                         // it left, and nothing came back
	notReady                          // Redis is loading, busy, not the primary, or unable to save
	slotMoving                        // the scope's keys are on, or on their way to, another Cluster node
	scriptUnknown                     // Redis needs the script's source
	unacknowledged                    // the script ran, but too few replicas have it
	early                             // the batch that it follows has not run
	late                              // the batch is past its time. The detail is Redis's clock.
	stale                             // a later batch has run, or an earlier delivery of this one stopped halfway
	laterFormat                       // the scope belongs to a later release. The detail is the message.
	earlierFormat                     // the scope must be migrated, and the script has changed nothing
	scriptStopped                     // the script raised an error outside any step, perhaps having written
	refused                           // Redis refused to run the script
	clientClosed                      // the go-redis client's owner has closed it, and the batch never left
	epochChanged                      // Redis has restarted or failed over, and the script has changed nothing
	held                              // the primary cannot take it yet, and it was not sent
	unfit                             // the primary's settings forbid it, and it was not sent
)

// Failure is a failed attempt.
type Failure struct {
	// Pause is set if there is one to wait for.
	Pause *Pause

	kind    failureKind
	detail  string
	cause   error
	refusal *fault.Error // if it is unfit
}

// kindsByWord classifies Redis's errors, and those of lua/core, by their first word.
var kindsByWord = map[string]failureKind{
	"LOADING": notReady, "READONLY": notReady, "CLUSTERDOWN": notReady, "MASTERDOWN": notReady, "BUSY": notReady,
	"NOREPLICAS": notReady, "MISCONF": notReady,
	"WRONGPASS": notReady, "NOAUTH": notReady, // a password is being rotated
	"MOVED": slotMoving, "ASK": slotMoving, "TRYAGAIN": slotMoving,
	"NOSCRIPT": scriptUnknown, "EARLY": early, "LATE": late, "STALE": stale,
	"FORMAT": laterFormat, "OLDER": earlierFormat, "CHANGED": epochChanged,
}

// classify is the one place that reads the text of an error.
// sent is the script that was written to a connection, or nil.
func (l *Link) classify(err error, sent *script) *Failure {
	answer, answered := errors.AsType[redis.Error](err)
	if !answered && sent != nil {
		return &Failure{kind: replyLost, cause: err}
	}
	// A Cluster client also gives this error for a node that it has just dropped, and then a resend succeeds.
	if _, isNode := l.client.(*redis.Client); isNode && errors.Is(err, redis.ErrClosed) {
		return &Failure{kind: clientClosed, cause: err}
	}
	if !answered {
		return &Failure{kind: unreachable, cause: err}
	}
	word, detail, _ := strings.Cut(strings.TrimPrefix(answer.Error(), "ERR "), " ")
	if kind, known := kindsByWord[word]; known {
		return &Failure{kind: kind, detail: detail, cause: err}
	}
	if sent != nil && strings.Contains(answer.Error(), "script") {
		return &Failure{kind: scriptStopped, cause: errors.New(sent.Locate(err.Error()))}
	}
	return &Failure{kind: refused, cause: err}
}

// mayHaveRun reports whether the script may have taken effect, on this delivery or an earlier one.
func (k failureKind) mayHaveRun() bool {
	return k == replyLost || k == unacknowledged || k == stale || k == scriptStopped
}

// IsOutage reports whether the same batch may succeed once Redis is back.
func (f *Failure) IsOutage() bool {
	switch f.kind {
	case unreachable, replyLost, notReady, slotMoving, unacknowledged, early, epochChanged, held:
		return true
	case earlierFormat:
		return !f.Pause.HasFailed()
	default:
		return false
	}
}

// IsHeld reports whether the batch was kept from a primary that will soon be able to take it. [Failure.Pause] is set.
func (f *Failure) IsHeld() bool { return f.kind == held }

// RedisClock returns the time in ms at which Redis refused the batch as late, if that is how it failed.
func (f *Failure) RedisClock() (ms int64, isLate bool) {
	if f.kind != late {
		return 0, false
	}
	return codec.ParseInt(f.detail), true
}

// Outcome is what the callers of a failed batch are told.
func (b *Batch) Outcome() *fault.Error {
	if b.MayHaveRun {
		return fault.Wrap(fault.OutcomeUnknown, b.Failure.reason())
	}
	return b.Failure.Refusal()
}

// reason is why there was no reply, in words that do not claim that nothing was done.
func (f *Failure) reason() error {
	if f.cause != nil {
		return f.cause
	}
	return errors.New(strings.Replace(f.Refusal().Message, "; nothing was done", "", 1))
}

// Refusal is what a call is told that this failure kept from running, or that changes nothing.
func (f *Failure) Refusal() *fault.Error {
	switch f.kind {
	case laterFormat:
		return fault.New(fault.Unsupported, "%s", f.detail)
	case earlierFormat, held:
		return f.Pause.Refusal()
	case unfit:
		return f.refusal
	case clientClosed:
		return fault.Wrap(fault.StoreClosed, f.cause)
	default:
		return fault.Wrap(fault.Unavailable, f.cause)
	}
}
