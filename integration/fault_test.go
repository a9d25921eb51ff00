package integration

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

var (
	soak = flag.Int("soak", 0, "run this many faults at random, in place of each once")
	seed = flag.Uint64("seed", 1, "the seed of the faults")
)

var mainKeys = []string{"firstcome:{ticket:s}:main", "firstcome:{coupon:default}:main", "firstcome:{lock:default}:main"}

// soakedHistories is how many tests share the faults of a soak.
const soakedHistories = 4

type faults map[string]func(h *history, random *rand.Rand)

func anyKey(random *rand.Rand) string { return mainKeys[random.IntN(len(mainKeys))] }

func killProcess(h *history, random *rand.Rand) {
	n := random.IntN(len(h.actors))
	h.actors[n].Kill()
	h.actors[n] = h.newActor(n)
}

func commonFaults() faults {
	return faults{
		"kill -9 of a process": killProcess,
		"a paused process": func(h *history, random *rand.Rand) {
			n, from := random.IntN(len(h.actors)), now()
			h.actors[n].Signal(syscall.SIGSTOP)
			time.Sleep(3 * time.Second) // past its TTL and its heartbeat
			h.actors[n].Signal(syscall.SIGCONT)
			h.absent(n, from, true)
		},
		"SCRIPT FLUSH": func(h *history, random *rand.Rand) { h.primary(anyKey(random)).Do("script", "flush") },
		"memory full": func(h *history, random *rand.Rand) {
			primary := h.primary(anyKey(random))
			primary.Do("config", "set", "maxmemory", 1)
			time.Sleep(300 * time.Millisecond)
			primary.Do("config", "set", "maxmemory", 0)
		},
	}
}

func killPrimary(h *history, random *rand.Rand) {
	primary := h.primary(anyKey(random))
	// Writes that reach only the primary are what a failover would lose.
	stallReplication(primary)
	time.Sleep(200 * time.Millisecond)
	h.failOver(primary)
}

// endure runs each fault once, or its share of a soak, and checks the history.
func endure(h *history, own faults) {
	random, all := rand.New(rand.NewPCG(*seed, uint64(len(h.nodes)))), own
	if *soak > 0 && len(h.nodes) > 0 || len(h.nodes) == 1 {
		maps.Copy(all, commonFaults())
	}
	names := slices.Sorted(maps.Keys(all))
	plan := names
	if *soak > 0 {
		plan = make([]string, (*soak+soakedHistories-1)/soakedHistories)
		for n := range plan {
			plan[n] = names[random.IntN(len(names))]
		}
	}
	for n, name := range plan {
		h.t.Logf("fault %d of %d, seed %d: %s", n+1, len(plan), *seed, name)
		all[name](h, random)
		h.settle()
		h.awaitProgress()
	}
	assert.Empty(h.t, h.violations())
}

func TestHistoriesOnOneNode(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := &deployment{t: t}
	d.nodes = d.start(redistest.Options{Launcher: launcher(t)}, 1, baseConfig+"appendfsync always\n")
	proxy := redistest.NewProxy(t, d.nodes[0].Addr())
	d.url = "redis://app:secret@" + proxy.Addr()
	network := func(fault redistest.Fault) func(*history, *rand.Rand) {
		return func(h *history, random *rand.Rand) {
			random = rand.New(rand.NewPCG(random.Uint64(), 0))
			proxy.Inject(func([]byte) redistest.Fault {
				return []redistest.Fault{fault, redistest.Pass, redistest.Pass}[random.IntN(3)]
			})
			h.awaitProgress()
			proxy.Inject(nil)
			proxy.DeliverWithheld()
		}
	}
	endure(newHistory(d, 0), faults{
		"kill -9 of Redis": func(h *history, _ *rand.Rand) { h.nodes[0].Restart() },
		"a stalled Redis":  func(h *history, _ *rand.Rand) { stall(h.nodes[0], 3*time.Second) },
		"dropped replies":  network(redistest.DropReply), "delayed replies": network(redistest.Delay),
		"duplicated calls": network(redistest.Duplicate), "late calls": network(redistest.Withhold),
	})
}

func TestHistoriesOnSentinel(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	endure(newHistory(newSentinel(t, redistest.Options{Launcher: launcher(t)}), 1), faults{
		"kill -9 of the primary": killPrimary,
		"a partitioned primary": func(h *history, _ *rand.Rand) {
			primary := h.primary(mainKeys[0])
			replicas := h.replicasOf(primary)
			defer cutOff(primary)()
			h.awaitPromotion(replicas)
			h.awaitProgress()
		},
	})
}

// With one ack of two, this loses writes: the replica that has not been told yet acknowledges for the old primary.
func TestAcksFromEveryReplicaSurviveAPrimaryThatReturnsMidFailover(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	h := newHistory(newSentinel(t, redistest.Options{Launcher: launcher(t)}), 2)
	primary := h.primary(mainKeys[0])
	replicas := h.replicasOf(primary)
	primary.Kill()
	h.awaitPromotion(replicas)
	primary.Restart()
	h.settle()
	h.awaitProgress()
	// Order is not promised here. Redis runs scripts while it waits seconds for a replica, so it sees no
	// silence and gives no grace, and a grant that cannot be reported lapses. See docs/waiting.md.
	isOfOrder := func(violation string) bool { return strings.Contains(violation, "was passed by") }
	assert.Empty(t, slices.DeleteFunc(h.violations(), isOfOrder))
}

func TestHistoriesOnCluster(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	endure(newHistory(newCluster(t, redistest.Options{Launcher: launcher(t)}, 1), 1), faults{
		"kill -9 of a primary": killPrimary,
		"slot migration": func(h *history, _ *rand.Rand) {
			for _, key := range mainKeys {
				h.migrate(key)
			}
		},
	})
}

func TestWithAcksOffTheSameFailoverLosesWrites(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	h := newHistory(newSentinel(t, redistest.Options{Launcher: launcher(t)}), 0)
	primary := h.primary(mainKeys[0])
	stallReplication(primary)
	h.awaitProgress()
	h.failOver(primary)
	h.settle()
	h.awaitProgress()
	found := strings.Join(h.violations(), "\n")
	assert.Regexp(t, `ticket \d+ was given twice`, found)
	assert.Regexp(t, `plenty \d+ was acknowledged and then lost`, found)
}
