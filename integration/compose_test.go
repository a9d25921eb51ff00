package integration

import (
	"os"
	"path/filepath"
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

const (
	composePassword     = "the-password-of-the-servers"
	replicationPassword = "the-password-of-the-replicas"
	adminPassword       = "the-password-of-the-admin"
)

// startComposeNode runs the compose files' script on a volume that has a configuration, and returns its address.
func startComposeNode(t *testing.T, config string) string {
	bin, volume, port := t.TempDir(), t.TempDir(), redistest.FreePort(t)
	check(os.Symlink(redistest.Binary(t), filepath.Join(bin, "redis-server")))
	check(os.WriteFile(filepath.Join(volume, "redis.conf"), []byte(config), 0o600))
	env := []string{
		"PATH=" + bin + ":" + os.Getenv("PATH"), "REDIS_PASSWORD=" + composePassword,
		"REDIS_REPLICATION_PASSWORD=" + replicationPassword, "REDIS_ADMIN_PASSWORD=" + adminPassword,
	}
	command := apitest.Command(env, "sh", filepath.Join(apitest.Root(), "deploy", "redis-node.sh"), "own", "own",
		"--bind", "127.0.0.1", "--port", strconv.Itoa(port))
	command.Dir = volume
	apitest.Start(t, command).Await("Ready to accept connections")
	return redistest.Loopback(port)
}

func TestTheComposeRedisHasPasswordsThatItsServersCannotRead(t *testing.T) {
	t.Parallel()
	// Redis leaves this line in the file of a node that ran with no password.
	const withoutPassword = "user default on nopass ~* &* +@all\n"
	primary := startComposeNode(t, withoutPassword)
	replica := startComposeNode(t, withoutPassword+"replicaof "+strings.Replace(primary, ":", " ", 1)+"\n")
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
