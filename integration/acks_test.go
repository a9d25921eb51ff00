package integration

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const deskKey = "firstcome:{ticket:desk}:main"

// desk takes ticket numbers without a break, and holds a lease with the default TTL meanwhile.
type desk struct {
	t       *testing.T
	tickets *ticket.Issuer
	locks   *lock.Locker
	lease   *lock.Lease
	given   atomic.Int64
	// stop returns the errors that calls have ended with, having checked that no number was given twice or lost.
	stop func() []error
}

func openDesk(t *testing.T, st *store.Store, namespace string) *desk {
	d := &desk{t: t, tickets: must(ticket.New(st, ticket.Config{}))}
	d.locks = must(lock.New(st, lock.Config{Namespace: namespace}))
	_, _, err := d.tickets.CreateSequence(t.Context(), "desk", ticket.SequenceSpec{})
	require.NoError(t, err)
	d.lease = must(d.locks.Acquire(t.Context(), "held"))
	return d
}

func (d *desk) create(key string) (string, error) {
	created, err := d.tickets.Create(d.t.Context(), ticket.CreateRequest{Sequence: "desk", IdempotencyKey: key})
	return created.Ticket.ID, err
}

func (d *desk) start() *desk {
	ctx, cancel := context.WithCancel(d.t.Context())
	var mu sync.Mutex
	var errs []error
	ids := map[string]string{} // by key
	var callers sync.WaitGroup
	var lastKey atomic.Int64
	for range 8 {
		callers.Go(func() {
			for ctx.Err() == nil {
				key := strconv.FormatInt(lastKey.Add(1), 10)
				id, err := d.create(key)
				mu.Lock()
				if err == nil {
					ids[key] = id
					d.given.Add(1)
				} else {
					errs = append(errs, err)
				}
				mu.Unlock()
				time.Sleep(20 * time.Millisecond) // the other tests need the machine too
			}
		})
	}
	d.t.Cleanup(callers.Wait)
	d.stop = func() []error {
		d.awaitMore()
		cancel()
		callers.Wait()
		keys := slices.Collect(maps.Keys(ids))
		inParallel(len(keys), 64, func(i int) {
			id, err := d.create(keys[i])
			assert.NoError(d.t, err)
			assert.Equal(d.t, ids[keys[i]], id, "what the key %s was given", keys[i])
		})
		assert.NoError(d.t, d.lease.Release(d.t.Context()), "the lease has lasted")
		return errs
	}
	d.awaitMore()
	return d
}

func (d *desk) awaitMore() {
	before := d.given.Load()
	redistest.Eventually(d.t, "more tickets", func() bool { return d.given.Load() > before+40 })
}

// patientSentinels takes as long as Sentinel does by default to declare a node down.
func patientSentinels(t *testing.T) *deployment {
	d := newSentinel(t, redistest.Options{})
	for _, sentinel := range d.sentinels {
		sentinel.Do("sentinel", "set", "main", "down-after-milliseconds", 30_000, "failover-timeout", 180_000)
	}
	d.settle()
	return d
}

// ownClient is a store on a failover client that does not tell its Sentinels.
func (d *deployment) ownClient(user, password string) *store.Store {
	options := &redis.FailoverOptions{MasterName: "main", Username: user, Password: password}
	for _, sentinel := range d.sentinels {
		options.SentinelAddrs = append(options.SentinelAddrs, sentinel.Addr())
	}
	client := redis.NewFailoverClient(options)
	d.t.Cleanup(func() { _ = client.Close() })
	st := must(store.New(d.t.Context(), client, store.Config{}))
	d.t.Cleanup(func() { _ = st.Close() })
	return st
}

// namespaceBeside returns a lock namespace that a Cluster keeps on a given primary.
func (d *deployment) namespaceBeside(primary *redistest.Server) string {
	for n := 0; ; n++ {
		if primary.Client.Exists(d.t.Context(), "{lock:"+strconv.Itoa(n)+"}").Err() == nil {
			return strconv.Itoa(n)
		}
	}
}

func TestOneSickReplicaOfTwoCostsNoLeaseAndNoRequest(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	for name, deploy := range map[string]func(*testing.T) *deployment{
		"Sentinel": patientSentinels,
		"Cluster": func(t *testing.T) *deployment {
			d := newCluster(t, redistest.Options{}, 2)
			for _, node := range d.nodes {
				node.Do("config", "set", "cluster-node-timeout", 15_000) // the default
			}
			return d
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := deploy(t)
			st := redistest.OpenAsGiven(t, d.url, store.Config{})
			openDesk(t, st, "first")
			primary := d.primary(deskKey)
			primary.Do("config", "set", "repl-diskless-sync-delay", 5) // the default
			replica := d.replicasOf(primary)[0]
			desk := openDesk(t, st, d.namespaceBeside(primary)).start()

			replica.Restart()
			desk.awaitMore()
			d.awaitReplicas(primary, 2)
			redistest.Eventually(t, "it to count again", func() bool { return storedAcks(primary) == "2" })
			replica.Signal(syscall.SIGSTOP)
			assert.Empty(t, desk.stop())
			assert.Equal(t, "1", storedAcks(primary))
		})
	}
}

func storedAcks(primary *redistest.Server) string {
	ctx := context.Background()
	for _, key := range primary.Client.Keys(ctx, "firstcome:{primary:*}").Val() {
		return primary.Client.HGet(ctx, key, "acks").Val()
	}
	return ""
}

func TestAPlannedFailoverLosesNothingOnTheCallersOwnClient(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := patientSentinels(t)
	// Only the second user may listen for the Sentinels.
	desks := []*desk{openDesk(t, d.ownClient("app", "secret"), "a"), openDesk(t, d.ownClient("", ""), "b")}
	desks[0].start()
	replicas := d.replicasOf(d.primary(deskKey))

	d.sentinels[0].Do("sentinel", "failover", "main")
	d.awaitPromotion(replicas)
	for _, err := range desks[0].stop() {
		assert.NotErrorIs(t, err, store.ErrRewound)
	}
	assert.NoError(t, desks[1].lease.Release(t.Context()))
}

func TestTheCountStaysUnlessTheSentinelsAgree(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	// The call waits for longer than the count takes to fall.
	requireStopped := func(t *testing.T, desk *desk) {
		t.Helper()
		_, err := desk.create("")
		require.True(t, errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrOutcomeUnknown), err)
	}
	t.Run("a replica that is only cut off from its primary", func(t *testing.T) {
		t.Parallel()
		d := patientSentinels(t)
		desk := openDesk(t, redistest.OpenAsGiven(t, d.url, store.Config{}), "a")
		replica := d.replicasOf(d.primary(deskKey))[0]
		replica.Do("config", "set", "masteruser", "nobody", "masterauth", "wrong")
		replica.Do("client", "kill", "type", "master")
		requireStopped(t, desk)
		assert.NoError(t, desk.lease.Release(t.Context()), "locks go on")
	})
	t.Run("a primary on the smaller side of a partition", func(t *testing.T) {
		t.Parallel()
		d := patientSentinels(t)
		desk := openDesk(t, d.ownClient("", ""), "a")
		primary := d.primary(deskKey)
		const hello = "__sentinel__:hello"
		for _, listeners := range []int64{4, 3} {
			redistest.Eventually(t, "the store to listen for the three Sentinels, and stop", func() bool {
				return primary.Client.PubSubNumSub(t.Context(), hello).Val()[hello] == listeners
			})
		}
		for _, far := range []*redistest.Server{d.replicasOf(primary)[0], d.sentinels[1], d.sentinels[2]} {
			far.Signal(syscall.SIGSTOP)
		}
		requireStopped(t, desk)
		_, err := desk.locks.TryAcquire(t.Context(), "k")
		assert.ErrorIs(t, err, store.ErrUnavailable)
		assert.Equal(t, "2", storedAcks(primary))
	})
}

func TestMovingSlotsRaisesNoAlarm(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := newCluster(t, redistest.Options{}, 0).expectNoFaults()
	desk := openDesk(t, redistest.OpenAsGiven(t, d.url, store.Config{}), "a").start()
	// It goes to another shard and back, and so does a primary's record.
	for _, key := range []string{deskKey, redistest.PrimaryRecord, deskKey} {
		d.migrate(key)
		d.settle()
		desk.awaitMore()
	}
	for _, err := range desk.stop() {
		assert.NotErrorIs(t, err, store.ErrRewound)
	}
}

func TestASpellWithTooFewAcksChangesNoOrder(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := newSyncedNode(t)
	replica := d.nodes[0].AddReplicas(t, 1)[0]
	// With a minimum, locks wait too.
	requireOrderThrough(d, 1, func() { stall(replica, 12*time.Second) })
}

func TestAProcessThatOnlyWaitsAlsoFallsSilentWhenAcksAreMissing(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	primary := redistest.StartDurable(t)
	replica := primary.AddReplicas(t, 1)[0]
	desk := openDesk(t, redistest.OpenAsGiven(t, primary.URL(), store.Config{}), "a")
	claim := ticket.ClaimRequest{Sequence: "desk", Wait: time.Minute}
	go func() { _, _, _ = desk.tickets.Claim(t.Context(), claim) }()
	beats := func() string { return primary.Client.HGet(t.Context(), deskKey, "Liveness").Val() }
	redistest.Eventually(t, "a waiter", func() bool { return beats() != "" })

	replica.Signal(syscall.SIGSTOP)
	seen := map[string]bool{beats(): true}
	redistest.Eventually(t, "the lag to show", func() bool {
		seen[beats()] = true
		return !redisenv.ReplicasIn(redisenv.ParseInfo(primary.Client.Info(t.Context()).Val()))[0].KeepsUp
	})
	assert.LessOrEqual(t, len(seen), 2, "only the heartbeat that finds it out is sent")
}
