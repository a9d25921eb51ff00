package integration

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

const (
	composePassword     = "the-password-of-the-servers"
	replicationPassword = "the-password-of-the-replicas"
	adminPassword       = "the-password-of-the-admin"
)

// stack runs the scripts of the compose files as local processes, with a directory for each volume.
type stack struct {
	t *testing.T
	// sentinelVolumes is empty in a stack that has no Sentinels.
	sentinelVolumes string
	// firstPrimary is the address of the first node to be started.
	firstPrimary string
}

// newLoneStack is the Redis of docker-compose.yml.
func newLoneStack(t *testing.T) *deployment {
	node := (&stack{t: t}).startNode("")
	return &deployment{t: t, nodes: []*redistest.Server{node}, url: composeURL(node.Addr())}
}

func composeURL(address string) string { return "redis://firstcome:" + composePassword + "@" + address }

// newSentinelStack is the nodes and Sentinels of docker-compose.sentinel.yml, except that it notices failures sooner.
func newSentinelStack(t *testing.T) *deployment {
	s, d := &stack{t: t, sentinelVolumes: t.TempDir()}, &deployment{t: t}
	for range 3 {
		d.nodes = append(d.nodes, s.startNode(""))
	}
	d.awaitReplicas(d.nodes[0], 2)
	for n := range 3 {
		sentinel := s.startSentinel(strconv.Itoa(n))
		sentinel.Do("sentinel", "set", "main", "down-after-milliseconds", 1000, "failover-timeout", 2000)
		lookOften(sentinel)
		d.sentinels = append(d.sentinels, sentinel)
	}
	d.url = fmt.Sprintf("redis+sentinel://firstcome:%s@%s?master_name=main&addr=%s&addr=%s", composePassword,
		d.sentinels[0].Addr(), d.sentinels[1].Addr(), d.sentinels[2].Addr())
	d.url += "&username=firstcome&password=" + composePassword
	d.settle()
	return d
}

// lookOften has a Sentinel read its nodes' INFO every second in place of every ten, until it restarts.
func lookOften(sentinel *redistest.Server) { sentinel.Do("sentinel", "debug", "info-period", 1000) }

// startNode starts a Redis on a volume that is new, or that has only a configuration file.
func (s *stack) startNode(config string) *redistest.Server {
	volume := s.t.TempDir()
	if config != "" {
		check(os.WriteFile(filepath.Join(volume, "redis.conf"), []byte(config), 0o600))
	}
	return s.start(volume, "redis-node.sh", func(port int) []string {
		if s.firstPrimary == "" {
			s.firstPrimary = redistest.Loopback(port)
		}
		return []string{redistest.Loopback(port), s.firstPrimary}
	})
}

func (s *stack) startSentinel(name string) *redistest.Server {
	volume := filepath.Join(s.sentinelVolumes, name)
	check(os.Mkdir(volume, 0o700))
	return s.start(volume, "sentinel.sh", func(port int) []string {
		return []string{s.firstPrimary, "--port", strconv.Itoa(port)}
	})
}

func (s *stack) start(volume, script string, argsFor func(port int) []string) *redistest.Server {
	bin := s.t.TempDir()
	check(os.Symlink(redistest.Binary(s.t), filepath.Join(bin, "redis-server")))
	check(os.Symlink(redisCLI(s.t), filepath.Join(bin, "redis-cli")))
	env := []string{
		"PATH=" + bin + ":" + os.Getenv("PATH"), "SENTINEL_VOLUMES=" + s.sentinelVolumes,
		"REDIS_PASSWORD=" + composePassword, "REDIS_REPLICATION_PASSWORD=" + replicationPassword,
		"REDIS_ADMIN_PASSWORD=" + adminPassword,
	}
	launch := func(t testing.TB, config string, _ []string) redistest.Process {
		var port int
		must(fmt.Sscanf(config, "bind 127.0.0.1\nport %d", &port))
		args := append([]string{filepath.Join(apitest.Root(), "deploy", script)}, argsFor(port)...)
		name := fmt.Sprint(script, "-", port)
		return &scripted{t: t, name: name, volume: volume, env: env, args: append(args, "--bind", "127.0.0.1")}
	}
	return redistest.StartWith(s.t, redistest.Options{Launcher: launch, Password: adminPassword})
}

func redisCLI(t *testing.T) string {
	for _, name := range []string{"redis-cli", "valkey-cli"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("needs redis-cli or valkey-cli on PATH; `make test` installs one")
	return ""
}

// scripted is a process that a script of the compose files starts.
type scripted struct {
	t            testing.TB
	name, volume string
	env, args    []string
	running      *apitest.Process
}

func (s *scripted) Start() {
	command := apitest.Command(s.env, "sh", s.args...)
	command.Dir = s.volume
	s.running = apitest.Start(s.t, command)
	keepOutputOnFailure(s.t, s.running, fmt.Sprint(s.name, "-", now()))
}

func (s *scripted) Kill() {
	if s.running != nil {
		s.running.Kill()
	}
}

func (s *scripted) Signal(signal syscall.Signal) { s.running.Signal(signal) }

// directoryOf returns where a local node keeps its files.
func directoryOf(node *redistest.Server) string {
	return must(node.Client.ConfigGet(context.Background(), "dir").Result())["dir"]
}
