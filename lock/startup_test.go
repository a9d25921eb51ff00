package lock_test

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestImportingThePackageAllocatesLittle(t *testing.T) {
	redistest.SkipIfShort(t)
	const mostBytes = 500_000
	command := exec.CommandContext(t.Context(), "go", "run", "./testdata/startup")
	command.Env = append(os.Environ(), "GOMAXPROCS=2") // the runtime allocates some for each processor
	command.Stderr = t.Output()
	output, err := command.Output()
	require.NoError(t, err)
	allocated, err := strconv.Atoi(string(output))
	require.NoError(t, err)
	assert.Less(t, allocated, mostBytes, "GODEBUG=inittrace=1 shows what each package allocates")
}
