package integration

import (
	"math/rand/v2"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// longStall outlasts the time after which writes stop waiting for a sick replica.
const longStall = 5 * time.Second

// anyShard returns a primary that holds one of the history's scopes, and its replicas.
func (h *history) anyShard(random *rand.Rand) (primary *redistest.Server, replicas []*redistest.Server) {
	h.await("a primary with replicas", func() bool {
		primary = h.anyPrimary(random)
		replicas = h.replicasOf(primary)
		return len(replicas) > 0
	})
	return primary, replicas
}

func killPrimary(h *history, random *rand.Rand) {
	primary := h.anyPrimary(random)
	// Writes that reach only the primary are what a failover would lose.
	stallReplication(primary)
	time.Sleep(200 * time.Millisecond)
	h.failOver(primary)
}

// killPrimaryOfLaggingReplicas loses coupons and tickets if their writes ever stop waiting for the last replica.
func killPrimaryOfLaggingReplicas(h *history, random *rand.Rand) {
	primary := h.anyPrimary(random)
	stallReplication(primary)
	time.Sleep(longStall)
	h.failOver(primary)
}

func partitionPrimary(h *history, random *rand.Rand) {
	primary, replicas := h.anyShard(random)
	defer cutOff(primary)()
	h.awaitPromotion(replicas)
	h.awaitProgress()
}

// returnMidFailover would lose writes with one ack of two, as the replica that has not been told still acknowledges.
func returnMidFailover(h *history, random *rand.Rand) {
	primary, replicas := h.anyShard(random)
	primary.Kill()
	h.awaitPromotion(replicas)
	primary.Restart()
}

// askSentinelToFailOver leaves the old primary taking writes for some seconds, at first with one of its replicas.
func askSentinelToFailOver(h *history, random *rand.Rand) {
	_, replicas := h.anyShard(random)
	h.haveSentinelPromote(anyOf(h.sentinels, random), replicas)
}

func (h *history) haveSentinelPromote(sentinel *redistest.Server, replicas []*redistest.Server) {
	h.askUntilPromoted(replicas, func() error {
		return sentinel.Client.Do(h.t.Context(), "sentinel", "failover", "main").Err()
	})
}

// swapReplicas promotes the only replica that writes wait for, and then brings the other back.
// The old primary has as many replicas as before, so a mere count of their acks would let it report writes.
func swapReplicas(h *history, random *rand.Rand) {
	primary, replicas := h.anyShard(random)
	absent := anyOf(replicas, random)
	absent.Signal(syscall.SIGSTOP)
	h.awaitProgress()
	leader := anyOf(h.sentinels, random)
	h.haveSentinelPromote(leader, h.nodesBut(primary, absent))
	absent.Signal(syscall.SIGCONT)
	// Until the leader goes on, nobody else knows of the failover. It gives up on one that takes 2 s.
	stall(leader, 1200*time.Millisecond)
}

func askClusterToFailOver(h *history, random *rand.Rand) {
	_, replicas := h.anyShard(random)
	h.askUntilPromoted(replicas, func() error { return replicas[0].Client.ClusterFailover(h.t.Context()).Err() })
}

// askUntilPromoted asks again if a failover is refused, or is given up after Redis's limit of 5 s.
func (h *history) askUntilPromoted(replicas []*redistest.Server, ask func() error) {
	var accepted time.Time
	h.await("a planned failover", func() bool {
		if hasPrimary(replicas) {
			return true
		}
		if time.Since(accepted) > 6*time.Second && ask() == nil {
			accepted = time.Now()
		}
		return false
	})
}

// stallOneReplica requires that service goes on without it.
func stallOneReplica(h *history, random *rand.Rand) {
	_, replicas := h.anyShard(random)
	replica := anyOf(replicas, random)
	replica.Signal(syscall.SIGSTOP)
	defer replica.Signal(syscall.SIGCONT)
	h.awaitProgress()
	// Service also goes on if the Sentinels refuse to be asked, but then nobody has vouched for the primary.
	for _, sentinel := range h.sentinels {
		for _, denial := range must(sentinel.Client.ACLLog(h.t.Context(), 100).Result()) {
			assert.NotContains(h.t, denial.Object, "sentinel", "deploy/sentinel.sh denies what the servers ask")
		}
	}
}

func stallEveryReplica(h *history, random *rand.Rand) {
	_, replicas := h.anyShard(random)
	for _, replica := range replicas {
		replica.Signal(syscall.SIGSTOP)
		defer replica.Signal(syscall.SIGCONT)
	}
	time.Sleep(longStall)
}

func restartReplica(h *history, random *rand.Rand) {
	_, replicas := h.anyShard(random)
	anyOf(replicas, random).Restart()
}
