//go:build unix

package embedded

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

const (
	oldestMajor = 7
	versionWait = 10 * time.Second
)

var versionPattern = regexp.MustCompile(`\bv=((\d+)\.\S+)`)

// ErrNotInstalled means that there is no server to run, not even one that is too old.
var ErrNotInstalled = errors.New("neither redis-server nor valkey-server is on PATH")

// Installed returns the servers on PATH that are new enough, or says why there is none.
func Installed(ctx context.Context) ([]string, error) {
	var usable []string
	var refusals error
	for _, name := range []string{"redis-server", "valkey-server"} {
		binary, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		if err := checkVersion(ctx, binary); err != nil {
			refusals = errors.Join(refusals, err)
			continue
		}
		usable = append(usable, binary)
	}
	if len(usable) > 0 {
		return usable, nil
	}
	if refusals != nil {
		return nil, fmt.Errorf("%w; install Redis %d or later, or Valkey, or pass --redis", refusals, oldestMajor)
	}
	return nil, ErrNotInstalled
}

func checkVersion(ctx context.Context, binary string) error {
	ctx, cancel := context.WithTimeout(ctx, versionWait)
	defer cancel()
	output, err := exec.CommandContext(ctx, binary, "--version").CombinedOutput()
	version := versionPattern.FindSubmatch(output)
	if err != nil || version == nil {
		return fmt.Errorf("%s does not run: asked for its version, it said %.200q", binary, output)
	}
	if major, _ := strconv.Atoi(string(version[2])); major < oldestMajor {
		return fmt.Errorf("%s is version %s, which is too old", binary, version[1])
	}
	return nil
}
