package engine

import (
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// failureKind is why an attempt brought no reply.
type failureKind int

const (
	unreachable    failureKind = iota // the request never left
	replyLost                         // it left, and nothing came back
	notReady                          // Redis is loading, busy, not the primary, or unable to save
	slotMoving                        // the scope's keys are on, or on their way to, another Cluster node
	scriptUnknown                     // Redis needs the script's source
	unacknowledged                    // the script ran, but too few replicas have it
	early                             // the batch that it follows has not run
	late                              // the batch is past its time. The detail is Redis's clock.
	stale                             // a later batch has run, or an earlier delivery of this one stopped halfway
	laterFormat                       // the scope belongs to a later release. The detail is the message.
	scriptStopped                     // the script raised an error outside any step, perhaps having written
	refused                           // Redis refused to run the script
	clientClosed                      // the go-redis client's owner has closed it, and the request never left
)

// failure is a failed attempt.
type failure struct {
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
	"NOSCRIPT": scriptUnknown, "EARLY": early, "LATE": late, "STALE": stale, "FORMAT": laterFormat,
}

// classify is the one place that reads the text of an error.
func (r *request) classify(client redis.UniversalClient, err error) *failure {
	answer, answered := errors.AsType[redis.Error](err)
	if !answered && r.first.written {
		return &failure{kind: replyLost, cause: err}
	}
	// A Cluster client also gives this error for a node that it has just dropped, and then a resend succeeds.
	if _, isNode := client.(*redis.Client); isNode && errors.Is(err, redis.ErrClosed) {
		return &failure{kind: clientClosed, cause: err}
	}
	if !answered {
		return &failure{kind: unreachable, cause: err}
	}
	word, detail, _ := strings.Cut(strings.TrimPrefix(answer.Error(), "ERR "), " ")
	if kind, known := kindsByWord[word]; known {
		return &failure{kind: kind, detail: detail, cause: err}
	}
	if strings.Contains(answer.Error(), "script") {
		return &failure{kind: scriptStopped, cause: errors.New(r.script.Locate(err.Error()))}
	}
	return &failure{kind: refused, cause: err}
}

// mayHaveRun reports whether the script may have taken effect, on this delivery or an earlier one.
func (k failureKind) mayHaveRun() bool {
	return k == replyLost || k == unacknowledged || k == stale || k == scriptStopped
}

// isOutage reports whether the same request may succeed once Redis is back.
func (k failureKind) isOutage() bool {
	switch k {
	case unreachable, replyLost, notReady, slotMoving, unacknowledged, early:
		return true
	default:
		return false
	}
}

// outcome is what the callers of a failed request are told.
func (r *request) outcome() *fault.Error {
	if r.mayHaveRun {
		return fault.Wrap(fault.OutcomeUnknown, r.failed.cause)
	}
	return r.failed.refusal()
}

// refusal is what a call is told that this failure kept from running, or that changes nothing.
func (f *failure) refusal() *fault.Error {
	switch f.kind {
	case laterFormat:
		return fault.New(fault.Unsupported, "%s", f.detail)
	case clientClosed:
		return fault.Wrap(fault.StoreClosed, f.cause)
	default:
		return fault.Wrap(fault.Unavailable, f.cause)
	}
}
