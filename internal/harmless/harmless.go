// Package harmless keeps users' text from commanding a terminal, or from reordering or breaking a line of a log.
package harmless

import (
	"fmt"
	"strings"
	"unicode"
)

func isHarmful(r rune) bool {
	return r != '\t' && r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Rune replaces a control character, other than a tab or a line feed, and a mark of direction.
func Rune(r rune) rune {
	if isHarmful(r) {
		return unicode.ReplacementChar
	}
	return r
}

// Text applies [Rune] to each character.
func Text(text string) string { return strings.Map(Rune, text) }

// JSON escapes those characters instead. That keeps the value of compact JSON, which has them only in strings.
func JSON(text string) string {
	if !strings.ContainsFunc(text, isHarmful) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if isHarmful(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
