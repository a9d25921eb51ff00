package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

const readmeProgram = `package main

import (
	"context"
	"fmt"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func main() {
	ctx := context.Background()
	BLOCKS
}
`

func TestTheReadmesLibraryExampleRunsOnTheRedisThatItStarts(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	readme := string(must(os.ReadFile("../README.md")))
	command := regexp.MustCompile(`(?m)^redis-server --port 6379 (.*)`).FindStringSubmatch(readme)
	require.NotNil(t, command)
	server := redistest.StartWith(t, redistest.Options{Args: strings.Fields(command[1])})

	var body strings.Builder
	for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(readme, -1) {
		body.WriteString(block[1] + "fmt.Println(err)\n")
	}
	blocks := strings.Replace(body.String(), "127.0.0.1:6379", server.Addr(), 1)
	source := strings.Replace(readmeProgram, "BLOCKS", blocks, 1)
	file := filepath.Join(t.TempDir(), "main.go")
	require.NoError(t, os.WriteFile(file, []byte(source), 0o600))
	output, err := exec.CommandContext(t.Context(), "go", "run", file).CombinedOutput()
	require.NoError(t, err, string(output))
	const want = `^<nil>\nholding \[account:1 account:2\] with token \d+\n<nil>\n1 \S+\n<nil>\n<nil>\n$`
	assert.Regexp(t, want, string(output))
}
