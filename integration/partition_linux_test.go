package integration

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// redisHost is Redis's address in a [network]. It is from a range that is reserved for documentation.
const redisHost = "192.0.2.1"

// network is hosts on one bridge, each in a network namespace of the test's own. Nothing joins it to the machine's.
type network struct {
	t     *testing.T
	hub   string // has the bridge, and Redis
	hosts []string
}

func (n *network) ip(format string, args ...any) {
	n.t.Helper()
	output, err := exec.Command("ip", strings.Fields(fmt.Sprintf(format, args...))...).CombinedOutput()
	require.NoError(n.t, err, string(output))
}

func (n *network) addNamespace() string {
	name := "firstcome-" + rand.Text()[:8]
	if output, err := exec.Command("ip", "netns", "add", name).CombinedOutput(); err != nil {
		n.t.Skipf("needs ip, from iproute2, and the right to make network namespaces: %v: %s", err, output)
	}
	n.t.Cleanup(func() { n.ip("netns delete %s", name) })
	return name
}

func newNetwork(t *testing.T, hosts int) *network {
	n := &network{t: t}
	n.hub = n.addNamespace()
	n.ip("-n %s link add hub type bridge", n.hub)
	n.ip("-n %s address add %s/24 dev hub", n.hub, redisHost)
	n.ip("-n %s link set hub address 02:00:00:00:00:01 up", n.hub)
	for i := range hosts {
		host := n.addNamespace()
		n.hosts = append(n.hosts, host)
		n.ip("-n %s link add port%d type veth peer name eth0 netns %s", n.hub, i, host)
		n.ip("-n %s link set port%d master hub up", n.hub, i)
		n.ip("-n %s address add 192.0.2.%d/24 dev eth0", host, 10+i)
		n.ip("-n %s link set eth0 up", host)
	}
	return n
}

// partition drops every packet of some hosts for a while. Their links stay up, so nothing tells them.
func (n *network) partition(length time.Duration, hosts ...int) {
	for _, i := range hosts {
		n.ip("-n %s link set port%d nomaster", n.hub, i)
	}
	time.Sleep(length)
	for _, i := range hosts {
		n.ip("-n %s link set port%d master hub", n.hub, i)
	}
}

// startRedis returns a URL for the test itself, whose socket is a file.
func (n *network) startRedis() string {
	socket := filepath.Join(n.t.TempDir(), "s")
	apitest.Start(n.t, apitest.Command(nil, "ip", "netns", "exec", n.hub, redistest.Binary(n.t),
		"--bind", redisHost, "--protected-mode", "no", "--unixsocket", socket, "--save", "",
		"--dir", n.t.TempDir(), "--appendonly", "yes", "--appendfsync", "always"))
	redistest.Eventually(n.t, "Redis to start", func() bool {
		conn, err := net.Dial("unix", socket)
		return err == nil && conn.Close() == nil
	})
	return "unix://" + socket
}

func TestHistoriesAcrossAPartition(t *testing.T) {
	endure(t, 10, beginAcrossAPartition)
}

func beginAcrossAPartition(t *testing.T) (*history, ordeal) {
	lan := newNetwork(t, 3)
	h := &history{deployment: &deployment{t: t, url: lan.startRedis()}}
	h.command = func(n int, name string) *exec.Cmd {
		env := actorEnv("redis://"+redisHost, 0, "historian")
		return apitest.Command(env, "ip", "netns", "exec", lan.hosts[n], os.Args[0], name)
	}
	h.begin()
	return h, ordeal{always: faults{
		"kill -9 of a process": killProcess,
		"Redis is cut off":     func(*history, *mathrand.Rand) { lan.partition(4*time.Second, 0, 1, 2) },
		"a process is cut off": func(h *history, random *mathrand.Rand) {
			n, from := random.IntN(len(h.actors)), now()
			lan.partition(4*time.Second, n)
			h.absent(n, from, false)
		},
	}}
}
