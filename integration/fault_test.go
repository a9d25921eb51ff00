package integration

import (
	"maps"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

var mainKeys = []string{"firstcome:{ticket:s}:main", "firstcome:{coupon:default}:main", "firstcome:{lock:default}:main"}

func anyOf[T any](items []T, random *rand.Rand) T { return items[random.IntN(len(items))] }

func (h *history) anyPrimary(random *rand.Rand) *redistest.Server {
	return h.primary(anyOf(mainKeys, random))
}

func killProcess(h *history, random *rand.Rand) {
	n := random.IntN(len(h.actors))
	h.actors[n].Kill()
	h.actors[n] = h.newActor(n)
}

// withCommonFaults adds the faults that every topology can have.
func withCommonFaults(own faults) faults {
	all := faults{
		"kill -9 of a process": killProcess,
		"a paused process": func(h *history, random *rand.Rand) {
			n, from := random.IntN(len(h.actors)), now()
			h.actors[n].Signal(syscall.SIGSTOP)
			time.Sleep(3 * time.Second) // past its TTL and its heartbeat
			h.actors[n].Signal(syscall.SIGCONT)
			h.absent(n, from, true)
		},
		"SCRIPT FLUSH": func(h *history, random *rand.Rand) { h.anyPrimary(random).Do("script", "flush") },
		"memory full": func(h *history, random *rand.Rand) {
			primary := h.anyPrimary(random)
			primary.Do("config", "set", "maxmemory", 1)
			time.Sleep(300 * time.Millisecond)
			primary.Do("config", "set", "maxmemory", 0)
		},
	}
	maps.Copy(all, own)
	return all
}

func TestHistoriesOnOneNode(t *testing.T) {
	endure(t, 20, func(t *testing.T) (*history, ordeal) {
		d := newLoneStack(t)
		proxy := redistest.NewProxy(t, d.nodes[0].Addr())
		d.url = composeURL(proxy.Addr())
		network := func(fault redistest.Fault) func(*history, *rand.Rand) {
			return func(h *history, random *rand.Rand) {
				random = rand.New(rand.NewPCG(random.Uint64(), 0))
				proxy.Inject(func([]byte) redistest.Fault {
					return anyOf([]redistest.Fault{fault, redistest.Pass, redistest.Pass}, random)
				})
				h.awaitProgress()
				proxy.Inject(nil)
				proxy.DeliverWithheld()
			}
		}
		return newHistory(d), ordeal{
			always: withCommonFaults(faults{
				"kill -9 of Redis": func(h *history, _ *rand.Rand) { h.nodes[0].Restart() },
				"a stalled Redis":  func(h *history, _ *rand.Rand) { stall(h.nodes[0], 3*time.Second) },
				"dropped replies":  network(redistest.DropReply),
				"delayed replies":  network(redistest.Delay),
				"duplicated calls": network(redistest.Duplicate),
				"late calls":       network(redistest.Withhold),
			}),
			endsInStaleSnapshot: true,
		}
	})
}

func TestHistoriesOnSentinel(t *testing.T) {
	endure(t, 45, func(t *testing.T) (*history, ordeal) {
		return newHistory(newSentinelStack(t)), ordeal{
			always: faults{
				"kill -9 of a primary":                         killPrimary,
				"a partitioned primary":                        partitionPrimary,
				"a primary that returns during its failover":   returnMidFailover,
				"SENTINEL FAILOVER":                            askSentinelToFailOver,
				"a failover as a stalled replica returns":      swapReplicas,
				"one stalled replica of two":                   stallOneReplica,
				"a restart of all, the old primary first":      restartOldPrimaryFirst,
				"a restart of all, with a stale replica first": restartStaleReplicaFirst,
			},
			inSoak: withCommonFaults(faults{
				"a restarted replica":                          restartReplica,
				"every replica stalled":                        stallEveryReplica,
				"every replica behind, and the primary killed": killPrimaryOfLaggingReplicas,
				"a restart of all, in a random order":          restartInRandomOrder,
			}),
			endsInStaleSnapshot: *soak > 0,
		}
	})
}

func TestHistoriesOnCluster(t *testing.T) {
	endure(t, 25, func(t *testing.T) (*history, ordeal) {
		return newHistory(newCluster(t, redistest.Options{Launcher: launcher(t)}, 1)), ordeal{
			always: faults{
				"kill -9 of a primary": killPrimary,
				"CLUSTER FAILOVER":     askClusterToFailOver,
				"slot migration": func(h *history, _ *rand.Rand) {
					for _, key := range mainKeys {
						h.migrate(key)
					}
				},
			},
			inSoak: withCommonFaults(faults{
				"a restarted replica":   restartReplica,
				"every replica stalled": stallEveryReplica,
			}),
			endsInStaleSnapshot: *soak > 0 && image() == "", // a container's files are out of reach
		}
	})
}

func TestWithAcksOffAPlannedFailoverLosesWrites(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	h := newHistoryWithAcksOff(newSentinel(t, redistest.Options{Launcher: launcher(t)}))
	askSentinelToFailOver(h, randomFor(t))
	h.awaitStop()
	found := strings.Join(h.violations(), "\n")
	assert.Regexp(t, `ticket \d+ was acknowledged and then lost`, found)
	assert.Regexp(t, `plenty \d+ was acknowledged and then lost`, found)
}
