package table

import (
	"strings"
	"unicode/utf8"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// CommonDelimiters are in order of preference: the rarer in plain text, the earlier.
const CommonDelimiters = "\t|;,"

var delimiterNames = map[string]string{
	"tab": "\t", `\t`: "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " ", "none": "",
}

// ParseDelimiter returns the delimiter that a user has named, which is "" for none.
func ParseDelimiter(name string) (string, error) {
	if delimiter, ok := delimiterNames[name]; ok {
		return delimiter, nil
	}
	if utf8.RuneCountInString(name) != 1 || strings.ContainsAny(name, "\"\r\n\ufffd") {
		return "", fault.Field("delimiter", "must be one character, or tab, comma, semicolon, pipe, space or none")
	}
	return name, nil
}
