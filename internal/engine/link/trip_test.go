package link_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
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
			f := enginetest.New(t)
			f.InjectNext(mishap)
			assert.EqualValues(t, 1, enginetest.TicketNumber(f.Do(f.Tickets, enginetest.CreateStep())))
			assert.Equal(t, 1, f.TicketCount())
		})
	}
}

func TestACallDeliveredAfterItsResendDoesNothing(t *testing.T) {
	t.Parallel()
	for name, batches := range map[string]int{"at once": 1, "after a later batch": 2} {
		t.Run(name, func(t *testing.T) {
			f := enginetest.New(t)
			f.InjectNext(redistest.Withhold)
			for range batches {
				f.Do(f.Tickets, enginetest.CreateStep())
			}
			require.Equal(t, 1, f.Proxy.DeliverWithheld())
			assert.Equal(t, batches, f.TicketCount())
		})
	}
}

func TestAFlushedScriptIsSentAgainOnce(t *testing.T) {
	f := enginetest.New(t)
	f.Redis.Do("script", "flush")
	calls := f.Record()
	f.Do(f.Tickets, enginetest.CreateStep())
	f.Do(f.Tickets, enginetest.CreateStep())

	var names []string
	for _, call := range calls.All() {
		names = append(names, call[0])
	}
	assert.Equal(t, []string{"evalsha", "eval", "evalsha"}, names)
	assert.Equal(t, 2, f.TicketCount())
}

func TestAnErrorFromRedisDecidesTheOutcome(t *testing.T) {
	f := enginetest.New(t)
	for message, want := range map[string]error{
		"LOADING Redis is loading the dataset in memory":       nil,
		"READONLY You can't write against a read only replica": nil,
		"CLUSTERDOWN The cluster is down":                      nil,
		"MASTERDOWN Link with MASTER is down":                  nil,
		"BUSY Redis is busy running a script":                  nil,
		"TRYAGAIN Multiple keys request during rehashing":      nil,
		"MOVED 1 " + f.Redis.Addr():                            nil,
		"ASK 1 " + f.Redis.Addr():                              nil,
		"NOPERM this user has no permissions":                  fault.Unavailable,
		"STALE":                                                fault.OutcomeUnknown,
		"ERR STALE":                                            fault.OutcomeUnknown,
		"ERR user_script:1: attempt to index a nil value":      fault.OutcomeUnknown,
	} {
		calls := f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
			if n == 0 {
				return enginetest.FailWith(message)
			}
			return sent
		})
		_, err := f.Tickets.Do(t.Context(), enginetest.CreateStep())
		assert.ErrorIs(t, err, want, message)
		if want != nil {
			assert.Len(t, calls.All(), 1, message)
		}
	}
}

func TestARefusalAfterALostReplyLeavesTheOutcomeUnknown(t *testing.T) {
	f := enginetest.New(t)
	f.InjectNext(redistest.DropReply)
	f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n == 0 {
			return sent
		}
		return enginetest.FailWith("NOPERM this user has no permissions")
	})

	_, err := f.Tickets.Do(t.Context(), enginetest.CreateStep())
	assert.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.Equal(t, 1, f.TicketCount())
}

func TestACallThatNeverLeftIsUnavailable(t *testing.T) {
	f := enginetest.New(t)
	// With no proxy, and no connection open, nothing can accept the call.
	client := redis.NewClient(&redis.Options{Addr: f.Redis.Addr(), DialerRetries: 1, ConnMaxLifetime: time.Nanosecond})
	e, err := engine.New(t.Context(), client, enginetest.With(engine.Options{}))
	require.NoError(t, err)
	defer func() { assert.NoError(t, e.Close()) }()
	f.Redis.Kill()

	_, err = e.Scope(enginetest.TicketProgram, "sequence").Do(t.Context(), enginetest.CreateStep())
	assert.ErrorIs(t, err, fault.Unavailable)
}

func TestALaterFormatIsRefusedAsUnsupported(t *testing.T) {
	f := enginetest.New(t)
	f.Redis.Do("hset", enginetest.LocksKey(f.Locks), "meta", "99"+codec.FieldSeparator+"1")

	for _, err := range []error{f.TryLock("secret"), enginetest.ReadLock(t.Context(), f.Locks.Read)} {
		require.ErrorIs(t, err, fault.Unsupported)
		assert.NotErrorIs(t, err, fault.Unavailable)
		assert.Contains(t, fault.From(err).Message, "format 99")
	}
}

func TestNothingIsReportedThatReplicasLack(t *testing.T) {
	redistest.SkipIfShort(t)
	server := enginetest.New(t).Redis
	replica := server.AddReplicas(t, 1)[0]
	f := enginetest.Connect(t, server, engine.Options{})
	replica.Signal(syscall.SIGSTOP)
	write := f.StartStep(t.Context(), f.Tickets, enginetest.CreateStep())

	_, err := f.Tickets.Read(t.Context(), corescript.Loss{}.Step())
	assert.NoError(t, err)
	_, err = f.Tickets.ReadAcknowledged(t.Context(), corescript.Loss{}.Step())
	assert.ErrorIs(t, err, fault.Unavailable)
	assert.ErrorIs(t, write.Wait(), fault.OutcomeUnknown)
	_, err = f.Tickets.Do(t.Context(), enginetest.CreateStep())
	assert.NotErrorIs(t, err, fault.OutcomeUnknown, "a later write is not even sent")
	assert.ErrorIs(t, err, fault.Unavailable)
	assert.Equal(t, 1, f.TicketCount())
}

// Deleting the batch record is what its expiry does, and the copy is within its time as if the clock had stepped back.
func TestALateCopyDoesNotRunEvenIfTheClockHasSteppedBack(t *testing.T) {
	f := enginetest.New(t)
	f.InjectNext(redistest.Withhold)
	f.Do(f.Tickets, enginetest.CreateStep())
	records := f.Redis.Client.Keys(t.Context(), "*:batch:"+f.Engine.ID()+"*").Val()
	require.NoError(t, f.Redis.Client.Del(t.Context(), records...).Err())

	require.Equal(t, 1, f.Proxy.DeliverWithheld())
	assert.Equal(t, 1, f.TicketCount())
	f.Do(f.Tickets, enginetest.CreateStep())
	assert.Equal(t, 2, f.TicketCount())
}

func TestAWriteThatRedisRefusesHalfwayIsOfUnknownOutcomeAndSaysWhere(t *testing.T) {
	f := enginetest.New(t)
	f.Redis.Do("set", enginetest.TicketsKey(f.Tickets), "not a hash")
	_, err := f.Tickets.Do(t.Context(), enginetest.CreateStep())
	require.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.ErrorContains(t, err, "lua/core/store/buffer.lua:")
}
