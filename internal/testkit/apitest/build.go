package apitest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	// scratch holds the programs that this process has built.
	scratch string
	// building guards scratch and built, and is held through a build so that none is made twice.
	building sync.Mutex
	built    = map[recipe]string{}
)

type recipe struct{ module, sources string }

// Main runs a package's tests and removes the programs that they built.
func Main(m *testing.M) {
	status := m.Run()
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

// Binary builds the firstcome command once, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	return Build(t, Root(), "./cmd/firstcome")
}

// Build builds a program once, and returns its path. The sources are a package of the module in that
// directory, or Go files from anywhere, whose imports that module then provides.
//
// It adds no compiler flag, not even -trimpath, so that every build shares its dependencies in Go's cache.
func Build(t testing.TB, module string, sources ...string) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	wanted := recipe{module, strings.Join(sources, "\n")}
	if path, ok := built[wanted]; ok {
		return path
	}
	if scratch == "" {
		var err error
		scratch, err = os.MkdirTemp("", "firstcome-test")
		require.NoError(t, err)
	}
	path := filepath.Join(scratch, fmt.Sprint(len(built)), "firstcome")
	cmd := exec.Command("go", append([]string{"build", "-o", path}, sources...)...)
	cmd.Dir = module
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	built[wanted] = path
	return path
}
