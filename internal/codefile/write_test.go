package codefile_test

import (
	"encoding/csv"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codefile"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/internal/typed"
)

func exported(t *testing.T, format string, codes ...string) string {
	var file strings.Builder
	count, err := codefile.Write(&file, format, func(yield func(string, error) bool) {
		for _, code := range codes {
			if !yield(code, nil) {
				return
			}
		}
	})
	require.NoError(t, err)
	require.EqualValues(t, len(codes), count)
	return file.String()
}

// pieces make codes that each rule, the reader of cells or a spreadsheet would take for something else.
var pieces = []string{
	"AB12CD34", "EF56GH78", "code", "TOTAL", "Key", "합계", "NULL", "#N/A", "12-Mar", "77.0", "1,234", "6.9E+12", "007",
	"1", "2", "1. ", "•", " $25", "****", "XXXX", "-", "=", "+", "@", "'", `"`, `="`, ",", ";", "|", " ", "\u00a0",
	"\u200b", "\ufeff", "\ufffd", "\u2028", "sep=", `{"code":"A"}`, "<html>", `\`,
}

func TestAnyPoolComesBackFromItsExportWithNoSetting(t *testing.T) {
	dice := rand.New(rand.NewPCG(29, 0))
	for range 3000 {
		var codes []string
		for count := 1 + dice.IntN(6); len(codes) < count; {
			var code string
			for range 1 + dice.IntN(3) {
				code += pieces[dice.IntN(len(pieces))]
			}
			if dice.IntN(2) == 0 {
				code = randomCodes(dice, capitalsAndDigits, 1, 8)
			}
			if code = typed.Trim(code); code != "" {
				codes = append(codes, code)
			}
		}
		for _, format := range []string{table.CSV, table.JSONLines} {
			file := exported(t, format, codes...)
			entries, _, err := entriesOf(file, none)
			require.NoError(t, err, "%q", file)
			var back []string
			for _, entry := range entries {
				require.Empty(t, entry.Rejection+entry.Skipped, "%q", file)
				back = append(back, entry.Code)
			}
			require.Equal(t, codes, back, "%q", file)
		}
	}
}

func TestOnlyAnExportThatNeedsItIsMarked(t *testing.T) {
	assert.Equal(t, "\ufeffcode\r\n", exported(t, table.CSV))
	assert.Equal(t, "\ufeffcode\r\nA1\r\n'-B2\r\n", exported(t, table.CSV, "A1", "-B2"))
	assert.Equal(t, `{"code":"A1"}`+"\n", exported(t, table.JSONLines, "A1"))
	assert.Equal(t, `{"code":"77.0"}`+"\n"+`{"code":"A1","verbatim":true}`+"\n",
		exported(t, table.JSONLines, "77.0", "A1"))

	marked := exported(t, table.CSV, "77.0", "A1")
	records, err := csv.NewReader(strings.NewReader(marked)).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, [][]string{{"\ufeffcode"}, {"77.0"}, {"A1"}}, records, "another program sees no mark")
	assert.Equal(t, "77.0|A1", read(marked, none))
	assert.Equal(t, "!2|A1", read("\ufeffcode\r\n77.0\r\nA1\r\n", none), "saved again, it is checked again")
	assert.Equal(t, "!2|A1|B2", read(marked+"\nB2\r\n", none), "and so if a row is added")
}
