package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestTheComposeRedisHasPasswordsThatItsServersCannotRead(t *testing.T) {
	t.Parallel()
	// Redis leaves this line in the file of a node that ran with no password.
	const withoutPassword = "user default on nopass ~* &* +@all\n"
	s := &stack{t: t}
	primary := s.startNode(withoutPassword).Addr()
	replica := s.startNode(withoutPassword + "replicaof " + strings.Replace(primary, ":", " ", 1) + "\n").Addr()
	as := func(address, user, password string) *redis.Client {
		client := redis.NewClient(&redis.Options{Addr: address, Username: user, Password: password})
		t.Cleanup(func() { _ = client.Close() })
		return client
	}
	ctx := t.Context()
	for _, address := range []string{primary, replica} {
		assert.ErrorContains(t, as(address, "", "").Ping(ctx).Err(), "NOAUTH")
		for name, value := range must(as(address, "firstcome", composePassword).ConfigGet(ctx, "*").Result()) {
			assert.NotContains(t, []string{adminPassword, composePassword}, value, name)
		}
	}
	assert.ErrorContains(t, as(primary, "replication", replicationPassword).FlushAll(ctx).Err(), "NOPERM")

	redistest.Eventually(t, "the replica", func() bool {
		return strings.Contains(as(replica, "", adminPassword).Info(ctx).Val(), "master_link_status:up")
	})
	output, _ := apitest.Run(t, nil, "doctor", "--redis", "redis://firstcome:"+composePassword+"@"+primary)
	assert.Contains(t, output, "may do all that firstcome needs")
}

// sentinelFile is what a Sentinel stores, as far as a node reads it.
func sentinelFile(primary *redistest.Server, epoch int) string {
	return fmt.Sprintf("sentinel monitor main 127.0.0.1 %d 2\nsentinel config-epoch main %d\n", primary.Port, epoch)
}

func TestAComposeNodeTakesItsRoleFromTheSentinelThatKnowsMost(t *testing.T) {
	t.Parallel()
	s := &stack{t: t, sentinelVolumes: t.TempDir()}
	first, second := s.startNode(""), s.startNode("")
	restartWith := func(files ...string) {
		for n, file := range files {
			volume := filepath.Join(s.sentinelVolumes, fmt.Sprint(n))
			check(os.MkdirAll(volume, 0o700))
			check(os.WriteFile(filepath.Join(volume, "sentinel.conf"), []byte(file), 0o600))
		}
		first.Restart()
		second.Restart()
	}
	roles := func() string { return first.Info("Replication", "role") + " " + second.Info("Replication", "role") }
	require.Equal(t, "master slave", roles())

	restartWith(sentinelFile(first, 9), sentinelFile(second, 10), sentinelFile(first, 9))
	assert.Equal(t, "slave master", roles())
	restartWith(sentinelFile(first, 0), sentinelFile(first, 0), sentinelFile(first, 0))
	assert.Equal(t, "slave master", roles(), "new Sentinels know nothing")
	restartWith(sentinelFile(first, 0) + fmt.Sprintf("sentinel known-replica main 127.0.0.1 %d\n", second.Port))
	assert.Equal(t, "master slave", roles(), "a promotion that no Sentinel has stored does not count")
}

func TestARestartedComposeReplicaCannotBePromotedUntilItHasSynchronized(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	s := &stack{t: t, sentinelVolumes: t.TempDir()}
	primary, replica := s.startNode(""), s.startNode("")
	redistest.Eventually(t, "a priority", func() bool { return canBePromoted(replica) })
	replica.Do("config", "rewrite") // as Sentinel does, which stores the priority
	primary.Kill()
	replica.Restart()
	// The second look begins only when the script has acted on the first.
	looks := regexp.MustCompile(`cmdstat_info:calls=(\d+)`)
	ownLooks := 0
	redistest.Eventually(t, "the script to look twice", func() bool {
		calls := looks.FindStringSubmatch(replica.Client.Info(t.Context(), "commandstats").Val())
		ownLooks++
		return calls != nil && must(strconv.Atoi(calls[1])) > ownLooks
	})
	assert.Equal(t, "0", replica.Info("Replication", "slave_priority"))
	primary.Restart()
	redistest.Eventually(t, "a priority again", func() bool { return canBePromoted(replica) })
}

func TestAComposePrimaryThatHasLostItsVolumeDoesNotEmptyItsReplicas(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := newSentinelStack(t)
	primary := d.nodes[0]
	primary.Do("set", "kept", "yes")
	d.awaitReplicas(primary, 2)
	volume := directoryOf(primary)
	primary.Kill()
	check(os.RemoveAll(volume))
	check(os.Mkdir(volume, 0o700))
	primary.Restart()
	d.settle()
	for _, node := range d.nodes {
		assert.Equal(t, "yes", node.Client.Get(t.Context(), "kept").Val())
	}
}

func TestTheManualAndComposeGiveTheRulesThatDoctorAdvises(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"../docs/deployment.md", "../deploy/redis-node.sh"} {
		for rule := range strings.FieldsSeq(redisenv.ACL("firstcome")) {
			assert.Contains(t, string(must(os.ReadFile(path))), rule, path)
		}
	}
}

func TestDoctorNoticesAPasswordThatALimitedUserCanRead(t *testing.T) {
	t.Parallel()
	node := redistest.StartWith(t, redistest.Options{Config: baseConfig})
	node.Do("config", "set", "masterauth", adminPassword)
	output, _ := apitest.Run(t, nil, "doctor", "--redis", "redis://app:secret@"+node.Addr())
	require.Contains(t, output, "masteruser")
	assert.NotContains(t, output, adminPassword)
}
