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
)

// Failure is a failed attempt.
type Failure struct {
	// Migration is set if the scope is in an earlier format.
	Migration *Migration

	kind   failureKind
	detail string
	cause  error
}

// kindsByWord classifies Redis's errors, and those of lua/core, by their first word.
var kindsByWord = map[string]failureKind{
	"LOADING": notReady, "READONLY": notReady, "CLUSTERDOWN": notReady, "MASTERDOWN": notReady, "BUSY": notReady,
	"NOREPLICAS": notReady, "MISCONF": notReady,
	"WRONGPASS": notReady, "NOAUTH": notReady, // a password is being rotated
	"MOVED": slotMoving, "ASK": slotMoving, "TRYAGAIN": slotMoving,
	"NOSCRIPT": scriptUnknown, "EARLY": early, "LATE": late, "STALE": stale,
	"FORMAT": laterFormat, "OLDER": earlierFormat,
}

// classify is the one place that reads the text of an error.
func (b *Batch) classify(client redis.UniversalClient, err error) *Failure {
	answer, answered := errors.AsType[redis.Error](err)
	if !answered && b.number.written {
		return &Failure{kind: replyLost, cause: err}
	}
	// A Cluster client also gives this error for a node that it has just dropped, and then a resend succeeds.
	if _, isNode := client.(*redis.Client); isNode && errors.Is(err, redis.ErrClosed) {
		return &Failure{kind: clientClosed, cause: err}
	}
	if !answered {
		return &Failure{kind: unreachable, cause: err}
	}
	word, detail, _ := strings.Cut(strings.TrimPrefix(answer.Error(), "ERR "), " ")
	if kind, known := kindsByWord[word]; known {
		return &Failure{kind: kind, detail: detail, cause: err}
	}
	if strings.Contains(answer.Error(), "script") {
		return &Failure{kind: scriptStopped, cause: errors.New(b.script.Locate(err.Error()))}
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
	case unreachable, replyLost, notReady, slotMoving, unacknowledged, early:
		return true
	case earlierFormat:
		return !f.Migration.HasFailed()
	default:
		return false
	}
}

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
		return fault.Wrap(fault.OutcomeUnknown, b.Failure.cause)
	}
	return b.Failure.Refusal()
}

// Refusal is what a call is told that this failure kept from running, or that changes nothing.
func (f *Failure) Refusal() *fault.Error {
	switch f.kind {
	case laterFormat:
		return fault.New(fault.Unsupported, "%s", f.detail)
	case earlierFormat:
		return f.Migration.Refusal()
	case clientClosed:
		return fault.Wrap(fault.StoreClosed, f.cause)
	default:
		return fault.Wrap(fault.Unavailable, f.cause)
	}
}
