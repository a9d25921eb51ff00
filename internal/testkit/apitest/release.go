package apitest

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// commitMissing is the exit status of scripts/release.sh in a checkout without the release.
const commitMissing = 3

// ReleaseSource returns the directory that holds the latest release's source. Later runs use it too, so
// nothing may write there. It skips the test in a checkout that lacks the release's commit.
func ReleaseSource(t testing.TB) string {
	t.Helper()
	var complaint strings.Builder
	cmd := exec.Command(filepath.Join(Root(), "scripts", "release.sh"))
	cmd.Stderr = &complaint
	path, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == commitMissing {
		t.Skip(complaint.String())
	}
	require.NoError(t, err, complaint.String())
	return strings.TrimSpace(string(path))
}

// ServeRelease is [Serve] with the latest release's firstcome command.
func ServeRelease(t testing.TB, env []string, args ...string) *Server {
	t.Helper()
	return serve(t, Build(t, ReleaseSource(t), "./cmd/firstcome"), env, args)
}
