package fault

import (
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOpenAPIGivesEveryCodeWithItsStatusAndWhetherToRetry(t *testing.T) {
	type outcome struct {
		status int
		retry  bool
	}
	defined := map[string]outcome{}
	for code, row := range table {
		defined[code] = outcome{row.status, Retryable(row.status)}
	}

	document, err := os.ReadFile("../../api/openapi.yaml")
	require.NoError(t, err)
	tableRow := regexp.MustCompile("\\| `(\\w+)` \\| (\\d+) \\| (yes|maybe|no) \\|")
	documented := map[string]outcome{}
	for _, cells := range tableRow.FindAllStringSubmatch(string(document), -1) {
		code, retry := cells[1], cells[3]
		status, err := strconv.Atoi(cells[2])
		require.NoError(t, err)
		assert.NotContains(t, documented, code, "a code has two rows")
		documented[code] = outcome{status, retry == "yes"}
	}
	assert.Equal(t, defined, documented)
}
