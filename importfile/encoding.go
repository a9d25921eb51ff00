package importfile

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

// The names that Windows uses, where the web's differ.
var encodingAliases = map[string]string{
	"cp949": "euc-kr", "ms949": "euc-kr", "uhc": "euc-kr", "cp932": "shift_jis", "cp936": "gbk", "cp950": "big5",
}

// chooseEncoding returns nil for UTF-8. A byte order mark outranks a name.
func chooseEncoding(head []byte, name string) (encoding.Encoding, error) {
	var named encoding.Encoding
	if name = strings.ToLower(name); name != "" {
		var err error
		if named, err = htmlindex.Get(cmp.Or(encodingAliases[name], name)); err != nil {
			return nil, fault.Field("encoding",
				"%.40q is not known; try utf-8, cp949, shift_jis, gbk or windows-1252", name)
		}
	}
	switch start := string(head[:min(len(head), 4)]); {
	case start == "\xff\xfe\x00\x00", start == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM), nil
	case strings.HasPrefix(start, "\xff\xfe"), strings.HasPrefix(start, "\xfe\xff"):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM), nil
	case strings.HasPrefix(start, "\xef\xbb\xbf"), named == unicode.UTF8:
		return nil, nil
	case named != nil && looksUTF8(head, named):
		return nil, fault.Field("encoding", "is given as %s, but the file is UTF-8; leave it out", name)
	case named != nil:
		return named, nil
	}
	// UTF-16 with no mark shows in the zero bytes of its line ends or ASCII.
	if zero := bytes.IndexByte(head, 0); zero >= 0 && bytes.Count(head, []byte{0}) > len(head)/8 {
		return unicode.UTF16(unicode.Endianness(zero%2 == 1), unicode.IgnoreBOM), nil
	}
	return nil, nil
}

// looksUTF8 reports valid UTF-8 that a legacy decoder would garble without
// complaint. A two-byte sequence alone proves nothing against a double-byte encoding.
func looksUTF8(head []byte, named encoding.Encoding) bool {
	head = head[:max(bytes.LastIndexAny(head, "\r\n"), len(head)-utf8.UTFMax, 0)]
	_, singleByte := named.(*charmap.Charmap)
	isProof := func(r rune) bool { return r > 0x7ff || singleByte && r > 0x7f }
	return utf8.Valid(head) && bytes.ContainsFunc(head, isProof)
}

// lines reads decoded lines, however they end.
type lines struct {
	scanner *bufio.Scanner
	decoded bool
	number  int
	// mark and end are what next left out of its line: a byte order mark, and the line break.
	mark, end string
	err       error
}

func newLines(r io.Reader, e encoding.Encoding) *lines {
	if e != nil {
		r = e.NewDecoder().Reader(r)
	}
	l := &lines{scanner: bufio.NewScanner(r), decoded: e != nil}
	l.scanner.Buffer(make([]byte, 64<<10), table.MaxRowBytes)
	l.scanner.Split(splitLine)
	return l
}

// splitLine returns a line with its break.
func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end == len(data)-1 && !atEOF:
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
			l.err = table.Problem(l.number, "is longer than %d bytes, or cannot be decoded", table.MaxRowBytes)
		}
		return "", false
	}
	whole := l.scanner.Text()
	marked := strings.TrimRight(whole, "\r\n")
	text := strings.TrimPrefix(marked, "\ufeff")
	l.mark, l.end = marked[:len(marked)-len(text)], whole[len(marked):]
	switch {
	case strings.ContainsRune(text, 0):
		l.err = table.Problem(l.number, "holds zero bytes, so this is not a text, CSV or xlsx file")
	case !utf8.ValidString(text):
		l.err = table.Problem(l.number, "is not UTF-8; name the file's encoding, such as encoding=cp949")
	case l.decoded && strings.ContainsRune(text, utf8.RuneError):
		l.err = table.Problem(l.number, "has bytes that its encoding does not have")
	}
	return text, l.err == nil
}
