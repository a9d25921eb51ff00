package engine_test

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestABatchRunsOnceWhateverTheNetworkDoes(t *testing.T) {
	t.Parallel()
	for name, mishap := range map[string]redistest.Fault{
		"lost reply": redistest.DropReply,
		"lost call":  redistest.DropCall,
		"duplicate":  redistest.Duplicate,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.injectNext(mishap)
			assert.EqualValues(t, 1, ticketNumber(f.do(f.tickets, createStep())))
			assert.Equal(t, 1, f.ticketCount())
		})
	}
}

func TestACallDeliveredAfterItsResendDoesNothing(t *testing.T) {
	t.Parallel()
	for name, batches := range map[string]int{"at once": 1, "after a later batch": 2} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.injectNext(redistest.Withhold)
			for range batches {
				f.do(f.tickets, createStep())
			}
			require.Equal(t, 1, f.proxy.DeliverWithheld())
			assert.Equal(t, batches, f.ticketCount())
		})
	}
}

func TestAFlushedScriptIsSentAgainOnce(t *testing.T) {
	f := newFixture(t)
	f.redis.Do("script", "flush")
	calls := f.record()
	f.do(f.tickets, createStep())
	f.do(f.tickets, createStep())

	var names []string
	for _, call := range calls.all() {
		names = append(names, call[0])
	}
	assert.Equal(t, []string{"evalsha", "eval", "evalsha"}, names)
	assert.Equal(t, 2, f.ticketCount())
}

func TestAnErrorFromRedisDecidesTheOutcome(t *testing.T) {
	f := newFixture(t)
	for message, want := range map[string]error{
		"LOADING Redis is loading the dataset in memory":       nil,
		"READONLY You can't write against a read only replica": nil,
		"CLUSTERDOWN The cluster is down":                      nil,
		"MASTERDOWN Link with MASTER is down":                  nil,
		"BUSY Redis is busy running a script":                  nil,
		"TRYAGAIN Multiple keys request during rehashing":      nil,
		"MOVED 1 " + f.redis.Addr():                            nil,
		"ASK 1 " + f.redis.Addr():                              nil,
		"NOPERM this user has no permissions":                  fault.Unavailable,
		"STALE":                                                fault.OutcomeUnknown,
		"ERR STALE":                                            fault.OutcomeUnknown,
		"ERR user_script:1: attempt to index a nil value":      fault.OutcomeUnknown,
	} {
		calls := f.intercept(func(n int, sent command) command {
			if n == 0 {
				return failWith(message)
			}
			return sent
		})
		_, err := f.tickets.Do(t.Context(), createStep())
		assert.ErrorIs(t, err, want, message)
		if want != nil {
			assert.Len(t, calls.all(), 1, message)
		}
	}
}

func TestARefusalAfterALostReplyLeavesTheOutcomeUnknown(t *testing.T) {
	f := newFixture(t)
	f.injectNext(redistest.DropReply)
	f.intercept(func(n int, sent command) command {
		if n == 0 {
			return sent
		}
		return failWith("NOPERM this user has no permissions")
	})

	_, err := f.tickets.Do(t.Context(), createStep())
	assert.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.Equal(t, 1, f.ticketCount())
}

func TestACallThatNeverLeftIsUnavailable(t *testing.T) {
	f := newFixture(t)
	// With no proxy, and no connection open, nothing can accept the call.
	client := redis.NewClient(&redis.Options{Addr: f.redis.Addr(), DialerRetries: 1, ConnMaxLifetime: time.Nanosecond})
	e, err := engine.New(t.Context(), client, engine.Options{Prefix: prefix, OwnsClient: true})
	require.NoError(t, err)
	defer func() { assert.NoError(t, e.Close()) }()
	f.redis.Kill()

	_, err = e.Scope(ticketProgram, "sequence").Do(t.Context(), createStep())
	assert.ErrorIs(t, err, fault.Unavailable)
}

func TestALaterFormatIsRefusedAsUnsupported(t *testing.T) {
	f := newFixture(t)
	f.redis.Do("hset", locksKey(f.locks), "meta", "99"+codec.FieldSeparator+"1")

	for _, err := range []error{f.tryLock("secret"), readLock(t.Context(), f.locks.Read)} {
		require.ErrorIs(t, err, fault.Unsupported)
		assert.NotErrorIs(t, err, fault.Unavailable)
		assert.Contains(t, fault.From(err).Message, "format 99")
	}
}

func TestACallBehindOneThatMeetsALaterFormatIsToldOfIt(t *testing.T) {
	f := newFixture(t)
	held := f.holdBatch(t.Context())
	behind := f.queue(t.Context(), f.tickets, createStep())
	f.intercept(func(n int, sent command) command {
		if n == 0 {
			return failWith("FORMAT the data has format 99")
		}
		return sent
	})
	held.open()

	for _, err := range []error{held.first.wait(), behind.wait()} {
		require.ErrorIs(t, err, fault.Unsupported)
		assert.Contains(t, fault.From(err).Message, "format 99")
	}
}

func TestACallBehindAResendThatMeetsALaterFormatIsToldOfIt(t *testing.T) {
	f := newFixture(t)
	held := f.holdBatch(t.Context())
	behind := f.queue(t.Context(), f.tickets, createStep())
	f.injectNext(redistest.DropCall)
	f.intercept(func(n int, sent command) command {
		if n > 0 {
			return failWith("FORMAT the data has format 99")
		}
		return sent
	})
	held.open()

	assert.ErrorIs(t, held.first.wait(), fault.OutcomeUnknown)
	err := behind.wait()
	assert.NotErrorIs(t, err, fault.OutcomeUnknown)
	assert.ErrorIs(t, err, fault.Unsupported)
	assert.Contains(t, fault.From(err).Message, "format 99")
}

func TestNothingIsReportedThatReplicasLack(t *testing.T) {
	redistest.SkipIfShort(t)
	f := connect(t, newFixture(t).redis, engine.Options{Replicas: 1})
	write := f.startStep(t.Context(), f.tickets, createStep())

	assert.NoError(t, readLock(t.Context(), f.locks.Read))
	assert.ErrorIs(t, readLock(t.Context(), f.locks.ReadAcknowledged), fault.Unavailable)
	assert.ErrorIs(t, write.wait(), fault.OutcomeUnknown)
	assert.Equal(t, 1, f.ticketCount())
}
