package integration

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// Permits of the weight 2 come with lowerLimit, and the rest with shareLimit, as if a deploy were changing it.
const shareLimit, lowerLimit = 4, 3

// want is one key of a request. Its weight is 0 for a writer, and -1 for a reader.
type want struct {
	key    string
	weight int
}

func (w want) limit() int {
	if w.weight == 2 {
		return lowerLimit
	}
	return shareLimit
}

// randomWants has distinct keys in no order, of those from a number on.
func randomWants(random *rand.Rand, from, keys int) (wants []want) {
	for _, n := range random.Perm(keys)[:1+random.IntN(2)] {
		weight := []int{0, -1, -1, 1, 1, 2, shareLimit}[random.IntN(7)]
		wants = append(wants, want{strconv.Itoa(from + n), weight})
	}
	return wants
}

func requestFor(wants []want) (req lock.Request) {
	for _, w := range wants {
		switch w.weight {
		case 0:
			req.Keys = append(req.Keys, w.key)
		case -1:
			req.Shared = append(req.Shared, w.key)
		default:
			req.Permits = append(req.Permits, lock.Permit{Key: w.key, Weight: w.weight, Limit: w.limit()})
		}
	}
	return req
}

// share holds some keys for a moment. It may nest more, have goroutines re-enter a key, or downgrade one.
func (a *actor) share(ctx context.Context, random *rand.Rand, depth int) error {
	wants := randomWants(random, 2*depth, 3)
	locker := a.locker(2 * time.Second)
	var kept *lock.Lease
	err := locker.DoWith(ctx, requestFor(wants), func(ctx context.Context, lease *lock.Lease) (err error) {
		defer printTenure(ctx, "held", lease, wants)()
		linger(random)
		switch choice := random.IntN(6); {
		case depth > 0:
		case choice < 2:
			err = a.share(ctx, random, 1)
		case choice == 2:
			err = reenterTogether(ctx, locker, wants[0].key, random)
		case choice == 3 && wants[0].weight == 0:
			kept, err = locker.AcquireWith(ctx, lock.Request{Shared: []string{wants[0].key}})
		}
		return unlessOutOfOrder(err)
	})
	if kept == nil {
		return err
	}
	end := printTenure(kept.Context(), "held", kept, []want{{wants[0].key, -1}})
	linger(random)
	end()
	return errors.Join(err, kept.Release(ctx))
}

func linger(random *rand.Rand) { time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond) }

// unlessOutOfOrder lets a nested request fail that would raise a key, go against the order, or crowd a sibling.
func unlessOutOfOrder(err error) error {
	if errors.Is(err, lock.ErrOrder) {
		return nil
	}
	return err
}

// printTenure returns a function that prints the time since this call, if the lease is still sure of its keys.
func printTenure(ctx context.Context, verb string, lease *lock.Lease, wants []want) (end func()) {
	from := now()
	return func() {
		to := now()
		if ctx.Err() != nil {
			return
		}
		for _, w := range wants {
			fmt.Printf("%s %s %d %d %d %d\n", verb, w.key, w.weight, lease.Token(w.key), from, to)
		}
	}
}

func reenterTogether(ctx context.Context, locker *lock.Locker, key string, random *rand.Rand) error {
	errs := make([]error, 3)
	var siblings sync.WaitGroup
	for n := range errs {
		wants := []want{{key, []int{0, -1, 1, 1}[random.IntN(4)]}}
		siblings.Go(func() {
			errs[n] = unlessOutOfOrder(locker.DoWith(ctx, requestFor(wants),
				func(ctx context.Context, lease *lock.Lease) error {
					defer printTenure(ctx, "sibling", lease, wants)()
					time.Sleep(2 * time.Millisecond)
					return nil
				}))
		})
	}
	siblings.Wait()
	return errors.Join(errs...)
}

func init() {
	// It takes a seed, and how many requests to finish; or 0 to go on through faults.
	roles["sharer"] = func(a *actor) {
		seed, count := must(strconv.ParseUint(a.args[0], 10, 64)), must(strconv.Atoi(a.args[1]))
		ctx, cancel := context.WithTimeout(a.ctx, 5*time.Minute)
		defer cancel()
		var workers sync.WaitGroup
		for worker := range uint64(5) {
			workers.Go(func() {
				random := rand.New(rand.NewPCG(seed, worker))
				for n := 0; (n < count || count == 0) && ctx.Err() == nil; n++ {
					if err := a.share(ctx, random, 0); count > 0 {
						check(err)
					} else if err != nil {
						time.Sleep(50 * time.Millisecond)
					}
				}
			})
		}
		workers.Wait()
		check(ctx.Err())
	}
}

// tenure is a time in which a grant was surely held.
type tenure struct {
	want
	token, from, to int64
}

// tenuresOf gives each grant once, and again for after its downgrade. The leases that re-enter one end first, and lie
// within it. Siblings are given a key of their own for each grant, on which the weight that it lacks counts as taken.
func tenuresOf(t *testing.T, actors []*apitest.Process) (all []tenure) {
	places := map[int64]int{}
	for _, a := range actors {
		for line := range strings.Lines(a.Output()) {
			var verb string
			var held tenure
			_, err := fmt.Sscanf(line, "%s %s %d %d %d %d\n", &verb, &held.key, &held.weight, &held.token, &held.from,
				&held.to)
			require.NoError(t, err, line)
			at, seen := places[held.token]
			switch {
			case verb == "sibling":
				held.key = fmt.Sprint(held.token)
				all = append(all, held)
			case seen && held.from <= all[at].from:
				all[at] = held
			default:
				places[held.token] = len(all)
				all = append(all, held)
			}
		}
	}
	for _, at := range places {
		if grant := all[at]; grant.weight > 0 {
			grant.key = fmt.Sprint(grant.token)
			grant.weight = 1
			all = append(all, slices.Repeat([]tenure{grant}, shareLimit-all[at].weight)...)
		}
	}
	return all
}

// keyState counts a key's holders. Those with the lower limit are among the weight.
type keyState struct{ writers, readers, weight, withLowerLimit int }

type keyChange struct {
	want
	by int // 1 to enter and -1 to leave
}

var keyModel = porcupine.Model{
	Init: func() any { return keyState{} },
	Partition: func(history []porcupine.Operation) (parts [][]porcupine.Operation) {
		byKey := map[string][]porcupine.Operation{}
		for _, op := range history {
			key := op.Input.(keyChange).key
			byKey[key] = append(byKey[key], op)
		}
		for _, part := range byKey {
			parts = append(parts, part)
		}
		return parts
	},
	Step: func(before, input, _ any) (bool, any) {
		s, change := before.(keyState), input.(keyChange)
		switch change.weight {
		case 0:
			s.writers += change.by
		case -1:
			s.readers += change.by
		default:
			s.weight += change.by * change.weight
		}
		if change.limit() == lowerLimit {
			s.withLowerLimit += change.by
		}
		limit := shareLimit
		if s.withLowerLimit > 0 {
			limit = lowerLimit
		}
		modes := min(s.writers, 1) + min(s.readers, 1) + min(s.weight, 1)
		return modes <= 1 && s.writers <= 1 && s.weight <= limit, s
	},
}

// isLegal enters each key as late as it can have been, and leaves it as early. Any legal history stays legal so.
func isLegal(tenures []tenure) bool {
	var history []porcupine.Operation
	for _, held := range tenures {
		history = append(history,
			porcupine.Operation{Input: keyChange{held.want, 1}, Call: held.from, Return: held.from},
			porcupine.Operation{Input: keyChange{held.want, -1}, Call: held.to, Return: held.to})
	}
	return porcupine.CheckOperations(keyModel, history)
}

func TestTheModelOfSharesCatchesEachViolation(t *testing.T) {
	overlap := func(first, second int) []tenure {
		return []tenure{{want{"k", first}, 1, 10, 30}, {want{"k", second}, 2, 20, 40}}
	}
	for _, pair := range [][2]int{{0, 0}, {0, -1}, {1, 0}, {-1, 1}, {2, 3}, {2, 2}} {
		assert.False(t, isLegal(overlap(pair[0], pair[1])), pair)
	}
	assert.True(t, isLegal(overlap(-1, -1)))
	assert.True(t, isLegal(overlap(2, 1)))
	assert.True(t, isLegal(overlap(3, 1)))
}

func TestRandomMixesOfModesWeightsAndNestingAllFinish(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server := redistest.StartDurable(t)
	var actors []*apitest.Process
	for seed := range 3 {
		actors = append(actors, play(t, server.URL(), "sharer", fmt.Sprint(seed), "60"))
	}
	finish(t, actors...)
	tenures := tenuresOf(t, actors)
	assert.Greater(t, len(tenures), 900)
	assert.Contains(t, actors[0].Output(), "sibling")
	assert.True(t, isLegal(tenures))
	assert.Equal(t, []string{"meta"}, server.DataFields("firstcome:{lock:default}:main"))
	assert.Zero(t, server.Client.Exists(t.Context(), "firstcome:{lock:default}:queue").Val())
}

func TestHistoriesOfSharesUnderKillsAndFailover(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := newSentinel(t, redistest.Options{})
	var all []*apitest.Process
	start := func() *apitest.Process {
		all = append(all, playWithAcks(t, d.url, 1, "sharer", fmt.Sprint(len(all)), "0"))
		return all[len(all)-1]
	}
	live := []*apitest.Process{start(), start(), start()}
	progress := func() {
		for _, a := range live {
			from := len(a.Output())
			redistest.Eventually(t, "more grants", func() bool { return strings.Count(a.OutputFrom(from), "\n") > 40 })
		}
	}
	for round := range 3 {
		progress()
		live[round].Kill()
		live[round] = start()
		if round == 1 {
			progress()
			primary := d.primary("firstcome:{lock:default}:main")
			stallReplication(primary)
			time.Sleep(200 * time.Millisecond) // for writes that a failover will lose
			d.failOver(primary)
			d.settle()
		}
	}
	progress()
	for _, a := range live {
		a.Kill()
	}
	assert.True(t, isLegal(tenuresOf(t, all)))
}

// naiveEnter takes a key if its holders leave room, whoever is waiting.
const naiveEnter = `
local used = tonumber(redis.call('GET', KEYS[1]) or 0)
if used + ARGV[1] > tonumber(ARGV[2]) then return 0 end
redis.call('INCRBY', KEYS[1], ARGV[1])
return 1`

// naiveWeight makes a writer a request for everything, and a reader one for the least.
func naiveWeight(w want) int {
	if w.weight == 0 {
		return shareLimit
	}
	return max(w.weight, 1)
}

func TestSmallRequestsStarveALargeOneInANaiveLockButNotInOurs(t *testing.T) {
	redistest.SkipIfShort(t)
	for _, c := range [][2]want{{{"k", -1}, {"k", 0}}, {{"k", 1}, {"k", shareLimit}}} {
		small, large := c[0], c[1]
		server := redistest.StartDurable(t)
		ctx := t.Context()
		// The schedule: each small holder leaves only once the next has asked.
		enter := func(w want) bool {
			return must(server.Client.Eval(ctx, naiveEnter, []string{"naive"}, naiveWeight(w), shareLimit).Bool())
		}
		require.True(t, enter(small))
		for range 100 {
			require.False(t, enter(large), "the naive lock starves it")
			require.True(t, enter(small))
			server.Do("decr", "naive")
		}

		locker := must(lock.New(server.Store(), lock.Config{}))
		holder := must(locker.AcquireWith(ctx, requestFor([]want{small})))
		starving := play(t, server.URL(), "wanter", large.key, fmt.Sprint(large.weight))
		awaitWaiters(t, locker, "k", 1)
		next := play(t, server.URL(), "wanter", small.key, fmt.Sprint(small.weight))
		awaitWaiters(t, locker, "k", 2)
		check(holder.Release(ctx))
		finish(t, starving, next)
		assert.Less(t, starving.Output(), next.Output(), "tokens")
	}
}

func awaitWaiters(t *testing.T, locker *lock.Locker, key string, count int64) {
	redistest.Eventually(t, "the queue", func() bool {
		return must(locker.Inspect(t.Context(), key)).Waiting == count
	})
}

func init() {
	// It takes keys and weights in pairs, and prints the first key's token.
	roles["wanter"] = func(a *actor) {
		var wants []want
		for i := 0; i < len(a.args); i += 2 {
			wants = append(wants, want{a.args[i], must(strconv.Atoi(a.args[i+1]))})
		}
		check(a.locker(0).DoWith(a.ctx, requestFor(wants), func(_ context.Context, lease *lock.Lease) error {
			fmt.Println(lease.Token(a.args[0]))
			return nil
		}))
	}
	roles["candidate"] = func(a *actor) {
		check(a.locker(time.Second).Lead(a.ctx, "k", "candidate", func(_ context.Context, term int64) error {
			fmt.Println(term)
			return nil
		}))
	}
}

func TestCrossedModesDeadlockANaiveLockButNotOurs(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	for _, first := range []int{-1, 1} {
		server, ctx := redistest.StartDurable(t), t.Context()
		crossed := [][]want{{{"a", first}, {"b", 0}}, {{"b", first}, {"a", 0}}}
		// The schedule: each has been given what it names first before either asks for more.
		enter := func(w want) bool {
			return must(server.Client.Eval(ctx, naiveEnter, []string{w.key}, naiveWeight(w), shareLimit).Bool())
		}
		require.True(t, enter(crossed[0][0]) && enter(crossed[1][0]))
		require.False(t, enter(crossed[0][1]) || enter(crossed[1][1]), "each waits for what the other holds")

		locker := must(lock.New(server.Store(), lock.Config{}))
		gate := must(locker.Acquire(ctx, "a", "b"))
		var actors []*apitest.Process
		for _, wants := range crossed {
			actors = append(actors, play(t, server.URL(), "wanter", wants[0].key, fmt.Sprint(first), wants[1].key,
				"0"))
		}
		awaitWaiters(t, locker, "a", 2)
		check(gate.Release(ctx))
		finish(t, actors...)
	}
}

func TestACandidatePausedPastItsLeaseHasNoFalseVictory(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server, ctx := redistest.StartDurable(t), t.Context()
	locker := must(lock.New(redistest.Open(t, server.URL(), store.Config{}), lock.Config{}))
	leader := must(locker.Acquire(ctx, "k"))
	candidate := play(t, server.URL(), "candidate")
	awaitWaiters(t, locker, "k", 1)
	candidate.Suspend()
	check(leader.Release(ctx))
	successor := must(locker.Acquire(ctx, "k"))
	candidate.Signal(syscall.SIGCONT)
	awaitWaiters(t, locker, "k", 1)
	assert.Empty(t, candidate.Output())
	check(successor.Release(ctx))
	finish(t, candidate)
	assert.Greater(t, candidate.Output(), fmt.Sprint(successor.Token("k")))
}
