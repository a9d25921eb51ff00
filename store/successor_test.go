package store_test

import (
	"log/slog"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// shopWithTwoReplicas has a primary that no Sentinel can be asked about. It returns one of the replicas.
func shopWithTwoReplicas(t *testing.T) (_ *shop, primary, replica *redistest.Server) {
	slowTest(t)
	primary = redistest.StartDurable(t)
	replica = primary.AddReplicas(t, 2)[0]
	s := openShop(t, primary.URL(), store.Config{}).setUp()
	requireCount(t, primary, "2")
	return s, primary, replica
}

func TestAPrimaryWhoseReplicaWasPromotedReportsNothingUntilAnAdminForgetsThat(t *testing.T) {
	s, primary, successor := shopWithTwoReplicas(t)
	successor.Do("replicaof", "no", "one")
	require.Error(t, s.issue(), "the successor lacks this coupon")

	successor.Signal(syscall.SIGSTOP)
	newcomer := openShop(t, primary.URL(), store.Config{})
	require.ErrorIs(t, newcomer.lock(), store.ErrUnavailable, "though it has never heard from the successor")

	assert.Equal(t, 1, must(s.store.ForgetReplicas(t.Context())))
	s.sell(1)
}

func TestAPrimaryThatReturnsAfterItsReplicaWasPromotedReportsNothing(t *testing.T) {
	s, primary, successor := shopWithTwoReplicas(t)
	primary.Kill()
	successor.Do("replicaof", "no", "one")
	primary.Start()
	redistest.Eventually(t, "the successor to be found", func() bool {
		require.Error(t, s.issue(), "the successor lacks this coupon")
		return primary.Client.HGet(t.Context(), redistest.PrimaryRecord, "successor_found_at").Val() != "0"
	})
	assert.Error(t, s.issue())
}

func TestAPrimaryGoesOnIfItsPromotedReplicaWasOnlyDetached(t *testing.T) {
	s, primary, detached := shopWithTwoReplicas(t)
	detached.Do("replicaof", "no", "one")
	require.Error(t, s.lock())
	require.NoError(t, s.store.Close())
	// No process lives through the whole wait.
	redistest.Eventually(t, "a coupon", func() bool {
		brief := openShop(t, primary.URL(), store.Config{})
		defer func() { require.NoError(t, brief.store.Close()) }()
		return brief.issue() == nil
	})
	redistest.Eventually(t, "the successor to be forgotten", func() bool {
		return primary.Client.HGet(t.Context(), redistest.PrimaryRecord, "successor_found_at").Val() == "0"
	})
}

func TestASuccessorIsAskedWithTheCredentialsThatTheCallersClientIsProvidedWith(t *testing.T) {
	slowTest(t)
	primary := redistest.StartDurable(t)
	successor := primary.AddReplicas(t, 2)[0]
	for _, node := range []*redistest.Server{primary, successor} {
		node.Do("acl", "setuser", "app", "on", ">secret", "~*", "&*", "+@all")
	}
	client := redis.NewClient(&redis.Options{
		Addr:                primary.Addr(),
		CredentialsProvider: func() (user, password string) { return "app", "secret" },
	})
	t.Cleanup(func() { _ = client.Close() })
	st := must(store.New(t.Context(), client, store.Config{Logger: slog.New(slog.DiscardHandler)}))
	t.Cleanup(func() { _ = st.Close() })
	requireCount(t, primary, "2")

	successor.Do("replicaof", "no", "one")
	successor.Do("config", "set", "requirepass", "another")
	_, err := must(lock.New(st, lock.Config{})).TryAcquire(t.Context(), "k")
	assert.Error(t, err, "the successor lacks this lease")
}
