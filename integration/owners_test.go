package integration

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// addNode has a new primary join a Cluster, with no slots.
func (d *deployment) addNode() *redistest.Server {
	added := d.start(redistest.Options{}, 1, baseConfig+"cluster-enabled yes\ncluster-node-timeout 6000\n")[0]
	for _, node := range d.nodes {
		redistest.Eventually(d.t, "the new node to be known", func() bool {
			node.Do("cluster", "meet", "127.0.0.1", added.Port)
			return strings.Contains(node.Client.ClusterNodes(d.t.Context()).Val(), idOf(added))
		})
	}
	d.nodes = append(d.nodes, added)
	d.awaitEverywhere("cluster_state:ok", "info")
	return added
}

// awaitEverywhere waits until a CLUSTER command shows some text on every node.
func (d *deployment) awaitEverywhere(text, command string) {
	for _, node := range d.nodes {
		redistest.Eventually(d.t, text, func() bool {
			return strings.Contains(node.Do("cluster", command).Val().(string), text)
		})
	}
}

func TestOnlyTheOwnersOfSlotsCount(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	const mainKey = "firstcome:{coupon:default}:main"
	d, ctx := newCluster(t, redistest.Options{}, 0).expectNoFaults(), t.Context()
	early := redistest.Open(t, d.url, store.Config{})
	server := apitest.Serve(t, nil, "--redis", d.url)
	createCampaign(t, clientOf(t, server), "a", 1)
	server.Kill()
	backUp := func() (output string, status int) {
		return apitest.Run(t, nil, "backup", "--redis", d.url, filepath.Join(t.TempDir(), "backup.zip"))
	}
	everythingWorksWithout := func(other *redistest.Server) {
		t.Helper()
		for _, st := range []*store.Store{early, redistest.Open(t, d.url, store.Config{})} {
			assert.NoError(t, st.Ready(ctx))
			assert.NoError(t, st.Ping(ctx))
		}
		output, status := backUp()
		assert.Zero(t, status, output)
		output, status = apitest.Run(t, nil, "migrate", "--redis", d.url)
		assert.Zero(t, status, output)
		output, _ = apitest.Run(t, nil, "doctor", "--redis", d.url)
		assert.Equal(t, 3, strings.Count(output, "a trial write succeeded"), output)
		assert.Contains(t, output, "no data needs a migration")
		assert.NotContains(t, output, other.Addr())
	}

	added := d.addNode()
	added.Do("config", "set", "maxmemory-policy", "allkeys-lru") // which a store refuses of an owner
	everythingWorksWithout(added)
	added.Do("config", "set", "maxmemory-policy", "noeviction")

	// A slot's keys reach their new node before it owns the slot. A backup must not pass them over.
	owner := d.primary(mainKey)
	slot := int(owner.Client.ClusterKeySlot(ctx, mainKey).Val())
	added.Do("cluster", "setslot", slot, "importing", idOf(owner))
	owner.Do("cluster", "setslot", slot, "migrating", idOf(added))
	for _, key := range owner.Client.ClusterGetKeysInSlot(ctx, slot, 100).Val() {
		owner.Do("migrate", "127.0.0.1", added.Port, key, 0, 5000)
	}
	output, _ := backUp()
	assert.Contains(t, output, `"default"`)
	owner.Do("cluster", "setslot", slot, "stable")
	added.Do("cluster", "setslot", slot, "stable")
	added.Do("flushall")
	server.Restart()
	createCampaign(t, clientOf(t, server), "b", 1)
	server.Kill()

	redistest.Eventually(t, "a replica", func() bool {
		return added.Client.ClusterReplicate(ctx, idOf(owner)).Err() == nil
	})
	d.awaitReplicas(owner, 1)
	d.awaitEverywhere("slave "+idOf(owner), "nodes")
	owner.Kill()
	d.nodes = slices.DeleteFunc(d.nodes, func(n *redistest.Server) bool { return n == owner })
	added.Do("cluster", "failover", "takeover")
	for _, node := range d.nodes {
		node.Do("config", "set", "cluster-node-timeout", 1000)
	}
	d.awaitEverywhere("master,fail ", "nodes")
	for _, node := range d.nodes {
		node.Do("config", "set", "cluster-node-timeout", 6000)
	}
	d.awaitEverywhere("cluster_state:ok", "info")
	redistest.Eventually(t, "the shard to go on with no replica", func() bool {
		_, err := early.ForgetReplicas(ctx)
		return err == nil
	})
	everythingWorksWithout(owner)

	added.Kill()
	require.ErrorIs(t, early.Ready(ctx), store.ErrUnavailable, "a dead owner counts")
	output, status := backUp()
	assert.NotZero(t, status, output)
}
