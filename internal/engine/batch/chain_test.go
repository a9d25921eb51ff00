package batch_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// convoySize is a number of batches that a scope can have on their way together, also to a Redis nearby.
const convoySize = 4

func label(member int) string { return strconv.Quote(fmt.Sprint("member ", member)) }

// memberStep fills a batch, and can be told from the others by its label.
func memberStep(member int) codec.Step {
	return enginetest.CreateWithStep(label(member), "").WithWeight(codec.BatchWeight)
}

// convoy is batches of one call each, which leave when it is opened and are then on their way together.
type convoy struct {
	*enginetest.Barrier
	members []*enginetest.Pending
	// first is the ticket that the first member is due.
	first int
}

var formations = map[string]func(f *fixture) convoy{
	"a connection each": (*fixture).convoyApart,
	"two connections":   (*fixture).convoyInPairs,
}

func (f *fixture) convoyApart() convoy {
	c := convoy{Barrier: enginetest.NewBarrier(f.T), first: 1}
	formed := make(chan struct{}, 1000)
	f.Engine.Observe(func(int) {
		formed <- struct{}{}
		c.Pass()
	})
	for member := range convoySize {
		c.members = append(c.members, f.StartStep(f.T.Context(), f.Tickets, memberStep(member)))
		enginetest.Receive(f.T, "a batch to be formed beside the others", formed)
	}
	return c
}

func (f *fixture) convoyInPairs() convoy {
	c := convoy{Barrier: f.HoldBatch(f.T.Context()).Barrier, first: 2}
	for member := range convoySize {
		c.members = append(c.members, f.Queue(f.T.Context(), f.Tickets, memberStep(member)))
	}
	return c
}

func (f *fixture) requireOnceAndInOrder(c convoy) {
	f.T.Helper()
	for i, member := range c.members {
		require.Equal(f.T, c.first+i, member.Number())
	}
	f.Proxy.DeliverWithheld()
	assert.Equal(f.T, c.first+convoySize-1, f.TicketCount())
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
func (f *fixture) interceptMember(member int, replace func(sent enginetest.Command) enginetest.Command) {
	var once sync.Once
	f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		if slices.Contains(sent, label(member)) {
			once.Do(func() { sent = replace(sent) })
		}
		return sent
	})
}

func (f *fixture) refuseMember(member int, message string) {
	f.interceptMember(member, func(enginetest.Command) enginetest.Command { return enginetest.FailWith(message) })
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
				f.Proxy.InjectOnce(label(member), mishap)
				c.Open()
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
				f.refuseMember(member, message)
				c.Open()
				f.requireOnceAndInOrder(c)
			})
		})
	}
}

func TestBatchesKeepTheirOrderWhenOneIsPastItsTime(t *testing.T) {
	eachMemberOfEachConvoy(t, func(f *fixture, c convoy, member int) {
		f.interceptMember(member, enginetest.Command.Late)
		c.Open()
		f.requireOnceAndInOrder(c)
	})
}

func TestBatchesThatOvertakeOneDoNotRunBeforeIt(t *testing.T) {
	f := newFixture(t)
	c, slow := f.convoyApart(), enginetest.NewBarrier(t)
	f.Redis.Do("config", "resetstat")
	f.interceptMember(1, func(sent enginetest.Command) enginetest.Command {
		slow.Pass()
		return sent
	})
	c.Open()
	redistest.Eventually(t, "Redis to turn the last two away", func() bool {
		return strings.Contains(f.Redis.Client.Info(t.Context(), "commandstats").Val(), "failed_calls=2")
	})
	assert.Equal(t, 1, f.TicketCount())
	slow.Open()
	f.requireOnceAndInOrder(c)
}

func TestAPatientCallOutlastsABatchThatNeverHasItsTurn(t *testing.T) {
	redistest.SkipIfShort(t)
	f := newFixture(t)
	var numbers enginetest.Journal[string]
	f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		numbers.Add(sent.BatchNumber())
		if sent.BatchNumber() == numbers.All()[0] {
			return enginetest.FailWith("EARLY")
		}
		return sent
	})
	reply, err := f.Tickets.DoBy(t.Context(), time.Now().Add(time.Minute), enginetest.CreateStep())
	require.NoError(t, err)
	assert.EqualValues(t, 1, enginetest.TicketNumber(reply))
}

// A new primary may lack the batch that the next one names.
func TestBatchesGoOnWhenRedisHasForgottenTheOneBefore(t *testing.T) {
	f := newFixture(t)
	c := f.convoyApart()
	record := enginetest.TicketBatchRecordKey(f.Tickets)
	f.interceptMember(1, func(sent enginetest.Command) enginetest.Command {
		<-c.members[0].Done
		assert.EqualValues(t, 2, f.Redis.Client.Del(t.Context(), record, record+":chain").Val())
		return sent
	})
	c.Open()
	f.requireOnceAndInOrder(c)
}

func TestBatchesBehindOneThatIsRefusedDoNotRun(t *testing.T) {
	eachMemberOfEachConvoy(t, func(f *fixture, c convoy, member int) {
		f.refuseMember(member, "NOPERM no permissions")
		c.Open()
		for i, call := range c.members[:member] {
			assert.Equal(f.T, c.first+i, call.Number())
		}
		for _, call := range c.members[member:] {
			assert.ErrorIs(f.T, call.Wait(), fault.Unavailable)
		}
		assert.Equal(f.T, c.first+member-1, f.TicketCount())
	})
}

func TestNoBatchIsReportedThatReplicasLack(t *testing.T) {
	redistest.SkipIfShort(t)
	server := newFixture(t).Redis
	replica := server.AddReplicas(t, 1)[0]
	f := &fixture{enginetest.Connect(t, server, engine.Options{})}
	c := f.convoyApart()
	replica.Signal(syscall.SIGSTOP)
	c.Open()
	for _, call := range c.members {
		assert.ErrorIs(t, call.Wait(), fault.OutcomeUnknown)
	}
	assert.Equal(t, convoySize, f.TicketCount())
}

func TestRedisKeepsOnlyTheRepliesThatMayBeAskedFor(t *testing.T) {
	f := newFixture(t)
	for member := range 10 {
		f.Do(f.Tickets, memberStep(member))
	}
	chain := enginetest.TicketBatchRecordKey(f.Tickets) + ":chain"
	assert.EqualValues(t, 2, f.Redis.Client.XLen(t.Context(), chain).Val(), "the last reply, and its mark")
	assert.Positive(t, f.Redis.Client.PTTL(t.Context(), chain).Val())
}

func TestACrowdGetsEachNumberOnceOverABadNetwork(t *testing.T) {
	f := newFixture(t)
	dice := rand.New(rand.NewPCG(14, 0))
	mishaps := []redistest.Fault{redistest.DropReply, redistest.DropCall, redistest.Duplicate, redistest.Withhold}
	f.Proxy.Inject(func([]byte) redistest.Fault {
		if dice.IntN(16) > 0 {
			return redistest.Pass
		}
		return mishaps[dice.IntN(len(mishaps))]
	})
	const callers, calls = 40, 12
	var numbers enginetest.Journal[int64]
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			for range calls {
				step := enginetest.CreateStep().WithWeight(codec.BatchWeight / 4)
				reply, err := f.Tickets.DoBy(t.Context(), time.Now().Add(time.Minute), step)
				assert.NoError(t, err)
				numbers.Add(enginetest.TicketNumber(reply))
				f.Proxy.DeliverWithheld()
			}
		})
	}
	group.Wait()

	assert.Equal(t, callers*calls, f.TicketCount())
	for i, number := range slices.Sorted(slices.Values(numbers.All())) {
		require.EqualValues(t, i+1, number)
	}
}
