package apitest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	// scratch holds the programs that this process has built.
	scratch string
	// building guards scratch and built, and is held through a build so that none is made twice.
	building sync.Mutex
	built    = map[string]string{}
)

// Root returns the directory of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Main runs a package's tests and removes the programs that they built.
func Main(m *testing.M) {
	status := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

// Binary builds the firstcome command once, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	return Build(t, "cmd/firstcome")
}

// Build builds the program in a directory of the checkout once, and returns its path.
//
// It adds no compiler flag, not even -trimpath, so that every build shares its dependencies in Go's cache.
func Build(t testing.TB, dir string) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	if path, ok := built[dir]; ok {
		return path
	}
	if scratch == "" {
		var err error
		scratch, err = os.MkdirTemp("", "firstcome-test")
		require.NoError(t, err)
	}
	path := filepath.Join(scratch, fmt.Sprint(len(built)), "firstcome")
	cmd := exec.Command("go", "build", "-o", path)
	cmd.Dir = filepath.Join(Root(), dir)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	built[dir] = path
	return path
}
