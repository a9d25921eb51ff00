package importfile

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// Any bytes give well-formed rows in line order, or an error that blames the input.
func FuzzAnyFile(f *testing.F) {
	for _, seed := range []string{
		"code\r\nA\r\n", "a;\"b\nc\";d", "\xff\xfea\x00", "sep=|\nid|x", "{\"id\":1}", "PK\x03\x04", "\"", "=\"\"",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := open(bytes.NewReader(content), table.Options{Heading: "code"})
		if err != nil {
			require.NotErrorIs(t, fault.From(err), fault.Internal)
			return
		}
		defer file.Close()
		line := 0
		for row, err := range file.Rows() {
			if err != nil {
				require.NotErrorIs(t, fault.From(err), fault.Internal)
				return
			}
			require.Greater(t, row.Line, line)
			require.False(t, table.Blank(row.Cells))
			require.True(t, utf8.ValidString(strings.Join(row.Cells, "")))
			line = row.Line
		}
	})
}

// What an export writes, the reader gives back.
func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{
		"=1+1", "'=x", `a,"b"`, `="007"`, "''", "a|b", `"`,
		"x;=1+1;", "a,'-1\t@", " a\rb\r\n", "\n=\n", "\t'+", "a\n\ufeff",
	} {
		f.Add(seed, uint8(len(seed)))
	}
	f.Fuzz(func(t *testing.T, cell string, choice uint8) {
		if check.Failure(cell) != nil || choice%4 == 3 && strings.ContainsAny(cell, "\r\n") {
			return
		}
		var out bytes.Buffer
		delimiter, cells := []string{",", ";", "tab", "|"}[choice%4], []string{"T1", cell, cell}
		export := table.Export[int]{
			Format: table.CSV, Delimiter: delimiter, Cells: func(int) []string { return slices.Clone(cells) },
		}
		_, err := export.Write(&out, func(yield func(int, error) bool) { yield(0, nil) })
		require.NoError(t, err)
		file, err := open(&out, table.Options{Delimiter: delimiter})
		require.NoError(t, err)
		rows, err := file.Sample()
		require.NoError(t, err)
		require.Len(t, rows, 1)
		require.Len(t, rows[0].Cells, len(cells))
		for n, written := range cells {
			require.Equal(t, written, rows[0].Exact(n))
		}
	})
}
