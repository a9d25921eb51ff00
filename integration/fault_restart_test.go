package integration

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// headStart is long enough for Sentinels that have just started to give up on their primary and promote another node.
const headStart = 4 * time.Second

// leaveBehind kills a node, and returns once the others have acknowledged writes that it lacks.
func (h *history) leaveBehind(node *redistest.Server) {
	node.Kill()
	h.awaitProgress()
}

func (h *history) killAll(random *rand.Rand) {
	for _, server := range shuffled(slices.Concat(h.nodes, h.sentinels), random) {
		server.Kill()
	}
}

func (h *history) startAgain(servers ...*redistest.Server) {
	for _, server := range servers {
		server.Restart()
		if slices.Contains(h.sentinels, server) {
			lookOften(server)
		}
	}
}

// restartWithFirst restarts the whole stack. For a while, the Sentinels have only a node that is out of date.
func (h *history) restartWithFirst(stale *redistest.Server, random *rand.Rand, rest ...*redistest.Server) {
	h.leaveBehind(stale)
	h.killAll(random)
	h.startAgain(stale)
	h.startAgain(h.sentinels...)
	time.Sleep(headStart)
	h.startAgain(rest...)
}

func restartOldPrimaryFirst(h *history, random *rand.Rand) {
	primary := h.anyPrimary(random)
	h.restartWithFirst(primary, random, h.nodesBut(primary)...)
}

func restartStaleReplicaFirst(h *history, random *rand.Rand) {
	primary, replicas := h.anyShard(random)
	stale := anyOf(replicas, random)
	h.restartWithFirst(stale, random, append(h.nodesBut(primary, stale), primary)...)
}

func restartInRandomOrder(h *history, random *rand.Rand) {
	if n := random.IntN(len(h.nodes) + 1); n < len(h.nodes) {
		h.leaveBehind(h.nodes[n])
	}
	h.killAll(random)
	for _, server := range shuffled(slices.Concat(h.nodes, h.sentinels), random) {
		time.Sleep(anyOf([]time.Duration{0, 0, 0, time.Second, headStart}, random))
		h.startAgain(server)
	}
}
