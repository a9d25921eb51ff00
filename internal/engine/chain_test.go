package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// convoySize is a number of batches that a scope can have on their way together, also to a Redis nearby.
const convoySize = 4

func label(member int) string { return strconv.Quote(fmt.Sprint("member ", member)) }

// memberStep fills a batch, and can be told from the others by its label.
func memberStep(member int) codec.Step {
	return createWithStep(label(member), "").WithWeight(codec.BatchWeight)
}

// convoy is batches of one call each, which leave when it is opened and are then on their way together.
type convoy struct {
	*barrier
	members []*pending
	// first is the ticket that the first member is due.
	first int
}

var formations = map[string]func(f *fixture) convoy{
	"a connection each": (*fixture).convoyApart,
	"two connections":   (*fixture).convoyInPairs,
}

func (f *fixture) convoyApart() convoy {
	c := convoy{barrier: newBarrier(f.t), first: 1}
	formed := make(chan struct{}, 1000)
	f.engine.Observe(func(int) {
		formed <- struct{}{}
		c.pass()
	})
	for member := range convoySize {
		c.members = append(c.members, f.startStep(f.t.Context(), f.tickets, memberStep(member)))
		receive(f.t, "a batch to be formed beside the others", formed)
	}
	return c
}

func (f *fixture) convoyInPairs() convoy {
	c := convoy{barrier: f.holdBatch(f.t.Context()).barrier, first: 2}
	for member := range convoySize {
		c.members = append(c.members, f.queue(f.t.Context(), f.tickets, memberStep(member)))
	}
	return c
}

func (f *fixture) requireOnceAndInOrder(c convoy) {
	f.t.Helper()
	for i, member := range c.members {
		require.Equal(f.t, c.first+i, member.number())
	}
	f.proxy.DeliverWithheld()
	assert.Equal(f.t, c.first+convoySize-1, f.ticketCount())
}

func eachMemberOfEachConvoy(t *testing.T, test func(f *fixture, c convoy, member int)) {
	t.Parallel()
	for name, form := range formations {
		for member := range convoySize {
			t.Run(fmt.Sprint(name, ", batch ", member), func(t *testing.T) {
				f := newFixture(t)
				test(f, form(f), member)
			})
		}
	}
}

// interceptMember replaces the first delivery of one member's batch.
func (f *fixture) interceptMember(member int, replace func(sent command) command) {
	var once sync.Once
	f.intercept(func(_ int, sent command) command {
		if slices.Contains(sent, label(member)) {
			once.Do(func() { sent = replace(sent) })
		}
		return sent
	})
}

func TestBatchesRunOnceAndInOrderWhateverBefallsOne(t *testing.T) {
	t.Parallel()
	for name, mishap := range map[string]redistest.Fault{
		"lost reply":     redistest.DropReply,
		"lost call":      redistest.DropCall,
		"duplicate":      redistest.Duplicate,
		"slow reply":     redistest.Delay,
		"straggler call": redistest.Withhold,
	} {
		t.Run(name, func(t *testing.T) {
			eachMemberOfEachConvoy(t, func(f *fixture, c convoy, member int) {
				f.proxy.InjectOnce(label(member), mishap)
				c.open()
				f.requireOnceAndInOrder(c)
			})
		})
	}
}

func TestBatchesRunOnceAndInOrderWhenRedisTurnsOneAway(t *testing.T) {
	t.Parallel()
	for _, message := range []string{"NOSCRIPT No matching script", "READONLY a replica", "TRYAGAIN rehashing"} {
		t.Run(message, func(t *testing.T) {
			eachMemberOfEachConvoy(t, func(f *fixture, c convoy, member int) {
				f.interceptMember(member, func(command) command { return failWith(message) })
				c.open()
				f.requireOnceAndInOrder(c)
			})
		})
	}
}

func TestBatchesKeepTheirOrderWhenOneIsPastItsTime(t *testing.T) {
	eachMemberOfEachConvoy(t, func(f *fixture, c convoy, member int) {
		f.interceptMember(member, command.late)
		c.open()
		f.requireOnceAndInOrder(c)
	})
}

func TestBatchesThatOvertakeOneDoNotRunBeforeIt(t *testing.T) {
	f := newFixture(t)
	c, slow := f.convoyApart(), newBarrier(t)
	f.redis.Do("config", "resetstat")
	f.interceptMember(1, func(sent command) command {
		slow.pass()
		return sent
	})
	c.open()
	redistest.Eventually(t, "Redis to turn the last two away", func() bool {
		return strings.Contains(f.redis.Client.Info(t.Context(), "commandstats").Val(), "failed_calls=2")
	})
	assert.Equal(t, 1, f.ticketCount())
	slow.open()
	f.requireOnceAndInOrder(c)
}

func TestAPatientCallOutlastsABatchThatNeverHasItsTurn(t *testing.T) {
	redistest.SkipIfShort(t)
	f := newFixture(t)
	var numbers journal[string]
	f.intercept(func(_ int, sent command) command {
		numbers.add(sent.batchNumber())
		if sent.batchNumber() == numbers.all()[0] {
			return failWith("EARLY")
		}
		return sent
	})
	reply, err := f.tickets.DoBy(t.Context(), time.Now().Add(time.Minute), createStep())
	require.NoError(t, err)
	assert.EqualValues(t, 1, ticketNumber(reply))
}

// A new primary may lack the batch that the next one names.
func TestBatchesGoOnWhenRedisHasForgottenTheOneBefore(t *testing.T) {
	f := newFixture(t)
	c := f.convoyApart()
	record := ticketBatchRecordKey(f.tickets)
	f.interceptMember(1, func(sent command) command {
		<-c.members[0].done
		assert.EqualValues(t, 2, f.redis.Client.Del(t.Context(), record, record+":chain").Val())
		return sent
	})
	c.open()
	f.requireOnceAndInOrder(c)
}

func TestBatchesBehindOneThatIsRefusedDoNotRun(t *testing.T) {
	eachMemberOfEachConvoy(t, func(f *fixture, c convoy, member int) {
		f.interceptMember(member, func(command) command { return failWith("NOPERM no permissions") })
		c.open()
		for i, call := range c.members[:member] {
			assert.Equal(f.t, c.first+i, call.number())
		}
		for _, call := range c.members[member:] {
			assert.ErrorIs(f.t, call.wait(), fault.Unavailable)
		}
		assert.Equal(f.t, c.first+member-1, f.ticketCount())
	})
}

func TestNoBatchIsReportedThatReplicasLack(t *testing.T) {
	redistest.SkipIfShort(t)
	f := connect(t, newFixture(t).redis, engine.Options{Replicas: 1})
	c := f.convoyApart()
	c.open()
	for _, call := range c.members {
		assert.ErrorIs(t, call.wait(), fault.OutcomeUnknown)
	}
	assert.Equal(t, convoySize, f.ticketCount())
}

func TestRedisKeepsOnlyTheRepliesThatMayBeAskedFor(t *testing.T) {
	f := newFixture(t)
	for member := range 10 {
		f.do(f.tickets, memberStep(member))
	}
	chain := ticketBatchRecordKey(f.tickets) + ":chain"
	assert.EqualValues(t, 2, f.redis.Client.XLen(t.Context(), chain).Val(), "the last reply, and its mark")
	assert.Positive(t, f.redis.Client.PTTL(t.Context(), chain).Val())
}

func TestACrowdGetsEachNumberOnceOverABadNetwork(t *testing.T) {
	f := newFixture(t)
	dice := rand.New(rand.NewPCG(14, 0))
	mishaps := []redistest.Fault{redistest.DropReply, redistest.DropCall, redistest.Duplicate, redistest.Withhold}
	f.proxy.Inject(func([]byte) redistest.Fault {
		if dice.IntN(16) > 0 {
			return redistest.Pass
		}
		return mishaps[dice.IntN(len(mishaps))]
	})
	const callers, calls = 40, 12
	var numbers journal[int64]
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			for range calls {
				step := createStep().WithWeight(codec.BatchWeight / 4)
				reply, err := f.tickets.DoBy(t.Context(), time.Now().Add(time.Minute), step)
				assert.NoError(t, err)
				numbers.add(ticketNumber(reply))
				f.proxy.DeliverWithheld()
			}
		})
	}
	group.Wait()

	assert.Equal(t, callers*calls, f.ticketCount())
	for i, number := range slices.Sorted(slices.Values(numbers.all())) {
		require.EqualValues(t, i+1, number)
	}
}
