package check

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// cutMark stands where [CleanFailure] has left text out.
const cutMark = "\n…\n"

// terminalCodes matches a terminal's colours and cursor movements, its titles and links, and its character sets.
var terminalCodes = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|\(B)`)

// Failure accepts the text of a ticket's error, which may have several lines.
func Failure(text string) error {
	switch {
	case !utf8.ValidString(text):
		return fault.Field("error", "is not valid UTF-8")
	case len(text) > MaxFailureBytes:
		return fault.Field("error", "is %d bytes long; the limit is %d", len(text), MaxFailureBytes)
	case strings.ContainsFunc(text, isBarredFromFailure):
		return fault.Field("error", "contains a control character")
	}
	return nil
}

func isBarredFromFailure(r rune) bool {
	return r < ' ' && !strings.ContainsRune("\n\r\t", r) || r == 0x7f
}

// CleanFailure makes any text one that [Failure] accepts, and leaves such a text as it is.
// Of a long one it keeps both ends, as some languages put the cause first and others last.
func CleanFailure(text string) string {
	if Failure(text) == nil {
		return text
	}
	text = terminalCodes.ReplaceAllLiteralString(text, "")
	text = strings.Map(func(r rune) rune {
		if isBarredFromFailure(r) {
			return ' '
		}
		return r // for an invalid byte, that is U+FFFD
	}, text)
	if len(text) <= MaxFailureBytes {
		return text
	}
	const half = (MaxFailureBytes - len(cutMark)) / 2
	return strings.ToValidUTF8(text[:half]+cutMark+text[len(text)-half:], "")
}
