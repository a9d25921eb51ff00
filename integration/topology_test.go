package integration

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// Programs under test connect as "app", with the documented rules and no more.
// Replicas, Sentinels and the test itself connect as "default". It may never SYNC:
// a replica that is refused PSYNC tries that next, and then never acknowledges.
var baseConfig = "save \"\"\nappendonly yes\nappendfsync always\nrepl-diskless-sync-delay 0\n" +
	"user default on nopass ~* &* +@all -sync\n" +
	"user app on >secret " + redisenv.ACL("firstcome") + "\n"

// deployment is a Redis topology.
type deployment struct {
	t                *testing.T
	url              string
	nodes, sentinels []*redistest.Server
}

func (d *deployment) start(o redistest.Options, n int, config string) (started []*redistest.Server) {
	o.Config += config
	for range n {
		started = append(started, redistest.StartWith(d.t, o))
	}
	return started
}

func scheme(o redistest.Options) string {
	if o.TLS != nil {
		return "rediss"
	}
	return "redis"
}

func newSentinel(t *testing.T, o redistest.Options) *deployment {
	d := &deployment{t: t}
	d.nodes = d.start(o, 1, baseConfig)
	d.nodes = append(d.nodes, d.start(o, 2, baseConfig+fmt.Sprintf("replicaof 127.0.0.1 %d\n", d.nodes[0].Port))...)
	d.awaitReplicas(d.nodes[0], 2)
	o.Args = []string{"--sentinel"}
	d.sentinels = d.start(o, 3, fmt.Sprintf(
		"sentinel monitor main 127.0.0.1 %d 2\nsentinel down-after-milliseconds main 1000\n"+
			"sentinel failover-timeout main 2000\n", d.nodes[0].Port))
	d.url = fmt.Sprintf("%s+sentinel://%s?master_name=main&addr=%s&addr=%s&username=app&password=secret",
		scheme(o), d.sentinels[0].Addr(), d.sentinels[1].Addr(), d.sentinels[2].Addr())
	d.settle()
	return d
}

// newCluster starts three shards, each with that many replicas.
func newCluster(t *testing.T, o redistest.Options, replicas int) *deployment {
	d := &deployment{t: t}
	d.nodes = d.start(o, 3*(1+replicas), baseConfig+"cluster-enabled yes\ncluster-node-timeout 1000\n"+
		"cluster-replica-validity-factor 0\ncluster-allow-replica-migration no\n")
	for n, node := range d.nodes {
		if node.Do("cluster", "set-config-epoch", n+1); n < 3 {
			node.Do("cluster", "addslotsrange", n*16384/3, (n+1)*16384/3-1)
		}
	}
	for _, node := range d.nodes[1:] {
		var asked time.Time
		redistest.Eventually(t, "a handshake", func() bool {
			if time.Since(asked) > 2*time.Second { // one that times out is forgotten
				asked = time.Now()
				node.Do("cluster", "meet", "127.0.0.1", d.nodes[0].Port)
			}
			return strings.Contains(node.Client.ClusterNodes(t.Context()).Val(), idOf(d.nodes[0]))
		})
	}
	for n, node := range d.nodes[3:] {
		redistest.Eventually(t, "the nodes to meet", func() bool {
			return node.Client.ClusterReplicate(t.Context(), idOf(d.nodes[n%3])).Err() == nil
		})
	}
	d.url = fmt.Sprintf("%s+cluster://app:secret@%s?addr=%s&addr=%s",
		scheme(o), d.nodes[0].Addr(), d.nodes[1].Addr(), d.nodes[2].Addr())
	d.settle()
	return d
}

func idOf(node *redistest.Server) string { return node.Do("cluster", "myid").Val().(string) }

// await is Eventually for what takes seconds, and is too costly to look at hundreds of times in each.
func (d *deployment) await(what string, done func() bool) {
	d.t.Helper()
	redistest.Eventually(d.t, what, func() bool {
		if done() {
			return true
		}
		time.Sleep(time.Duration(pace()) * 10 * time.Millisecond)
		return false
	})
}

func (d *deployment) awaitReplicas(primary *redistest.Server, n int) {
	redistest.Eventually(d.t, "the replicas", func() bool { return d.acknowledged(primary, n) })
}

// acknowledged reports whether n replicas confirm a write, which can be a second after they show as online.
func (d *deployment) acknowledged(primary *redistest.Server, n int) bool {
	ctx, pipe := d.t.Context(), primary.Client.Pipeline()
	pipe.Publish(ctx, "probe", "") // is replicated, and leaves no key
	acks := pipe.Do(ctx, "wait", n, 100)
	_, _ = pipe.Exec(ctx) // a failure leaves no count
	got, err := acks.Int()
	return err == nil && got >= n
}

// expectNoFaults keeps a busy machine's stalls from being taken for failures.
func (d *deployment) expectNoFaults() *deployment {
	for _, sentinel := range d.sentinels {
		sentinel.Do("sentinel", "set", "main", "down-after-milliseconds", 6000)
	}
	for _, node := range d.nodes {
		node.Do("config", "set", "cluster-node-timeout", 6000)
	}
	d.settle()
	return d
}

// settle waits until every node is back and every observer agrees, as it must be before the next fault.
func (d *deployment) settle() {
	if d.sentinels == nil && len(d.nodes) <= 1 {
		return
	}
	defer d.describeIfFailed()
	d.await("the topology to settle", func() bool {
		primaries := 0
		for _, node := range d.nodes {
			if node.Info("Replication", "role") == "master" {
				if primaries++; !d.acknowledged(node, len(d.replicasOf(node))) {
					return false
				}
			} else if !canBePromoted(node) {
				return false
			}
			if d.sentinels == nil && !d.clusterIsWhole(node) {
				return false
			}
		}
		return !slices.ContainsFunc(d.sentinels, d.sentinelIsUnsure) && (d.sentinels == nil || primaries == 1)
	})
}

func (d *deployment) describeIfFailed() {
	if !d.t.Failed() {
		return
	}
	ctx := d.t.Context()
	for _, node := range d.nodes {
		d.t.Log(node.Addr(), node.Client.Info(ctx, "replication"), node.Client.ClusterNodes(ctx))
	}
}

func canBePromoted(replica *redistest.Server) bool {
	info := replica.Client.InfoMap(context.Background(), "replication")
	return info.Item("Replication", "master_link_status") == "up" && info.Item("Replication", "slave_priority") != "0"
}

func (d *deployment) clusterIsWhole(node *redistest.Server) bool {
	view := node.Client.ClusterNodes(d.t.Context()).Val()
	return strings.Contains(node.Client.ClusterInfo(d.t.Context()).Val(), "cluster_state:ok") &&
		!strings.Contains(view, "fail") &&
		strings.Count(view, "slave") == len(d.nodes)-3 &&
		strings.Count(view, " connected") == len(d.nodes) &&
		slices.Equal(slotOwners(view), slotOwners(d.nodes[0].Client.ClusterNodes(d.t.Context()).Val()))
}

// slotOwners returns each primary's id, epoch and slots, as one node sees them.
func slotOwners(view string) (owners []string) {
	for line := range strings.Lines(view) {
		if fields := strings.Fields(line); strings.Contains(fields[2], "master") {
			owners = append(owners, fmt.Sprint(fields[0], fields[6:]))
		}
	}
	return slices.Sorted(slices.Values(owners))
}

func (d *deployment) sentinelIsUnsure(sentinel *redistest.Server) bool {
	c := redis.NewSentinelClient(sentinel.Client.Options())
	defer func() { _ = c.Close() }()
	view, replicas := c.Master(d.t.Context(), "main").Val(), c.Replicas(d.t.Context(), "main").Val()
	return view["flags"] != "master" || view["num-other-sentinels"] != "2" || len(replicas) != 2 ||
		d.node(view["port"]).Info("Replication", "role") != "master" ||
		slices.ContainsFunc(replicas, func(r map[string]string) bool { return r["flags"] != "slave" })
}

func (d *deployment) node(port string) *redistest.Server {
	return d.nodes[slices.IndexFunc(d.nodes, func(n *redistest.Server) bool { return strconv.Itoa(n.Port) == port })]
}

// primary returns the primary that holds a key.
func (d *deployment) primary(key string) *redistest.Server {
	var found int
	d.await("a primary for "+key, func() bool {
		found = slices.IndexFunc(d.nodes, func(n *redistest.Server) bool {
			return n.Client.Exists(d.t.Context(), key).Val() == 1 && n.Info("Replication", "role") == "master"
		})
		return found >= 0
	})
	return d.nodes[found]
}

// awaitPromotion waits until one of these replicas is a primary.
func (d *deployment) awaitPromotion(replicas []*redistest.Server) {
	d.await("a failover", func() bool { return hasPrimary(replicas) })
}

func hasPrimary(nodes []*redistest.Server) bool {
	return slices.ContainsFunc(nodes, isPrimary)
}

func isPrimary(node *redistest.Server) bool { return node.Info("Replication", "role") == "master" }

func (d *deployment) nodesBut(these ...*redistest.Server) []*redistest.Server {
	return slices.DeleteFunc(slices.Clone(d.nodes), func(n *redistest.Server) bool { return slices.Contains(these, n) })
}

func (d *deployment) replicasOf(primary *redistest.Server) []*redistest.Server {
	return slices.DeleteFunc(slices.Clone(d.nodes), func(n *redistest.Server) bool {
		return n == primary || n.Info("Replication", "master_port") != strconv.Itoa(primary.Port)
	})
}

// failOver kills a primary, and brings it back once the failover is complete.
func (d *deployment) failOver(primary *redistest.Server) {
	primary.Kill()
	d.await("its replicas to leave it", func() bool { return len(d.replicasOf(primary)) == 0 })
	primary.Restart()
}

// replicationUser returns the user as which a node's replicas connect to it.
func replicationUser(node *redistest.Server) string {
	return cmp.Or(must(node.Client.ConfigGet(context.Background(), "masteruser").Result())["masteruser"], "default")
}

// cutOff keeps a primary's replicas and Sentinels from it while programs still
// reach it, which is a partition as far as any of them can tell.
func cutOff(primary *redistest.Server) (heal func()) {
	primary.Do("acl", "setuser", "operator", "on", "nopass", "+@all")
	operator := redis.NewClient(&redis.Options{Addr: primary.Addr(), Username: "operator", Password: "any"})
	ctx, users := context.Background(), []string{"default", replicationUser(primary)}
	turn := func(state string) {
		for _, user := range users {
			check(operator.ACLSetUser(ctx, user, state).Err())
			check(operator.ClientKillByFilter(ctx, "user", user).Err())
		}
	}
	turn("off")
	return func() {
		turn("on")
		check(operator.Close())
	}
}

func stallReplication(primary *redistest.Server) (resume func()) {
	user := replicationUser(primary)
	primary.Do("acl", "setuser", user, "-psync")
	primary.Do("client", "kill", "type", "replica")
	return func() { primary.Do("acl", "setuser", user, "+psync") }
}

// migrate moves a key's slot to another shard, one key at a time.
func (d *deployment) migrate(key string) {
	from, ctx := d.primary(key), d.t.Context()
	primaries := slices.DeleteFunc(slices.Clone(d.nodes), func(n *redistest.Server) bool {
		return n == from || n.Info("Replication", "role") != "master"
	})
	to, slot := primaries[0], int(from.Client.ClusterKeySlot(ctx, key).Val())
	to.Do("cluster", "setslot", slot, "importing", idOf(from))
	from.Do("cluster", "setslot", slot, "migrating", idOf(to))
	for keys := []string{""}; len(keys) > 0; {
		if keys = from.Client.ClusterGetKeysInSlot(ctx, slot, 1).Val(); len(keys) > 0 {
			from.Do("migrate", "127.0.0.1", to.Port, keys[0], 0, 5000)
		}
	}
	for _, node := range append(primaries, from) {
		node.Do("cluster", "setslot", slot, "node", idOf(to))
	}
	// If the old owner gained a slot, and so a higher epoch, while its claim to this
	// one was still being gossiped, Redis would make the new owner drop the keys.
	d.settle()
}
