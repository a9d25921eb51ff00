package importfile

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// The names that Windows uses, where the web's differ.
var encodingAliases = map[string]string{
	"cp949": "euc-kr", "ms949": "euc-kr", "uhc": "euc-kr", "cp932": "shift_jis", "cp936": "gbk", "cp950": "big5",
}

// decoderNamed returns the decoder for a file that has no byte order mark.
func decoderNamed(name string) (transform.Transformer, error) {
	name = strings.ToLower(name)
	named, err := htmlindex.Get(cmp.Or(encodingAliases[name], name, "utf-8"))
	if err != nil {
		return nil, fault.Field("encoding",
			"%.40q is not known; try utf-8, utf-16le, cp949, shift_jis, gbk or windows-1252", name)
	}
	if named == unicode.UTF8 {
		return transform.Nop, nil // its decoder would hide bad bytes behind U+FFFD, which UTF-8 text may have
	}
	return named.NewDecoder(), nil
}

// lines reads decoded lines, however they end.
type lines struct {
	scanner *bufio.Scanner
	// isDecoded is set unless the file is UTF-8. A decoder puts U+FFFD in place of the bytes that it cannot read.
	isDecoded bool
	// searched is how much of the next line has no break. It arrives in small pieces, and each is searched once.
	searched int
	number   int
	// mark and end are what next left out of its line: a byte order mark, and the line break.
	mark, end string
	err       error
}

// newLines goes by a byte order mark, else by the encoding named, else by UTF-8.
func newLines(r io.Reader, encoding string) *lines {
	decoder, err := decoderNamed(encoding)
	if err != nil {
		return &lines{err: err}
	}
	const bufferBytes = 64 << 10
	buffered := bufio.NewReaderSize(r, bufferBytes)
	start, _ := buffered.Peek(2)
	l := &lines{
		scanner:   bufio.NewScanner(transform.NewReader(buffered, unicode.BOMOverride(decoder))),
		isDecoded: decoder != transform.Nop || string(start) == "\xff\xfe" || string(start) == "\xfe\xff",
	}
	l.scanner.Buffer(make([]byte, bufferBytes), table.MaxRowBytes)
	l.scanner.Split(l.split)
	return l
}

// split returns a line with its break.
func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data[l.searched:], "\r\n")
	if end >= 0 {
		end += l.searched
	}
	l.searched = 0
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end == len(data)-1 && !atEOF:
		l.searched = max(len(data)-1, 0)
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end+2], nil
	}
	return end + 1, data[:end+1], nil
}

func (l *lines) next() (string, bool) {
	if l.err != nil {
		return "", false
	}
	if l.number++; !l.scanner.Scan() {
		if l.scanner.Err() != nil {
			l.err = table.Problem(l.number, "is longer than %d bytes", table.MaxRowBytes)
		}
		return "", false
	}
	whole := l.scanner.Text()
	marked := strings.TrimRight(whole, "\r\n")
	text := strings.TrimPrefix(marked, "\ufeff")
	l.mark, l.end = marked[:len(marked)-len(text)], whole[len(marked):]
	if strings.ContainsRune(text, 0) || !utf8.ValidString(text) || l.isDecoded && strings.Contains(text, "\ufffd") {
		l.err = fault.Field("encoding", "does not fit the bytes on line %d; save the file as UTF-8, "+
			"or name its encoding, as in encoding=windows-1252, cp949 or utf-16le", l.number)
	}
	return text, l.err == nil
}
