package importfile

import (
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

func TestAMarkOutranksANameWhichOutranksUTF8(t *testing.T) {
	for _, c := range []struct{ content, encoding, want string }{
		{"é", "", "é"},
		{"é\ufffd", "UTF-8", "é\ufffd"},
		{"\ufeffé\ufffd", "", "é\ufffd"},
		{"\xe9", "windows-1252", "é"},
		{"\xb0\xa1", "CP949", "가"},
		{"\xe9\x00", "utf-16le", "é"},
		{"\ufeffé", "cp949", "é"},
		{"\xff\xfe\xe9\x00", "cp949", "é"},
		{"\xfe\xff\x00\xe9", "", "é"},
	} {
		rows, _, err := readAll([]byte(c.content), table.Options{Encoding: c.encoding})
		require.NoError(t, err, "%q", c)
		assert.Equal(t, []table.Row{{Line: 1, Cells: []string{c.want}}}, rows, "%q", c)
	}
}

func TestBytesThatDoNotDecodeNameTheSetting(t *testing.T) {
	for _, c := range []struct{ content, encoding, want string }{
		{"a\n\xe9", "", "line 2"},
		{"\ufeffa\n\xe9", "windows-1252", "line 2"},
		{"a\n\xb0", "cp949", "line 2"},
		{"a\x00\n\x00", "", "line 1"},                   // UTF-16 with no mark
		{"\xff\xfea\x00\n\x00b", "", "line 2"},          // cut short
		{"\xfe\xff\x00a\x00\n\xd8\x00", "", "line 2"},   // half of a pair
		{"\xff\xfe\x00\x00a\x00\x00\x00", "", "line 1"}, // UTF-32
		{"a", "klingon", "is not known"},
	} {
		_, _, err := readAll([]byte(c.content), table.Options{Encoding: c.encoding})
		require.ErrorContains(t, err, c.want, "%q", c)
		assert.Equal(t, "encoding", fault.From(err).Field, "%q", c)
	}
}

func TestALineEndIsFoundWhereverTheReadsDivideIt(t *testing.T) {
	source := newLines(iotest.OneByteReader(strings.NewReader("abc\r\nd\r\re\n\nf\r")), "")
	var read []string
	for text, ok := source.next(); ok; text, ok = source.next() {
		read = append(read, text+source.end)
	}
	assert.Equal(t, []string{"abc\r\n", "d\r", "\r", "e\n", "\n", "f\r"}, read)
}
