package integration

import (
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

var (
	soak = flag.Int("soak", 0, "run this many faults at random, in place of each once")
	seed = flag.Uint64("seed", 1, "the seed of the faults")
	only = flag.String("fault", "", "leave out the faults whose names do not match this regular expression")
)

const (
	// faultsPerRound keeps a history short, as every audit reads all of it, and so that a failure is quick to repeat.
	faultsPerRound = 25
	// soakPace slows the historians of a soak, so that eight histories fit on two cores.
	soakPace = 20

	staleSnapshot = "a stale snapshot"
)

// pace is how many times longer than usual the historians rest.
func pace() int {
	if *soak > 0 {
		return soakPace
	}
	return 1
}

// faults has each way to disturb a history, by name. Each returns once it has undone what it did.
type faults map[string]func(h *history, random *rand.Rand)

// ordeal is what one topology is put through.
type ordeal struct {
	// always run once each in the ordinary suite. A soak draws from these and from inSoak.
	always, inSoak faults
	// endsInStaleSnapshot makes that the last fault, since coupons and tickets stay stopped after it.
	endsInStaleSnapshot bool
}

// endure puts a history through each fault once. In a soak, of whose faults it has a percentage,
// it runs many histories side by side, each a subtest.
func endure(t *testing.T, percent int, begin func(*testing.T) (*history, ordeal)) {
	redistest.SkipIfShort(t)
	if *soak == 0 {
		t.Parallel()
		h, o := begin(t)
		h.undergo(o, slices.Sorted(maps.Keys(o.always)), randomFor(t))
		return
	}
	totals.join(t)
	t.Parallel()
	share := (*soak*percent + 99) / 100
	for done := 0; done < share; done += faultsPerRound {
		t.Run(fmt.Sprint("round", done/faultsPerRound+1), func(t *testing.T) {
			t.Parallel()
			h, o := begin(t)
			random := randomFor(t)
			h.undergo(o, o.draw(min(faultsPerRound, share-done), random), random)
		})
	}
}

// randomFor depends only on the seed and the test's name, so that -run can repeat one round.
func randomFor(t *testing.T) *rand.Rand {
	name := fnv.New64()
	must(name.Write([]byte(t.Name())))
	return rand.New(rand.NewPCG(*seed, name.Sum64()))
}

func (o ordeal) all() faults {
	all := maps.Clone(o.always)
	maps.Copy(all, o.inSoak)
	return all
}

// draw plans a round of that many faults, which include the stale snapshot. Each comes up about equally often.
func (o ordeal) draw(count int, random *rand.Rand) (plan []string) {
	if o.endsInStaleSnapshot {
		count--
	}
	names := slices.Sorted(maps.Keys(o.all()))
	for len(plan) < count {
		plan = append(plan, shuffled(names, random)...)
	}
	return shuffled(plan[:count], random)
}

func shuffled[T any](items []T, random *rand.Rand) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(a, b int) { items[a], items[b] = items[b], items[a] })
	return items
}

// undergo injects the faults of a plan, and checks the history.
func (h *history) undergo(o ordeal, plan []string, random *rand.Rand) {
	all := o.all()
	wanted := regexp.MustCompile(*only)
	announce := func(name string) {
		h.t.Logf("%s, seed %d: %s", time.Now().Format("15:04:05.000"), *seed, name)
		totals.addFault(name)
	}
	for _, name := range plan {
		if !wanted.MatchString(name) {
			continue
		}
		announce(name)
		all[name](h, random)
		h.settle()
		h.awaitProgress()
	}
	if o.endsInStaleSnapshot && wanted.MatchString(staleSnapshot) {
		announce(staleSnapshot)
		returnWithStaleSnapshot(h)
	}
	h.conclude()
}

// tally counts what the histories of a soak have done.
type tally struct {
	mu      sync.Mutex
	running int
	faults  map[string]int
	calls   int
}

var totals = tally{faults: map[string]int{}}

// join has the last test to end print the totals. It must come before t.Parallel, so that all join before any ends.
func (y *tally) join(t *testing.T) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.running++
	t.Cleanup(func() {
		y.mu.Lock()
		defer y.mu.Unlock()
		if y.running--; y.running == 0 {
			t.Log(y.summary())
		}
	})
}

func (y *tally) addFault(name string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.faults[name]++
}

func (y *tally) addCalls(count int) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.calls += count
}

func (y *tally) summary() string {
	var table strings.Builder
	total := 0
	for _, name := range slices.Sorted(maps.Keys(y.faults)) {
		fmt.Fprintf(&table, "\n%5d  %s", y.faults[name], name)
		total += y.faults[name]
	}
	return fmt.Sprintf("seed %d: injected %d faults, and checked %d calls%s", *seed, total, y.calls, table.String())
}
