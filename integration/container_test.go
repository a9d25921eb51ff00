package integration

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/moby/moby/api/types/container"
	docker "github.com/moby/moby/client"
	"github.com/stretchr/testify/require"
	"github.com/testcontainers/testcontainers-go"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// image is the Redis image to use, or "" if containers cannot run here. They
// share the host's network, which only Linux offers. Docker is asked through
// its command, as testcontainers's own probe can panic.
var image = sync.OnceValue(func() string {
	name := cmp.Or(os.Getenv("FIRSTCOME_TEST_IMAGE"), "redis:7.4")
	if name == "none" || runtime.GOOS != "linux" {
		return ""
	}
	if exec.Command("docker", "image", "inspect", name).Run() != nil &&
		exec.Command("docker", "pull", "-q", name).Run() != nil {
		return ""
	}
	return name
})

// launcher returns containers where Docker runs, and local processes where it does not.
func launcher(t *testing.T) redistest.Launcher {
	if image() == "" {
		require.Contains(t, []string{"", "none"}, os.Getenv("FIRSTCOME_TEST_IMAGE"),
			"the image that was asked for cannot be run")
		t.Log("running Redis as local processes")
		return redistest.Local
	}
	t.Log("running Redis in containers of", image())
	return launchContainer
}

type contained struct {
	t         testing.TB
	container testcontainers.Container
	docker    *testcontainers.DockerClient
}

func launchContainer(t testing.TB, config string, args []string) redistest.Process {
	ctx := context.Background()
	file := testcontainers.ContainerFile{
		Reader: strings.NewReader(config), ContainerFilePath: "/tmp/redis.conf", FileMode: 0o600,
	}
	request := testcontainers.ContainerRequest{
		Image:              image(),
		Entrypoint:         append([]string{"redis-server", file.ContainerFilePath}, args...),
		Files:              []testcontainers.ContainerFile{file},
		HostConfigModifier: func(host *container.HostConfig) { host.NetworkMode = "host" },
	}
	made, err := testcontainers.GenericContainer(ctx, testcontainers.GenericContainerRequest{ContainerRequest: request})
	testcontainers.CleanupContainer(t, made)
	require.NoError(t, err)
	return contained{t, made, must(testcontainers.NewDockerClientWithOpts(ctx))}
}

func (c contained) Start() {
	id := c.container.GetContainerID()
	_, err := c.docker.ContainerStart(context.Background(), id, docker.ContainerStartOptions{})
	require.NoError(c.t, err)
}

func (c contained) Kill() {
	c.Signal(syscall.SIGKILL)
	redistest.Eventually(c.t, "the container to stop", func() bool {
		return !must(c.container.State(context.Background())).Running
	})
}

func (c contained) Signal(signal syscall.Signal) {
	// It fails only if the container is not running.
	options := docker.ContainerKillOptions{Signal: strconv.Itoa(int(signal))}
	_, _ = c.docker.ContainerKill(context.Background(), c.container.GetContainerID(), options)
}
